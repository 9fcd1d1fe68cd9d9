package dev.tao.cli.importer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the columns of time fields read as, with no cluster. */
class TimeFieldsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1700000000                    | 2023-11-14T22:13:20Z     | in seconds
            1,700,000,000.25              | 2023-11-14T22:13:20.250Z | in seconds
            1700000000123456              | 2023-11-14T22:13:20.123Z | in microseconds
            2023-11-14 23:13:20           | 2023-11-14T22:13:20Z     | Europe/Berlin
            2023-11-14T17:13:20.1239-0500 | 2023-11-14T22:13:20.123Z | dates
            11/14/2023 11:13:20 PM        | 2023-11-14T22:13:20Z     | month first
            14.11.1923                    | 1923-11-13T23:00:00Z     | day first
            """)
    void takeWhatAnEdgesTimeTakes(String text, String time, String note) {
        Reading reading =
                Reading.of("session", "id\tuntil\n1\t" + text + "\n2\t\n3\tNULL", "--time-zone=Europe/Berlin");

        assertThat(reading.clean()).containsExactly("1 {until=" + time + "}", "2", "3");
        assertThat(reading.notes()).last().asString().startsWith("until: ").contains(note);
    }

    @Test
    void eachColumnHasItsOwnUnitAndAllShareTheOrderOfDayAndMonth() {
        assertThat(Reading.of("mutes", "id1,id2,time,until\n1,2,1700000000123,1700000000")
                        .clean())
                .containsExactly("1 2 1700000000123 {until=2023-11-14T22:13:20Z}");
        assertThat(Reading.of("session", "id,until,seen\n1,01/02/2024,13/01/2024")
                        .clean())
                .containsExactly("1 {until=2024-02-01T00:00:00Z, seen=2024-01-13T00:00:00Z}");
    }

    @Test
    void aUnitThatWasMeantForOneColumnIsNotForcedOnAnother() {
        String file = "id1,id2,time,until\n1,2,12,1700000000";

        assertThatThrownBy(() -> Reading.of("mutes", file)).hasMessageContaining("--time-unit=time=ms");
        assertThatThrownBy(() -> Reading.of("mutes", file, "--time-unit=ms"))
                .hasMessageContainingAll("--time-unit=until=s", "--time-unit=until=ms");
        assertThatThrownBy(() -> Reading.of("mutes", file, "--time-unit=untill=s"))
                .hasMessageContainingAll("untill", "time,until");
        for (String units : List.of("time=ms", "ms,until=s")) {
            assertThat(Reading.of("mutes", file, "--time-unit=" + units).clean())
                    .containsExactly("1 2 12 {until=2023-11-14T22:13:20Z}");
        }
    }

    @Test
    void theApisShapeHasMillisecondsHoweverSmall() {
        assertThat(Reading.of(
                                "session",
                                "{\"id\":\"1\",\"fields\":{\"until\":1700000000,\"seen\":\"2024-01-31T09:30:00+01:00\"}}")
                        .clean())
                .containsExactly("1 {until=1970-01-20T16:13:20Z, seen=2024-01-31T08:30:00Z}");
    }

    @Test
    void aZeroDateInADumpIsNoValue() {
        String dump = "id\tuntil\n1\t0000-00-00 00:00:00\n2\t2024-01-31 09:30:00.250\n";

        assertThatThrownBy(() -> Reading.of("session", dump)).hasMessageContainingAll("until", "--escapes=mysql");
        assertThat(Reading.of("session", dump, "--escapes=mysql").clean())
                .containsExactly("1", "2 {until=2024-01-31T09:30:00.250Z}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            session | id,until~1,01/02/2024                | until "01/02/2024" could be day first
            session | id,until~1,45322.5                   | until "45322.5" looks like a spreadsheet's day number
            session | id,until~1,never                     | until must be an epoch number or a date
            session | id,n,expires~1,3,2030-01-01          | --columns=id,hits,until
            session | id,last_seen~1,12                    | --columns=id,seen
            mutes   | from,to,muted_until~1,2,2030-01-01   | --columns=id1,id2,until
            mutes   | 1,2,2030-01-01                       | --columns=id1,id2,time if column 3 is time, or --columns=id1,id2,until
            """)
    void whatIsUnclearStopsTheImport(String type, String lines, String message) {
        assertThatThrownBy(() -> Reading.of(type, lines.replace('~', '\n'))).hasMessageContaining(message);
    }
}
