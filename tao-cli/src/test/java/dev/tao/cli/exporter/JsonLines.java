package dev.tao.cli.exporter;

import dev.tao.protocol.shard.KeyedRow;
import dev.tao.schema.Type;
import java.io.IOException;
import java.io.StringWriter;
import java.util.List;

/** What an export writes, for the tests of other packages. */
public final class JsonLines {
    private JsonLines() {}

    public static String of(Type type, List<KeyedRow> rows) throws IOException {
        var text = new StringWriter();
        var writer = new JsonLinesWriter(type, text);
        for (KeyedRow each : rows) {
            writer.write(each.key(), each.row());
        }
        writer.flush();
        return text.toString();
    }
}
