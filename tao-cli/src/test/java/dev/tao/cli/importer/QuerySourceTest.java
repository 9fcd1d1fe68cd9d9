package dev.tao.cli.importer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.cli.source.SourceQuery;
import dev.tao.cli.source.SourceSession;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.FieldType;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import dev.tao.sql.jdbc.DatabaseUrl;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestDatabases;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

/** What a real server's columns read as, with no cluster. */
class QuerySourceTest {
    private static final Schema SCHEMA = SchemaFile.parse(Reading.SCHEMA_YAML);
    private static final String PASSWORD = "correct-horse-9";

    private static TestDatabases source;
    private static int tables;

    @BeforeAll
    static void start() {
        source = TestDatabases.create(Engine.MYSQL, 1);
        source.execute(0, "CREATE TABLE digits (n INT PRIMARY KEY)");
        source.execute(
                0,
                "INSERT INTO digits VALUES "
                        + IntStream.range(0, 1_000).mapToObj(n -> "(" + n + ")").collect(Collectors.joining(",")));
    }

    @AfterAll
    static void stop() {
        source.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            BIGINT UNSIGNED    | 9223372036854775807       | boss   | {boss=9223372036854775807}
            BIGINT UNSIGNED    | 9223372036854775808       | karma  | whole number of 64 bits, not "9223372036854775808"
            BIGINT UNSIGNED    | 18446744073709551615      | name   | {name=18446744073709551615}
            INT(8) ZEROFILL    | 4000000000                | karma  | {karma=4000000000}
            INT(5) ZEROFILL    | 501                       | name   | it has ZEROFILL
            TINYINT(1)         | 7                         | karma  | {karma=7}
            TINYINT(1)         | 1                         | active | {active=true}
            TINYINT(1)         | 7                         | active | must be true or false
            DECIMAL(30,2)      | 9007199254740993.00       | karma  | {karma=9007199254740993}
            DECIMAL(30,2)      | 1000                      | karma  | {karma=1000}
            DECIMAL(10,3)      | 1.234                     | karma  | whole number of 64 bits, not "1.234"
            DECIMAL(10,3)      | 1.234                     | score  | {score=1.234}
            DECIMAL(20,10)     | 0.00000005                | name   | {name=0.0000000500}
            FLOAT              | 4.1                       | score  | {score=4.1}
            FLOAT              | 1234567                   | score  | {score=1234567.0}
            DOUBLE             | 1e10                      | karma  | {karma=10000000000}
            DOUBLE             | 1e18                      | karma  | may have been rounded
            BIT(1)             | b'1'                      | active | {active=true}
            BIT(1)             | b'0'                      | active | {active=false}
            BIT(16)            | 12337                     | karma  | {karma=12337}
            BIT(64)            | 18446744073709551615      | karma  | not "18446744073709551615"
            BLOB               | x'00ff'                   | name   | not UTF-8
            VARBINARY(9)       | x'c3a9'                   | name   | {name=é}
            TEXT CHARSET latin1 | x'e9'                    | name   | {name=é}
            TEXT CHARSET latin1 | x'8081'                  | name   | {name=€\u0081}
            TEXT CHARSET utf8mb4 | x'efbfbd'               | name   | {name=\ufffd}
            TEXT CHARSET utf8mb4 | x'f09f9880'             | name   | {name=😀}
            TEXT               | 'NULL'                    | name   | {name=NULL}
            TEXT               | ''                        | name   | {name=}
            TEXT               | NULL                      | name   | {}
            INT                | NULL                      | karma  | {}
            ENUM('a','b')      | 'b'                       | name   | {name=b}
            YEAR               | 1999                      | karma  | {karma=1999}
            TIME               | '-100:02:03'              | name   | {name=-100:02:03}
            DATETIME(6)        | '2024-03-31 02:30:00.000001' | name | {name=2024-03-31 02:30:00.000001}
            DATETIME           | '2024-03-31 02:30:00'     | karma  | whole number of 64 bits, not "2024-03-31T02:30:00"
            """)
    void mapsAColumnToAFieldOrSaysWhyNot(String sqlType, String value, String field, String expected) {
        String query = "SELECT 1 AS id, v AS " + field + " FROM " + tableOf(sqlType, value);

        assertThat(outcome(() ->
                        read(url(), SCHEMA.objectType("user"), query).get(0).stored(SCHEMA.objectType("user"))))
                .contains(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            DATETIME(3)       | '2024-07-01 12:00:00.250' | UTC           | 2024-07-01T12:00:00.250Z
            DATETIME          | '2024-07-01 12:00:00'     | Europe/Berlin | 2024-07-01T10:00:00Z
            DATETIME          | '2024-01-01 12:00:00'     | Europe/Berlin | 2024-01-01T11:00:00Z
            TIMESTAMP(3) NULL | FROM_UNIXTIME(1719835200.25) | Europe/Berlin | 2024-07-01T12:00:00.250Z
            DATE              | '1500-02-01'              | UTC           | 1500-02-01T00:00:00Z
            DATETIME          | '0000-00-00 00:00:00'     | UTC           | 1970-01-01T00:00:00Z
            DATE              | '0000-00-00'              | UTC           | 1970-01-01T00:00:00Z
            TIMESTAMP NULL    | '0000-00-00 00:00:00'     | UTC           | 1970-01-01T00:00:00Z
            DATETIME          | NULL                      | UTC           | 1970-01-01T00:00:00Z
            DATETIME          | '2024-00-10 00:00:00'     | UTC           | column "created_at" cannot be read
            INT UNSIGNED      | 1719835200                | Europe/Berlin | 2024-07-01T12:00:00Z
            """)
    void readsTimesWhateverTheSessionsZone(String sqlType, String value, String zone, String expected) {
        String query = "SELECT 1 AS follower_id, 2 AS followee_id, v AS created_at FROM " + tableOf(sqlType, value);
        String url = url() + "&sessionVariables=time_zone='-07:00'&connectionTimeZone=Asia/Tokyo";

        assertThat(outcome(() -> Instant.ofEpochMilli(read(url, SCHEMA.assocType("follows"), query, "--time-zone", zone)
                        .get(0)
                        .entry
                        .time())))
                .contains(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            DATETIME(6)       | '2024-07-01 12:00:00.250999' | {until=2024-07-01T10:00:00.250Z}
            TIMESTAMP(3) NULL | FROM_UNIXTIME(1719835200.25) | {until=2024-07-01T12:00:00.250Z}
            DATE              | '2024-07-01'                 | {until=2024-06-30T22:00:00Z}
            DATETIME          | '0000-00-00 00:00:00'        | {}
            DOUBLE            | 1719835200                   | {until=2024-07-01T12:00:00Z}
            """)
    void readsATimeFieldAsItDoesAnEdgesTime(String sqlType, String value, String expected) {
        Type session = SCHEMA.objectType("session");
        String query = "SELECT 1 AS id, v AS `until` FROM " + tableOf(sqlType, value);
        String url = url() + "&sessionVariables=time_zone='-07:00'";

        assertThat(outcome(() -> read(url, session, query, "--time-zone=Europe/Berlin")
                        .get(0)
                        .stored(session)))
                .isEqualTo(expected);
        assertThat(outcome(() -> read(url, session, query)).contains("names no time zone"))
                .isEqualTo(sqlType.startsWith("DATE"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"BIT(3)", "BIT(8)"})
    void neverTakesTheDigitsOfAComputedBitForItsBytes(String sqlType) {
        Type user = SCHEMA.objectType("user");
        String query = "SELECT 1 AS id, IFNULL(v, v) AS karma FROM " + tableOf(sqlType, "5");

        assertThat(outcome(() -> read(url(), user, query).get(0).stored(user))).containsAnyOf("{karma=5}", "add + 0");
    }

    @Test
    void takesBytesAndTextIntoABytesFieldAsTheyAre() throws IOException {
        String query = "SELECT 1 AS id, x'00ff' AS photo UNION ALL SELECT 2, 'YQ=='";

        assertThat(read(url(), SCHEMA.objectType("user"), query))
                .extracting(row -> row.entry.fields().getBytes("photo"))
                .containsExactly(new byte[] {0, -1}, "YQ==".getBytes(UTF_8));
    }

    @Test
    void refusesWallClockTimesOnAServerThatIsNotInUtcUntilItIsToldTheZone() throws IOException {
        Type follows = SCHEMA.assocType("follows");
        String url = url() + "&sessionVariables=time_zone='-07:00'";
        String query = "SELECT 1 id1, 2 id2, TIMESTAMP '1970-01-01 00:00:00' time";

        assertThatThrownBy(() -> read(url, follows, query))
                .hasMessageContainingAll("--time-zone=-07:00", "--time-zone=UTC");
        assertThat(read(url, follows, query, "--time-zone=-07:00").get(0).entry.time())
                .isEqualTo(7 * 3_600_000);
    }

    @Test
    void streamsAnEndlessResultAndLeavesItUnread() throws IOException {
        // Without the hint, MySQL would first build a hash table of much of it.
        try (var session =
                SourceSession.open(DatabaseUrl.parseAll(List.of(url()), null).get(0))) {
            SourceQuery query = session.query("SELECT /*+ NO_BNL() */ a.n FROM digits a, digits b, digits c, digits d");
            assertThat(query.next()).isTrue();
        }
    }

    @Test
    void outlastsTheServersTimeoutsAndLimits() throws Exception {
        String url = url() + "&sessionVariables=net_write_timeout=1,sql_select_limit=5&maxRows=7";
        int rows = 0;
        // Far more than the sockets buffer, so the server has to wait for us.
        try (var session =
                SourceSession.open(DatabaseUrl.parseAll(List.of(url), null).get(0))) {
            SourceQuery query = session.query("SELECT REPEAT('x', 50000) FROM digits");
            Thread.sleep(3_000);
            while (query.next()) {
                rows++;
            }
        }
        assertThat(rows).isEqualTo(1_000);
    }

    @Test
    void aConnectionThatBreaksIsNotTheEndOfTheRows() throws IOException {
        try (var session =
                SourceSession.open(DatabaseUrl.parseAll(List.of(url()), null).get(0))) {
            SourceQuery query = session.query("SELECT CONNECTION_ID() FROM digits a, digits b, digits c");
            assertThat(query.next()).isTrue();
            source.execute(0, "KILL " + query.text(0, FieldType.INT));

            assertThatThrownBy(() -> {
                        while (query.next()) {
                            query.text(0, FieldType.INT);
                        }
                    })
                    .hasMessageContaining("broke off the query");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DELETE FROM digits",
                "DELETE FROM digits RETURNING n",
                "SELECT 1; DELETE FROM digits",
                "SELECT wipe()"
            })
    void cannotWrite(String sql) {
        source.execute(0, "DROP FUNCTION IF EXISTS wipe");
        source.execute(0, "CREATE FUNCTION wipe() RETURNS INT DETERMINISTIC BEGIN DELETE FROM digits; RETURN 1; END");

        assertThat(outcome(
                        () -> read(url() + "&allowMultiQueries=true", SCHEMA.objectType("user"), sql, "--columns=id")))
                .containsAnyOf("refused the query", "READ ONLY");
        assertThat(source.queryLong(0, "SELECT COUNT(*) FROM digits")).isEqualTo(1_000);
    }

    @Test
    void namesTheCauseAndNeverThePassword() {
        Type user = SCHEMA.objectType("user");
        String refused = url().replaceFirst("\\?.*", "?user=nobody&password=" + PASSWORD);

        assertThat(outcome(() -> read(refused, user, "SELECT 1")))
                .contains("Access denied")
                .doesNotContain(PASSWORD);
        assertThat(outcome(() -> read(refused.replace("mysql", "other"), user, "SELECT 1")))
                .contains("malformed")
                .doesNotContain(PASSWORD);
        assertThat(outcome(() -> read(url(), user, "SELECT id FROM absent"))).contains("absent", "--query");
        assertThat(outcome(() -> read(url(), user, "SELECT 1 AS id, 2 AS age"))).contains("\"age\"", "--columns");
        assertThat(outcome(() -> read(url(), user, "SELECT 1, 2", "--columns=id")))
                .contains("2 columns");
        assertThat(outcome(() -> read(url(), user, "SELECT 1 AS id UNION ALL SELECT NULL")))
                .isEqualTo("2: for \"NULL\", it has no id");
    }

    @Test
    void readsSqliteWithoutWritingOrCreatingIt(@TempDir Path folder) throws IOException {
        Type user = SCHEMA.objectType("user");
        try (TestDatabases sqlite = TestDatabases.create(Engine.SQLITE, 1)) {
            String url = sqlite.urls().get(0);
            sqlite.execute(
                    0, "CREATE TABLE users AS SELECT 7 AS id, 'Ada' AS name, 2.5 AS score, 1 AS active, NULL AS karma");

            assertThat(outcome(() -> read(url, user, "DELETE FROM users RETURNING id")))
                    .contains("readonly");
            assertThat(read(url, user, "SELECT * FROM users").get(0).stored(user))
                    .isEqualTo(Fields.of("name", "Ada", "score", 2.5, "active", true));
            assertThat(outcome(() -> read(url, user, "SELECT 1 AS id, CAST(x'41e9' AS TEXT) AS name")))
                    .contains("not UTF-8");
        }
        assertThat(outcome(() -> read("jdbc:sqlite:" + folder.resolve("typo.db"), user, "SELECT 1")))
                .contains("cannot open");
        assertThat(folder).isEmptyDirectory();
    }

    private record Read(ImportRecord entry) {
        Fields stored(Type type) {
            return FieldCodec.decode(type, entry.data());
        }
    }

    private static List<Read> read(String url, Type type, String sql, String... flags) throws IOException {
        try (var query = new QuerySource(url, null, sql)) {
            RecordReader reader = query.open(
                    new WriteOptions().targetOf(SCHEMA, type), CommandLine.populateCommand(new ReadOptions(), flags));
            RecordReader.BadRows refuse = (row, fault) -> {
                throw TaoException.invalid(row + ": " + fault);
            };
            List<Read> rows = new ArrayList<>();
            for (ImportRecord entry; (entry = reader.next(refuse)) != null; ) {
                rows.add(new Read(entry));
            }
            return rows;
        }
    }

    /** The result, or the sentence that the user gets instead. */
    private static String outcome(Callable<?> reading) {
        try {
            return reading.call().toString();
        } catch (TaoException | Ambiguity | IOException e) {
            return e.getMessage();
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    private static String tableOf(String sqlType, String value) {
        String table = "t" + tables++;
        source.execute(0, "CREATE TABLE " + table + " (v " + sqlType + ")");
        // IGNORE lets zero dates past MySQL's default mode.
        source.execute(0, "INSERT IGNORE INTO " + table + " VALUES (" + value + ")");
        return table;
    }

    private static String url() {
        String url = source.urls().get(0);
        return url.contains("?") ? url : url + "?tcpNoDelay=true";
    }
}
