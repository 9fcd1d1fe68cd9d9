package dev.tao.cli.importer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.cli.exporter.JsonLines;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.Row;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import dev.tao.schema.bytes.Blob;
import dev.tao.system.fuzz.Parsing;
import dev.tao.system.fuzz.Target;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A file to import, after a digit that picks the type, a digit that picks the flags, and a line that is the value of
 * {@code --columns}. The rows that it gives must come back the same from their export.
 */
public final class FilesTarget implements Target {
    private static final Schema SCHEMA = SchemaFile.parse(Reading.SCHEMA_YAML);
    private static final List<Type> TYPES = List.of(
            SCHEMA.objectType("user"),
            SCHEMA.objectType("session"),
            SCHEMA.assocType("friend"),
            SCHEMA.assocType("rated"));
    private static final List<Consumer<ReadOptions>> FLAGS = List.of(
            options -> {},
            options -> options.escapes = ReadOptions.Escapes.MYSQL,
            options -> {
                options.escapes = ReadOptions.Escapes.MYSQL;
                options.blobs = ReadOptions.Blobs.RAW;
                options.separator = ",";
            },
            options -> {
                options.noQuotes = true;
                options.nullText = "NULL";
                options.skipLines = 1;
            },
            options -> {
                options.encoding = UTF_16LE;
                options.decimalMark = NumberParser.Mark.COMMA;
            });

    @Override
    public List<Blob> seeds() {
        return Stream.of(
                        "00\nid,name,karma,active,photo,score,boss\r\n1,\"Ada \"\"L\"\"\r\nx\",\"1,200\",yes,AQI=,1.5e3,2\r\n2,\"\",NA,0,,,\r\n",
                        "00\n\ufeffsep=;\nid;score;name\n1;1.234,5;\u00e9\n",
                        "10\nid\tuntil\tseen\n1\t2024-01-31 09:30:00\t1700000000\n2\t31/01/2024 9:30 PM\t1700000001.5\n",
                        "20\n# FromNodeId ToNodeId\n1 2\n3   4\n",
                        "30id1,id2,rating\n%%MatrixMarket matrix coordinate real general\n3 3 1\n1 2 0.5\n",
                        "30id1,id2,rating,-,time\n1::2::4.5::x::978300760\n",
                        "20\n:START_ID,:END_ID,:TYPE,note:string\n1,2,FRIEND,x\n",
                        "00\n{\"id\": 1, \"name\": \"\\u00e9\", \"score\": 1e3, \"active\": null}\n{\"id\": \"2\", \"karma\": -4}\n",
                        "30\n{\"id1\":\"1\",\"atype\":\"rated\",\"id2\":\"2\",\"time\":5,\"version\":\"9\",\"fields\":{\"rating\":0.5}}\n",
                        "01id,name,active,karma\n1\ta\\tb\\\nc\t\u0001\t\\N\n2\t\\0\\\\\t\\0\t1e15\n",
                        "02id,name,photo\n1,\"a\\\"b\",\"\\0x\"\n2,\\N,\\N\n",
                        "03\ntitle\nid|name\n1|\"a\n2|NULL\n",
                        "04\n" + "id;score\n1;1,5\n".replaceAll("(?s).", "$0\0"))
                .map(Blob::utf8)
                .toList();
    }

    @Override
    public int everydayInputs() {
        return 200;
    }

    @Override
    public boolean check(byte[] input) {
        int lineEnd = new String(input, ISO_8859_1).indexOf('\n');
        if (lineEnd < 2) {
            return false;
        }
        Type type = TYPES.get(Math.floorMod(input[0] - '0', TYPES.size()));
        var options = new ReadOptions();
        FLAGS.get(Math.floorMod(input[1] - '0', FLAGS.size())).accept(options);
        if (lineEnd > 2) {
            options.columns = List.of(new String(input, 2, lineEnd - 2, UTF_8).split(",", -1));
        }
        byte[] file = Arrays.copyOfRange(input, lineEnd + 1, input.length);
        List<KeyedRow> rows = Parsing.attempt(
                        Parsing.Budget.SEARCH, input.length, TaoException.class, () -> read(type, options, file))
                .orElse(List.of());
        try {
            Parsing.same(
                    rows, read(type, new ReadOptions(), JsonLines.of(type, rows).getBytes(UTF_8)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return !rows.isEmpty();
    }

    private static List<KeyedRow> read(Type type, ReadOptions options, byte[] file) {
        List<KeyedRow> rows = new ArrayList<>();
        try (var input = new TextInput(new ByteArrayInputStream(file))) {
            RecordReader reader = input.open(new ImportTarget(SCHEMA, type, ImportTarget.Mode.IMPORT, false), options);
            for (ImportRecord record; (record = reader.next((line, fault) -> {})) != null; ) {
                rows.add(new KeyedRow(record.key(type), new Row(false, true, record.time(), 1, 0, record.data())));
            }
        } catch (Ambiguity | IOException refused) {
            throw TaoException.invalid(String.valueOf(refused.getMessage()));
        }
        return rows;
    }
}
