package dev.tao.cli.importer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.schema.AssocType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValuesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1700000000                       | 1700000000000 | in seconds
            1700000000.1239                  | 1700000000123 | in seconds
            1,700,000,000                    | 1700000000000 | in seconds
            1.700000001E9                    | 1700000001000 | in seconds
            1700000000123                    | 1700000000123 | in milliseconds
            1700000000123456                 | 1700000000123 | in microseconds
            1700000000123456789              | 1700000000123 | in nanoseconds
            2023-11-14T22:13:20.123Z         | 1700000000123 | dates
            2023-11-14 22:13:20              | 1700000000000 | UTC
            2023-11-14 23:13:20.5+01         | 1700000000500 | dates
            2023-11-14 17:13:20 -05:00       | 1700000000000 | dates
            14 Nov 2023 22:13:20             | 1700000000000 | dates
            14-NOV-2023                      | 1699920000000 | dates
            2023/11/14                       | 1699920000000 | dates
            11/14/2023 10:13:20 PM           | 1700000000000 | month first
            11/14/2023 12:00 AM              | 1699920000000 | month first
            14/11/2023 22:13:20              | 1700000000000 | day first
            02.01.1970                       | 86400000      | day first
            NULL                             | 0             | time 0
            """)
    void storesTimesAsMillisecondsAndSaysHowItReadThem(String time, long millis, String note) {
        Reading reading = Reading.of("follows", "id1\tid2\ttime\n1\t2\t" + time);
        assertThat(reading.clean()).containsExactly("1 2 " + millis);
        assertThat(reading.notes()).last().asString().contains(note);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            time   | 4529       | --time-unit    | s     | 4529000
            time   | 12         | --time-unit    | ms    | 12
            time   | 01/02/1970 | --date-order   | mdy   | 86400000
            time   | 01/02/1970 | --date-order   | dmy   | 2678400000
            rating | 1,234      | --decimal-mark | comma | 0 {rating=1.234}
            rating | 1,234      | --decimal-mark | point | 0 {rating=1234.0}
            rating | 1.234      | --decimal-mark | comma | 0 {rating=1234.0}
            """)
    void anAmbiguousValueStopsTheImportUntilAFlagSettlesIt(
            String column, String text, String flag, String choice, String read) {
        String file = "id1;id2;" + column + "\n1;2;" + text;
        assertThatThrownBy(() -> Reading.of("rated", file)).hasMessageContainingAll("line 2", text, flag);
        assertThat(Reading.of("rated", file, flag, choice).clean()).containsExactly("1 2 " + read);
    }

    @ParameterizedTest
    @CsvSource({"45322.5, spreadsheet's day number", "45322, spreadsheet's day number", "20240131, without its dashes"})
    void aDateThatLooksLikeANumberIsNamedAndGetsNoUnit(String time, String cause) {
        assertThatThrownBy(() -> Reading.of("follows", "id1,id2,time\n1,2," + time))
                .hasMessageContaining(cause)
                .hasMessageNotContaining("--time-unit");
    }

    @Test
    void aTimeThatTheClocksSkippedIsABadRow() {
        String file = "id1,id2,time\n1,2,2024-03-31 02:30:00\n1,3,2024-03-31 03:10:00\n1,4,2024-03-31T02:30:00Z";
        Reading reading = Reading.of("follows", file, "--time-zone=Europe/Berlin");

        assertThat(reading.bad()).singleElement().asString().startsWith("2: ").contains("never occurred");
        assertThat(reading.entries()).containsExactly("1 3 1711847400000", "1 4 1711852200000");
        assertThat(Reading.of("follows", "1,2,2018-11-04", "--time-zone=America/Sao_Paulo")
                        .clean())
                .as("a day whose midnight was skipped")
                .containsExactly("1 2 1541300400000");
    }

    @Test
    void otherRowsSettleAnAmbiguousValue() {
        assertThat(Reading.of("rated", "id1;id2;rating;time\n1.000;2;1,234;01/02/1970\n3;4;0,5;13/01/1970")
                        .clean())
                .containsExactly("1000 2 2678400000 {rating=1.234}", "3 4 1036800000 {rating=0.5}");
    }

    @Test
    void timesInMixedUnitsStopTheImportOrAreBadRows() {
        String seconds = "1 2 1700000000\n";
        String millis = "1 3 1700000000000\n";
        assertThatThrownBy(() -> Reading.of("follows", seconds.repeat(3) + millis))
                .hasMessageContaining("line 4");
        assertThat(Reading.of("follows", seconds.repeat(2_000) + millis).bad())
                .singleElement()
                .asString()
                .startsWith("2001: time");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            12.0                | 12
            ' 012 '             | 12
            1,234               | 1234
            1 234 567           | 1234567
            1.2345E+4           | 12345
            9223372036854775807 | 9223372036854775807
            """)
    void readsIdsThatASpreadsheetDressedUp(String text, long id) {
        assertThat(Reading.of("follows", "id1\tid2\n1\t" + text).clean()).containsExactly("1 " + id + " 0");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1.23E+15,2,,             | may have been rounded
            9007199254740992.0,2,,   | may have been rounded
            1,2,1.7E+12,             | may have been rounded
            12.5,2,,                 | id1 must be a whole number
            10.100.200.100,2,,       | id1 must be a whole number
            9223372036854775808,2,,  | id1 must be a whole number
            1,2,2023-02-30,          | not on the calendar
            1,2,2023-02-03 13:00 AM, | not on the calendar
            1,2,yesterday,           | an epoch number or a date
            1,2,99999999999999,      | out of range
            1,2,,NaN                 | rating must be a finite number
            1,2,,4,5                 | it has 5 cells
            """)
    void aValueThatWouldBeMisreadIsABadRow(String row, String fault) {
        Reading reading = Reading.of("rated", "id1,id2,time,rating\n" + "5,6,1700000000,1\n".repeat(2) + row);
        assertThat(reading.entries()).hasSize(2);
        assertThat(reading.bad()).singleElement().asString().startsWith("4: ").contains(fault);
    }

    @Test
    void readsEachKindOfFieldAsDatabasesWriteIt() {
        assertThat(Reading.of("user", "id,karma,active,score,boss\n1,-3.0,t,1e-3,\\N\n2,,FALSE,1.234,7\n")
                        .clean())
                .containsExactly("1 {karma=-3, active=true, score=0.001}", "2 {active=false, score=1.234, boss=7}");
    }

    @Test
    void fieldsOverTheLimitAreABadRow() {
        Reading reading = Reading.of("tagged", "id1,id2,tag\n1,2,ok\n1,3," + "x".repeat(AssocType.BYTES_MAX));
        assertThat(reading.bad()).singleElement().asString().startsWith("3: the fields take");
    }
}
