package dev.tao.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.schema.bytes.Blob;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CaseFoldingTest {
    @ParameterizedTest
    @CsvSource({"Ada, aDA", "Straße, STRASSE", "ΟΔΟΣ, οδοσ", "Ａｄａ, ada", "e\u0301, É", "ﬁn, FIN", "\u212A, k", "㎒, mhz"
    })
    void theseClash(String one, String other) {
        assertThat(CaseFolding.fold(one)).isEqualTo(CaseFolding.fold(other));
    }

    /** The last two are a pair since Unicode 14. */
    @ParameterizedTest
    @CsvSource({"e, é", "ı, i", "a b, ab", "\u2C2F, \u2C5F"})
    void theseDoNot(String one, String other) {
        assertThat(CaseFolding.fold(one)).isNotEqualTo(CaseFolding.fold(other));
    }

    /** Claims are stored under a hash of the folded text, so this must hold on every JDK. */
    @Test
    void everyCharacterFoldsAsItAlwaysHas() {
        String all = IntStream.range(0, 0x30000)
                .filter(c -> Character.getType(c) != Character.SURROGATE)
                .mapToObj(c -> CaseFolding.fold(Character.toString(c) + " "))
                .collect(Collectors.joining());

        assertThat(Blob.utf8(all).sha256())
                .hasToString("dc608d132dfb028f7795b1282fc774263643886d3247a18665dc6865da32a589");
    }

    @Test
    void longTextHasItsCaseFoldedButIsNotNormalized() {
        assertThat(CaseFolding.fold("Ａ".repeat(1024))).isEqualTo("a".repeat(1024));
        assertThat(CaseFolding.fold("Ａ".repeat(1025))).isEqualTo("ａ".repeat(1025));
    }
}
