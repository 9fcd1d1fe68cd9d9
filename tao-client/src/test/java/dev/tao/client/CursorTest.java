package dev.tao.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.protocol.read.EdgeCursor;
import dev.tao.schema.TaoException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CursorTest {
    private final String cursor = Cursor.encode(1, "likes", false, new EdgeCursor(1000, 9));

    @ParameterizedTest
    @CsvSource({"0, 0", "-1, 1", "-9223372036854775808, 9223372036854775807", "9223372036854775807, 0"})
    void carriesAnyPlaceAsUrlSafeText(long time, long id2) {
        String text = Cursor.encode(1, "likes", true, new EdgeCursor(time, id2));

        assertThat(text).matches("[A-Za-z0-9_-]+");
        assertThat(Cursor.decode(1, "likes", true, text)).isEqualTo(new EdgeCursor(time, id2));
    }

    @ParameterizedTest
    @CsvSource({"2, likes, false", "1, follows, false", "1, likes, true"})
    void isRefusedByAnotherListOrOrder(long id1, String atype, boolean ascending) {
        assertRefused(id1, atype, ascending, cursor);
    }

    @Test
    void isRefusedWhenCutShortChangedOrExtended() {
        for (int i = 0; i < cursor.length(); i++) {
            assertRefused(1, "likes", false, cursor.substring(0, i));
            for (char other : new char[] {cursor.charAt(i) == '_' ? 'A' : '_', '%'}) {
                assertRefused(1, "likes", false, cursor.substring(0, i) + other + cursor.substring(i + 1));
            }
        }
        assertRefused(1, "likes", false, cursor + "AAAA");
    }

    private static void assertRefused(long id1, String atype, boolean ascending, String text) {
        assertThatThrownBy(() -> Cursor.decode(id1, atype, ascending, text))
                .isInstanceOf(TaoException.class)
                .hasMessageContaining("not the next of a page of this list");
    }
}
