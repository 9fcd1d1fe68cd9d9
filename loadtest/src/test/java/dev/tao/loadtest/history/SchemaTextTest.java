package dev.tao.loadtest.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaTextTest {
    private static final String FIELDS = "{size: int, rank: int}";

    @Test
    void eachEditSeesTheOnesBeforeIt() {
        assertThat(SchemaText.edit(FIELDS, "size: int", "size: float", "int", "time"))
                .isEqualTo("{size: float, rank: time}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"name", "int"})
    void aTextThatIsMissingOrRepeatedIsRefused(String old) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> SchemaText.edit(FIELDS, old, "x"))
                .withMessageStartingWith("\"" + old + "\" must occur exactly once");
    }
}
