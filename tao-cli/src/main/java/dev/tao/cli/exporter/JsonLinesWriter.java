package dev.tao.cli.exporter;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import dev.tao.cli.bulk.StoredRows;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.Type;
import dev.tao.server.gateway.FieldsJson;
import java.io.IOException;
import java.io.Writer;

/** Writes one object or edge on each line, in the JSON of the HTTP API. */
final class JsonLinesWriter implements RowWriter {
    private final Type type;
    private final JsonGenerator json;

    JsonLinesWriter(Type type, Writer out) throws IOException {
        this.type = type;
        this.json = JsonFactory.builder()
                .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
                .build()
                .createGenerator(out)
                .setRootValueSeparator(null);
    }

    @Override
    public void write(Key key, Row row) throws IOException {
        json.writeStartObject();
        if (key instanceof EdgeKey edge) {
            json.writeStringField("id1", Long.toString(key.id()));
            json.writeStringField("atype", type.name());
            json.writeStringField("id2", Long.toString(edge.id2()));
            json.writeNumberField("time", row.time());
        } else {
            json.writeStringField("id", Long.toString(key.id()));
            json.writeStringField("type", type.name());
        }
        json.writeStringField("version", Long.toString(row.version()));
        json.writeFieldName("fields");
        FieldsJson.write(type, StoredRows.fieldsOf(type, row), json);
        json.writeEndObject();
        json.writeRaw('\n');
    }

    @Override
    public void flush() throws IOException {
        json.flush();
    }
}
