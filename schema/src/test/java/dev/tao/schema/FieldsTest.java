package dev.tao.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class FieldsTest {
    private static final Schema SCHEMA = SchemaFile.parse("""
        objects:
          tag:
          user:
            fields: {name: string, karma: int, height: float, price: float, private: bool, plan: string, bio: string}
        """);
    private static final Type USER = SCHEMA.objectType("user");

    private enum Plan {
        FREE,
        PAID
    }

    private record User(
            @Metadata long id,
            String name,
            int karma,
            float height,
            BigDecimal price,
            @FieldName("private") boolean isPrivate,
            Plan plan,
            Optional<String> bio) {}

    @Test
    void aNameThatTheTypeDoesNotDeclareIsAnError() {
        for (Fields read : List.of(stored(Fields.NONE), stored(Fields.of("name", "Ada")))) {
            assertThat(read.has("karma")).isFalse();
            assertThat(read.findLong("karma")).isEmpty();
            assertThat(read.getIfDeclared("typo")).isNull();
            assertInvalid(() -> read.has("typo"), "user has no field \"typo\"; it has name");
            assertInvalid(() -> read.findString("typo"), "no field \"typo\"");
        }
        Type tag = SCHEMA.objectType("tag");
        assertInvalid(
                () -> FieldCodec.decode(tag, FieldCodec.encode(tag, Fields.NONE))
                        .has("typo"),
                "it has none");
    }

    @Test
    void fieldsReadFromOneTypeCanBeWrittenToAnother() {
        Type tag = SCHEMA.objectType("tag");
        assertThat(stored(FieldCodec.decode(tag, FieldCodec.encode(tag, Fields.NONE))))
                .isEqualTo(Fields.NONE);
    }

    @Test
    void aTypedGetterNamesTheFieldThatIsUnsetOrOfAnotherType() {
        Fields read = stored(Fields.of("name", "Ada"));
        assertInvalid(() -> read.getLong("karma"), "\"karma\" has no value");
        assertInvalid(() -> read.getLong("name"), "\"name\" holds a String, not a Long");
    }

    @Test
    void otherNumbersKeepTheirDigitsOrAreRefused() {
        assertThat(stored(
                        Fields.of("height", 0.1f, "price", new BigDecimal("19.990"), "karma", new BigDecimal("3.00"))))
                .isEqualTo(Fields.of("height", 0.1, "price", 19.99, "karma", 3));
        assertThat(Fields.of("karma", BigInteger.valueOf(Long.MAX_VALUE)).getLong("karma"))
                .isEqualTo(Long.MAX_VALUE);
        assertInvalid(() -> Fields.of("price", new BigDecimal("0.12345678901234567890")), "losing digits");
        assertInvalid(() -> Fields.of("price", new BigDecimal("1e999")), "losing digits");
        assertInvalid(() -> stored(Fields.of("karma", new BigDecimal("1.5"))), "whole number");
    }

    @Test
    void aRecordComesBackAsItWasWritten() {
        for (User user : List.of(
                new User(7, "Ada", -3, 1.7f, new BigDecimal("19.99"), true, Plan.PAID, Optional.of("Hi")),
                new User(7, null, 0, 0, null, false, null, Optional.empty()))) {
            assertThat(stored(Fields.from(user)).as(User.class, Fields.of("id", 7)))
                    .isEqualTo(user);
        }
    }

    @Test
    void aRecordThatDoesNotFitSaysWhy() {
        record Karma(int karma) {}
        record Typo(String nmae) {}
        record Subscription(Plan plan) {}
        record Nested(List<String> name) {}
        record Edge(@Metadata long id2) {}

        assertInvalid(() -> stored(Fields.NONE).as(Karma.class), "\"karma\" has no value");
        assertInvalid(() -> stored(Fields.of("karma", 1L << 40)).as(Karma.class), "does not fit an int");
        assertInvalid(() -> stored(Fields.NONE).as(Typo.class), "no field \"nmae\"");
        assertInvalid(() -> Fields.of("plan", "GOLD").as(Subscription.class), "not a constant of Plan");
        assertInvalid(() -> Fields.from(new Nested(List.of())), "Nested.name");
        assertInvalid(() -> Fields.NONE.as(Edge.class, Fields.of("id", 7)), "no metadata named id2");
    }

    @Test
    void aRecordLosesNoDigitAndNoComponent() {
        record Height(float height) {}
        record Karma(double karma) {}
        record Twice(String name, @FieldName("name") String nickname) {}

        assertThat(Fields.of("height", (double) 0.1f).as(Height.class)).isEqualTo(new Height(0.1f));
        assertThat(Fields.of("karma", 1L << 60).as(Karma.class)).isEqualTo(new Karma(0x1p60));
        assertInvalid(() -> Fields.of("height", 1e300).as(Height.class), "does not fit a float");
        assertInvalid(() -> Fields.of("height", 0.123456789012).as(Height.class), "does not fit a float");
        assertInvalid(() -> Fields.of("karma", Long.MAX_VALUE).as(Karma.class), "does not fit a double");
        assertInvalid(() -> Fields.from(new Twice("Augusta", "Ada")), "two components of Twice");
    }

    private static Fields stored(Fields written) {
        return FieldCodec.decode(USER, FieldCodec.encode(USER, written));
    }

    private static void assertInvalid(ThrowingCallable call, String message) {
        assertThatExceptionOfType(TaoException.class)
                .isThrownBy(call)
                .withMessageContaining(message)
                .matches(failure -> failure.code() == ErrorCode.INVALID_REQUEST);
    }
}
