package dev.tao.cli.importer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.SequenceInputStream;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class LayoutTest {
    private static final String RATINGS = "userId,movieId,rating,timestamp\n1,20,4.5,964982703\n3,40,2.0,964981247\n";
    private static final List<String> RATED =
            List.of("1 20 964982703000 {rating=4.5}", "3 40 964981247000 {rating=2.0}");

    static Stream<String> savedRatings() {
        return Stream.of(
                RATINGS,
                RATINGS.strip(),
                RATINGS.replace("\n", "\r\n"),
                RATINGS.replace("\n", "\r"),
                RATINGS.replace("\n", "\r\r\n"),
                "\ufeff" + RATINGS,
                RATINGS.replace(',', '\t'),
                RATINGS.replace(',', '|'),
                RATINGS.replace(",", "::"),
                RATINGS.replace(",", ", "),
                RATINGS.replace(",", "   ").replace("\n", " \n  "),
                RATINGS.replace(',', ';').replace('.', ','),
                RATINGS.replaceAll("[^,\n]+", "\"$0\""),
                RATINGS.replaceAll("[^,\n]+", "\"$0\"").replace("\n", "\r"),
                RATINGS.replaceAll("[^,\n]+", "\"$0\"").replace(",", "  "),
                RATINGS.replace("\n", ",,\n"),
                RATINGS.replaceAll("(?m)^", ","),
                RATINGS.replace("\n", "\n\n,,,\n# a \"remark\n% another\n// a third\n"),
                "sep=^\n" + RATINGS.replace(',', '^'),
                "Ratings of 2018,,,\nSource,GroupLens,,\n,,,\n" + RATINGS,
                "# " + RATINGS,
                RATINGS.replace("\n3,", "\nuserId,movieId,rating,timestamp\n3,"),
                RATINGS.replace("userId,movieId,rating,timestamp", "USER ID, Movie_ID ,Rating,Created At"),
                "timestamp,movieId,rating,userId\n964982703,20,4.5,1\n964981247,40,2,3\n",
                "id2,id1,time,rating\n20,1,964982703,4.5\n40,3,964981247,2\n",
                RATINGS.replace("userId,movieId", "user,movie"));
    }

    @ParameterizedTest
    @MethodSource("savedRatings")
    void readsTheSameRowsHoweverTheyWereSaved(String text) {
        assertThat(Reading.of("rated", text).clean()).isEqualTo(RATED);
    }

    @Test
    void readsUtf16() {
        assertThat(Reading.of("rated", ("\ufeff" + RATINGS).getBytes(UTF_16LE)).clean())
                .isEqualTo(RATED);
        assertThat(Reading.of("rated", ("\ufeff" + RATINGS).getBytes(UTF_16BE)).clean())
                .isEqualTo(RATED);
    }

    @Test
    void readsEveryMemberOfAGzipStreamThatPauses() throws IOException {
        var members = new SequenceInputStream(
                new ByteArrayInputStream(gzip("1 2\n")), new ByteArrayInputStream(gzip("3 4\n")));
        assertThat(Reading.of("follows", members).clean()).containsExactly("1 2 0", "3 4 0");
    }

    @Test
    void aTruncatedGzipIsAnErrorAndNotAShorterFile() throws IOException {
        byte[] whole = gzip(RATINGS);
        assertThatThrownBy(() -> Reading.of("rated", Arrays.copyOf(whole, whole.length - 12)))
                .hasCauseInstanceOf(EOFException.class);
    }

    @Test
    void namesTheRowsThatAreNotUtf8() {
        Reading reading = Reading.of("movie", "id,title\n1,Heat\n2,Misérables\n".getBytes(ISO_8859_1));
        assertThat(reading.entries()).containsExactly("1 {title=Heat}");
        assertThat(reading.bad())
                .singleElement()
                .asString()
                .startsWith("3: ")
                .contains("CSV UTF-8", "--encoding=windows-1252");
    }

    @Test
    void readsTheEncodingThatItIsGiven() {
        byte[] text = "id,title\n2,Misérables – €\n".getBytes(Charset.forName("windows-1252"));
        assertThat(Reading.of("movie", text, "--encoding=windows-1252").clean())
                .containsExactly("2 {title=Misérables – €}");
    }

    @Test
    void refusesAFileThatIsNotText() {
        assertThatThrownBy(() -> Reading.of("rated", RATINGS.getBytes(UTF_16LE)))
                .hasMessageContaining("CSV UTF-8");
    }

    @Test
    void keepsTextExactly() {
        String text = "movieId,title,genres\r\n1, Up ,a|b\r\n2,\"\"\"artsy\"\", 1.0\",\"NULL\"\r\n"
                + "3,\"one\r\n# two\n\nthree\",#x\r\n4,11'09\"01 \ud800\udc00,\r\nx,,\r\n";
        Reading reading = Reading.of("movie", text);
        assertThat(reading.entries())
                .containsExactly(
                        "1 {title= Up , genres=a|b}",
                        "2 {title=\"artsy\", 1.0, genres=NULL}",
                        "3 {title=one\r\n# two\n\nthree, genres=#x}",
                        "4 {title=11'09\"01 \ud800\udc00}");
        assertThat(reading.bad()).singleElement().asString().startsWith("9: id must be");
    }

    @Test
    void spacesAroundCellsArePaddingOnlyIfTheHeaderHasThemToo() {
        assertThat(Reading.of("movie", "id, title, genres\n1, Up, a\n2,\"Ran, \", b\n3, \" x, y\" , c\n4, Heat, d\n")
                        .clean())
                .containsExactly(
                        "1 {title=Up, genres=a}",
                        "2 {title=Ran, , genres=b}",
                        "3 {title= x, y, genres=c}",
                        "4 {title=Heat, genres=d}");
        assertThat(Reading.of("movie", "id,title\n1, Up\n2, Ran\n").clean())
                .containsExactly("1 {title= Up}", "2 {title= Ran}");
    }

    @Test
    void aHashtagInTheFirstColumnIsNoComment() {
        String text = "#fun,1,2\n# a remark\nplain,3,4\n#sad,5,6\n";
        assertThat(Reading.of("tagged", text, "--columns=tag,id1,id2").clean())
                .containsExactly("1 2 0 {tag=#fun}", "3 4 0 {tag=plain}", "5 6 0 {tag=#sad}");
    }

    @Test
    void aHeaderInACommentSaysWhichWayEdgesPoint() {
        assertThat(Reading.of("follows", "# Nodes: 2\n# ToNodeId\tFromNodeId\n1\t2\n")
                        .clean())
                .containsExactly("2 1 0");
    }

    @Test
    void aLoneThirdColumnOfDatesIsTime() {
        assertThat(Reading.of("follows", "1 2 1082040961\n").clean()).containsExactly("1 2 1082040961000");
        assertThat(Reading.of("follows", "1,2,1970-01-02\n").clean()).containsExactly("1 2 86400000");
    }

    @Test
    void columnsOverrideTheHeader() {
        assertThat(Reading.of("rated", "n,film,who,stars\n9,2,1,3\n", "--columns=-,id2,id1,rating")
                        .clean())
                .containsExactly("1 2 0 {rating=3.0}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rated   | 1,2,4.5                            | line 1 ("1,2,4.5") has no header
            rated   | 1,2,4.5,964982703                  | --columns=id1,id2,rating,time
            movie   | 1,Heat,Crime                       | --columns=id,title,genres
            rated   | userId,movieId,stars/1,2,3         | a column "stars"
            rated   | id,user_id,rating/9,1,2            | which column is id2
            rated   | user_id,title/1,Heat               | no other column holds whole numbers
            user    | age,name/36,Ada                    | which column is id;
            rated   | user,movie,date,timestamp/1,2,,    | two columns that could be time
            movie   | id,version/1,2                     | a column "version"
            follows | ann,bob/bob,cy/cy,ann              | nothing was written
            follows | [{"id1": 1, "id2": 2}]             | JSON array
            follows | {/"id1": 1/}                       | not a whole JSON object
            follows | {"a": 1, "b": 2}                   | which column is id1
            """)
    void stopsWhenTheLayoutIsInDoubt(String type, String lines, String message) {
        assertThatThrownBy(() -> Reading.of(type, lines.replace('/', '\n')))
                .isInstanceOfAny(TaoException.class, Ambiguity.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            id1,id2,stars | "stars", which is none of id1,id2,time,rating
            id1,rating    | must include id1,id2
            id1,id2,id2   | id2 twice
            id1,id2       | it has 4 cells, not the 2
            """)
    void refusesColumnsThatDoNotFit(String columns, String message) {
        assertThatThrownBy(() -> Reading.of("rated", RATINGS, "--columns", columns))
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"abc,2", "1", "1,2,3", "-1,2", "#N/A,2", "Total,12", "1,", "1,\"2"})
    void aBadFirstRowIsNeitherHeaderNorComment(String first) {
        Reading reading = Reading.of("follows", first + "\n3,4\n5,6\n");
        assertThat(reading.entries()).containsExactly("3 4 0", "5 6 0");
        assertThat(reading.bad()).singleElement().asString().startsWith("1: ");
    }

    @Test
    void anUnclosedQuoteSpoilsOnlyItsRow() {
        int rows = 150_000;
        Reading reading = Reading.of("movie", "id,title\n1,\"Heat\n" + "2,Up\n".repeat(rows) + "3,Ran\"\n");
        assertThat(reading.bad()).singleElement().asString().startsWith("2: a quoted cell is not closed");
        assertThat(reading.entries()).hasSize(rows + 1);
    }

    @ParameterizedTest
    @CsvSource({"1100,1400,'\tDrama',Single 12", "100,400,'',Single 12", "100,400,'',Single", "1,2,'',Single"})
    void strayQuotesSwallowNoRows(int opens, int closes, String genres, String closing) {
        var text = new StringBuilder(genres.isEmpty() ? "id\ttitle\n" : "id\ttitle\tgenres\n");
        for (int id = 1; id <= 2_000; id++) {
            String title = id == opens ? "\"Weird Al" : id == closes ? closing + "\"" : "Up";
            text.append(id + "\t" + title + genres + "\n");
        }
        Reading reading = Reading.of("movie", text.toString());
        assertThat(reading.notes().get(0)).contains("separated by tabs");
        assertThat(reading.entries()).hasSize(1_999);
        assertThat(reading.bad())
                .singleElement()
                .asString()
                .startsWith((opens + 1) + ": ")
                .contains("--no-quotes");
        assertThat(Reading.of("movie", text.toString(), "--no-quotes").clean()).hasSize(2_000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"u1001,Ada", "u1001,Name", "ada,David"})
    void aMistypedFirstIdMakesNoHeader(String first) {
        String text = first + "\n1002,Bob\n";
        Reading reading = Reading.of("user", text, "--columns=id,name");
        assertThat(reading.entries()).containsExactly("1002 {name=Bob}");
        assertThat(reading.bad()).singleElement().asString().startsWith("1: ").endsWith("--skip-lines 1");
        assertThat(Reading.of("user", text, "--columns=id,name", "--skip-lines=1")
                        .clean())
                .hasSize(1);
    }

    @Test
    void readsWhatMysqlWrites() {
        String batch = "id\ttitle\tgenres\n1\t\"a\\\\n\\tb\r\\nc\\0\tNULL\n";
        String outfile = "2\t\\N\tx\\\ty\\\n3\\\\\n4\t\\\\N\t\\N\n";
        assertThat(Reading.of("movie", batch, "--escapes=mysql").clean()).containsExactly("1 {title=\"a\\n\tb\r\nc\0}");
        assertThat(Reading.of("movie", outfile, "--escapes=mysql", "--columns=id,title,genres")
                        .clean())
                .containsExactly("2 {genres=x\ty\n3\\}", "4 {title=\\N}");
    }

    @Test
    void readsADumpAsWindowsSavesIt() {
        String batch = "id\ttitle\r\n1\t\"é\"\r\n2\tNULL\r\n3\t\r\n";
        for (byte[] bytes : List.of(batch.getBytes(UTF_8), ("\ufeff" + batch).getBytes(UTF_16LE))) {
            assertThat(Reading.of("movie", bytes, "--escapes=mysql").clean())
                    .containsExactly("1 {title=\"é\"}", "2", "3 {title=}");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"id\tname\n1\t\\N", "id,name\n1,\\N", "id;name\n1;NULL", "id\tname\n1\ta\\nb"})
    void whatMayBeANullOrAnEscapeStopsTheImportUntilAFlagSettlesIt(String text) {
        assertThatThrownBy(() -> Reading.of("user", text)).hasMessageContainingAll("line 2", "--escapes=none");
        assertThat(Reading.of("user", text, "--escapes=none").clean())
                .containsExactly("1 {name=" + text.substring(text.indexOf('1') + 2) + "}");
    }

    @Test
    void backslashesThatMysqlDoesNotWriteAreText() {
        assertThat(Reading.of("user", "id\tname\n1\tC:\\Users\\tom\n2\tNA").clean())
                .containsExactly("1 {name=C:\\Users\\tom}", "2 {name=NA}");
    }

    @Test
    void aBlobThatLooksLikeBase64StopsADumpUntilAFlagSettlesIt() {
        String dump = "id\tphoto\n1\tAQI=\n";
        assertThatThrownBy(() -> Reading.of("user", dump, "--escapes=mysql")).hasMessageContaining("--blobs=raw");
        assertThat(Reading.of("user", dump, "--escapes=mysql", "--blobs=base64").clean())
                .containsExactly("1 {photo=" + Blob.wrap(new byte[] {1, 2}) + "}");
        assertThat(Reading.of("user", dump, "--escapes=mysql", "--blobs=raw").clean())
                .containsExactly("1 {photo=" + Blob.wrap("AQI=".getBytes(UTF_8)) + "}");
    }

    @Test
    void emptyTextIsNoNullWhereTheFormatTellsThemApart() {
        assertThat(Reading.of("user", "id,name,karma\n1,\"\",\"\"\n2,,\n").clean())
                .containsExactly("1 {name=}", "2");
        assertThat(Reading.of("user", "id name\n1 \"\"\n").clean()).containsExactly("1 {name=}");
        assertThat(Reading.of("user", "id,name\n1,\n2,nil\n3,\"nil\"\n", "--null=nil")
                        .clean())
                .containsExactly("1 {name=}", "2", "3 {name=nil}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "1", "3"})
    void theSizeLineOfAMatrixIsNoRow(String skipped) {
        String text = "%%MatrixMarket matrix coordinate real general\n% a remark\n3 3 2\n1 2 0.5\n3 1 4\n";
        assertThat(Reading.of("rated", text, "--columns=id1,id2,rating", "--skip-lines", skipped)
                        .clean())
                .containsExactly("1 2 0 {rating=0.5}", "3 1 0 {rating=4.0}");
    }

    @Test
    void halfOfASymmetricMatrixNeedsASymmetricType() {
        String text = "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 1\n2 1\n";
        assertThat(Reading.of("friend", text).clean()).containsExactly("1 2 0");
        assertThatThrownBy(() -> Reading.of("follows", text)).hasMessageContaining("the matrix is symmetric");
        assertThatThrownBy(() -> Reading.of("friend", "%%MatrixMarket matrix array real general\n1 1\n5\n"))
                .hasMessageContaining("dense matrix");
    }

    @ParameterizedTest
    @CsvSource({
        "504b03041400, zip archive",
        "fd377a585a000004, xz",
        "425a6839314159265359, bzip2",
        "28b52ffd04, zstd",
        "d0cf11e0a1b11ae1, .xls"
    })
    void namesAFileThatIsPackedOrAWorkbook(String start, String what) {
        assertThatThrownBy(() -> Reading.of("rated", HexFormat.of().parseHex(start)))
                .hasMessageContaining(what)
                .hasMessageNotContaining("UTF-8");
    }

    @ParameterizedTest
    @ValueSource(strings = {"from,to\nann,bob\n", "ann bob\nbob cy\n", "a,b\nu7,u8\n"})
    void saysThatIdsAreNotText(String text) {
        assertThatThrownBy(() -> Reading.of("follows", text))
                .hasMessageContaining("no text ids")
                .hasMessageNotContaining("--columns");
    }

    @Test
    void aMissingFileIsNamedInFull() {
        String folder = "absent/".repeat(30);
        assertThatThrownBy(() -> TextInput.open(folder + "a\tb.csv")).hasMessageContaining(folder + "a\\tb.csv\"");
    }

    @Test
    void anEndlessLineIsOneBadRow() {
        Reading reading =
                Reading.of("movie", "id,title\n1,Up\n2," + "x".repeat(LineBuffer.ROW_CHARS_MAX) + "\n3,Ran\n");
        assertThat(reading.bad()).singleElement().asString().startsWith("3: it is longer than");
        assertThat(reading.entries()).containsExactly("1 {title=Up}", "3 {title=Ran}");
    }

    @Test
    void aValueInAColumnThatWasEmptyIsNotDropped() {
        Reading reading = Reading.of("follows", "1,,2\n".repeat(2 * SampleLimit.ROWS) + "1,7,2\n");
        assertThat(reading.bad()).containsExactly("2001: column 2 has no name; give --columns");
    }

    @Test
    void flagsSettleSeparatorQuotesAndTitles() {
        String text = "1 title\nid~title\n7~\"Up\" (2009)\n";
        assertThat(Reading.of("movie", text, "--separator=~", "--no-quotes", "--skip-lines=1")
                        .clean())
                .containsExactly("7 {title=\"Up\" (2009)}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\n\n", "# nothing\n", "id1,id2\n"})
    void aFileWithNoRowsIsEmpty(String text) {
        assertThat(Reading.of("follows", text).clean()).isEmpty();
    }

    @Test
    void readsTheShapesOfTheHttpApiUnchanged() {
        String assocs = """
                {"id1":"9223372036854775807","atype":"rated","id2":"9","time":1700000000,"version":"5","fields":{"rating":1.0E10}}
                {"id1":"7","atype":"rated","id2":"8","time":-5,"version":"6","fields":{}}
                """;
        assertThat(Reading.of("rated", assocs).clean())
                .containsExactly("9223372036854775807 9 1700000000 {rating=1.0E10}", "7 8 -5");
        String object = """
                {"id":"7","type":"user","version":"5","fields":{"name":"","karma":-9007199254740993,"active":true,"photo":"AQI=","score":1.234,"boss":"3"}}
                """;
        assertThat(Reading.of("user", object).clean())
                .containsExactly("7 {name=, karma=-9007199254740993, active=true, photo=%s, score=1.234, boss=3}"
                        .formatted(Blob.wrap(new byte[] {1, 2})));
    }

    @Test
    void readsFlatJsonLinesAndNamesTheBadOnes() {
        Reading reading = Reading.of("rated", """
                {"movieId": 20, "userId": 1, "rating": 4.5, "timestamp": 964982703}
                {"userId": 1, "movieId": 2
                {"userId": 1, "movieId": 2} {"userId": 1, "movieId": 3}
                {"userId": 1, "userId": 2, "movieId": 2}
                {"userId": 1, "movieId": 2, "rating": [1]}
                {"userId": 1, "movieId": null}
                {"userId": 1, "movieId": 2, "atype": "tagged"}

                {"userId": "3", "movieId": 40, "rating": 2, "timestamp": "2000-07-30T18:20:47Z"}
                """);
        assertThat(reading.entries()).isEqualTo(RATED);
        assertThat(reading.bad()).extracting(fault -> fault.charAt(0)).containsExactly('2', '3', '4', '5', '6', '7');
    }

    @Test
    void aJsonKeyFirstSeenLateIsReadOrReported() {
        Reading reading = Reading.of(
                "movie",
                "{\"id\":1}\n".repeat(2 * SampleLimit.ROWS) + "{\"id\":2,\"title\":\"Up\"}\n{\"id\":3,\"year\":1}\n");
        assertThat(reading.entries()).endsWith("2 {title=Up}");
        assertThat(reading.bad()).containsExactly("2002: movie has no place for the key \"year\"");
    }

    static byte[] gzip(String text) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var zip = new GZIPOutputStream(bytes)) {
            zip.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }

    @Test
    void aMatrixThatASpreadsheetSavedStillHasASizeLine() {
        String file = "%%MatrixMarket,matrix,coordinate,pattern,general\r\n3,3,1,,\r\n1,2,,,\r\n";
        assertThat(Reading.of("follows", file).clean()).containsExactly("1 2 0");
    }

    @Test
    void aNullAfterASeparatorWithASpaceIsNeverText() {
        String file = "id, title, genres\n1, Up, \\N\n";
        assertThatThrownBy(() -> Reading.of("movie", file, "--escapes=mysql")).hasMessageContaining("--separator=', '");
        assertThat(Reading.of("movie", file, "--escapes=mysql", "--separator=, ")
                        .clean())
                .containsExactly("1 {title=Up}");
    }
}
