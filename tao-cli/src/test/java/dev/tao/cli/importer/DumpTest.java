package dev.tao.cli.importer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.tao.schema.FieldCodec;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.Type;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.MysqlClient;
import dev.tao.sql.testing.TestDatabases;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

/** What the real client and the real server write of a table reads as a query on it does. */
class DumpTest {
    /** A column's type, the type of the field that it goes to, and its two values. A third row has NULL. */
    private static final List<List<String>> COLUMNS =
            """
            TINYINT(1)      | bool   | 1 | 0
            BIGINT          | int    | -9223372036854775808 | 0
            BIGINT UNSIGNED | string | 18446744073709551615 | 0
            INT(6) ZEROFILL | int    | 42 | 0
            SMALLINT        | string | -42 | 0
            DECIMAL(30,2)   | int    | 9007199254740993 | -1000
            DECIMAL(10,3)   | float  | 1.234 | -0.5
            DECIMAL(20,10)  | string | 0.00000005 | 10
            FLOAT           | float  | 4.1 | -1e20
            FLOAT           | string | 4.1 | 1e10
            DOUBLE          | float  | 0.1e0 + 0.2e0 | 1e-300
            DOUBLE          | int    | 1e10 | 1.5e15
            DOUBLE          | string | 2 | 1.5e15
            DOUBLE          | string | 1e-7 | 1e-16
            DOUBLE(10,2)    | string | 1.5 | 0
            BIT(1)          | bool   | 1 | 0
            BIT(16)         | int    | 12337 | 5
            BIT(8)          | bytes  | 1 | 255
            YEAR            | int    | 1999 | 0
            YEAR            | string | 1999 | 0
            DATE            | string | '2024-01-31' | '0000-00-00'
            DATETIME        | string | '2024-03-31 02:30:00' | '0000-00-00 00:00:00'
            DATETIME(3)     | string | '2024-03-31 02:30:00.25' | '2024-01-01 00:00:00'
            TIMESTAMP(6) NULL | string | '2024-01-31 09:30:00.000001' | '0000-00-00 00:00:00'
            TIME(2)         | string | '-100:02:03.5' | '00:00:00'
            CHAR(9)         | string | '"quoted"' | ''
            TEXT CHARSET utf8mb4 | string | 'a,b;c\\t\\\\N\\r\\n"😀"\\0\\\\' | '\\\\N'
            ENUM('a','b')   | string | 'b' | 'a'
            SET('a','b')    | string | 'a,b' | ''
            JSON            | string | '{"a": "b\\\\"c"}' | '[]'
            VARBINARY(9)    | string | x'c3a9' | ''
            BLOB            | bytes  | x'00ff5c0a220d092c' | ''
            POINT           | bytes  | POINT(1, 2) | POINT(0, 0)
            VARCHAR(9)      | string | 'cr\\r' | ' '
            """.lines().map(line -> List.of(line.split(" *\\| ", -1))).toList();

    private static final Schema SCHEMA = SchemaFile.parse(
            """
            objects: {thing: {}}
            associations:
              link: {from: thing, to: thing, fields: {%s}}
            """.formatted(each(i -> "c" + i + ": " + COLUMNS.get(i).get(1))));

    private static final String QUERY = "SELECT * FROM links";

    private static TestDatabases source;
    private static List<String> byQuery;

    @BeforeAll
    static void start() throws IOException {
        source = TestDatabases.create(Engine.MYSQL, 1);
        source.execute(
                0,
                "CREATE TABLE links (id1 INT, id2 INT, time DATETIME(3), %s)"
                        .formatted(each(i -> "c" + i + " " + COLUMNS.get(i).get(0))));
        // IGNORE lets zero dates past MySQL's default mode.
        source.execute(
                0,
                "INSERT IGNORE INTO links VALUES (1, 2, '2024-01-31 09:30:00.25', %s), (3, 4, '0000-00-00', %s), (5, 6, NULL, %s)"
                        .formatted(
                                each(i -> COLUMNS.get(i).get(2)),
                                each(i -> COLUMNS.get(i).get(3)),
                                each(i -> "NULL")));
        byQuery = read(new QuerySource(source.urls().get(0), null, QUERY), "--time-zone=UTC");
        assertThat(byQuery)
                .contains("1 time 1706693400250", "3 time 0", "1 c21 2024-03-31 02:30:00", "3 c21 null", "3 c25 ");
    }

    @AfterAll
    static void stop() {
        source.close();
    }

    @Test
    void theClientsBatchOutputGivesWhatAQueryGives() throws Exception {
        byte[] dump = MysqlClient.run(
                source.urls().get(0),
                "--batch",
                "--default-character-set=utf8mb4",
                "--init-command=SET time_zone='+00:00'",
                "--execute=" + QUERY);

        assertThat(read(input(dump), "--escapes=mysql")).containsExactlyElementsOf(byQuery);
        assertThatThrownBy(() -> read(input(dump))).hasMessageContaining("--escapes=mysql");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "FIELDS TERMINATED BY ','",
                "FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '\"'",
                "FIELDS TERMINATED BY ';' ENCLOSED BY '\"' LINES TERMINATED BY '\\r\\n'",
                "FIELDS OPTIONALLY ENCLOSED BY '\"'"
            })
    void anOutfileGivesWhatAQueryGives(String format) throws Exception {
        byte[] dump = outfile(QUERY, format);
        List<String> flags =
                new ArrayList<>(List.of("--escapes=mysql", "--columns=id1,id2,time," + each(i -> "c" + i)));
        if (format.endsWith("','")) {
            assertThatThrownBy(() -> read(input(dump), flags.toArray(String[]::new)))
                    .hasMessageContaining("--no-quotes");
            flags.add("--no-quotes");
        }

        assertThat(read(input(dump), flags.toArray(String[]::new))).containsExactlyElementsOf(byQuery);
    }

    @ParameterizedTest
    @ValueSource(strings = {",", ";", "|", "\\t"})
    void anOutfileIsStoppedWithoutTheFlagWhateverItsSeparator(String separator) throws SQLException {
        byte[] dump = outfile(
                "SELECT 1, 'Ada', NULL UNION ALL SELECT 2, 'NULL', ''",
                "FIELDS TERMINATED BY '" + separator + "' OPTIONALLY ENCLOSED BY '\"'");

        assertThatThrownBy(() -> Reading.of("movie", dump, "--columns=id,title,genres"))
                .hasMessageContaining("--escapes=mysql");
        assertThat(Reading.of("movie", dump, "--columns=id,title,genres", "--escapes=mysql")
                        .clean())
                .containsExactly("1 {title=Ada}", "2 {title=NULL, genres=}");
    }

    private static byte[] outfile(String query, String format) throws SQLException {
        try (Connection connection = source.connect(0);
                Statement statement = connection.createStatement()) {
            statement.execute("SET time_zone = '+00:00'");
            String file =
                    new String(value(statement, "SELECT COALESCE(NULLIF(@@secure_file_priv, ''), @@tmpdir)"), UTF_8)
                            + "/" + UUID.randomUUID();
            statement.execute("%s INTO OUTFILE '%s' %s".formatted(query, file, format));
            return value(statement, "SELECT LOAD_FILE('" + file + "')");
        } catch (SQLException e) {
            if (String.valueOf(e.getMessage()).contains("--secure-file-priv")) {
                abort("this server may write no files");
            }
            throw e;
        }
    }

    private static byte[] value(Statement statement, String query) throws SQLException {
        try (ResultSet rows = statement.executeQuery(query)) {
            assertThat(rows.next()).isTrue();
            return rows.getBytes(1);
        }
    }

    private static TextInput input(byte[] dump) throws IOException {
        return new TextInput(new ByteArrayInputStream(dump));
    }

    /** Each value as "id1 column value". */
    private static List<String> read(ImportSource source, String... flags) throws IOException {
        Type type = SCHEMA.assocType("link");
        List<String> values = new ArrayList<>();
        try (source) {
            RecordReader reader = source.open(
                    new WriteOptions().targetOf(SCHEMA, type), CommandLine.populateCommand(new ReadOptions(), flags));
            for (ImportRecord entry; (entry = reader.next((line, fault) -> values.add(fault))) != null; ) {
                long id = entry.ends().id();
                values.add(id + " time " + entry.time());
                var fields = FieldCodec.decode(type, entry.data());
                type.fields().forEach(field -> {
                    Object value = fields.get(field.name());
                    values.add(id + " " + field.name() + " "
                            + (value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value));
                });
            }
        }
        return values;
    }

    private static String each(IntFunction<String> column) {
        return IntStream.range(0, COLUMNS.size()).mapToObj(column).collect(joining(", "));
    }
}
