package dev.tao.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.schema.bytes.Blob;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FieldCodecTest {
    private static final Schema SCHEMA = SchemaFile.parse("""
            objects:
              all: {fields: {s: string, i: int, f: float, b: bool, y: bytes, r: id}}
              some: {fields: {n: {type: int, default: 7}, r: id, s: string}}
              clash: {fields: {s: int}}
            associations:
              edge: {from: any, to: any, fields: {y: bytes}}
            """);
    private static final Type ALL = SCHEMA.objectType("all");
    private static final Type SOME = SCHEMA.objectType("some");

    @Test
    void anyFieldsSurviveARoundTripAndAPatch() {
        var random = new Random(1);
        for (int i = 0; i < 2_000; i++) {
            Map<String, Object> values = randomValues(random);
            Blob data = FieldCodec.encode(ALL, Fields.of(values));
            assertThat(FieldCodec.decode(ALL, data)).isEqualTo(Fields.of(values));
            FieldCodec.verify(ALL, data, false);

            Map<String, Object> changes = randomValues(random);
            changes.put(ALL.fields().get(random.nextInt(6)).name(), null);
            Blob patch = FieldCodec.encodePatch(ALL, Fields.of(changes));
            FieldCodec.verify(ALL, patch, true);
            values.putAll(changes);
            assertThat(FieldCodec.patch(data, patch)).isEqualTo(FieldCodec.encode(ALL, Fields.of(values)));
        }
    }

    @Test
    void theStoredFormIsFixed() {
        Blob data = FieldCodec.encode(
                ALL, Fields.of("s", "é", "i", -2, "f", 1).with("b", true).with("r", 300));

        assertThat(data).hasToString("0602c3a9" + "0803" + "0d3ff0000000000000" + "1001" + "18ac02");
    }

    @Test
    void defaultsApplyOnReadAndAreNotStored() {
        assertThat(FieldCodec.encode(SOME, Fields.NONE)).isEqualTo(Blob.EMPTY);
        assertThat(FieldCodec.decode(SOME, Blob.EMPTY)).isEqualTo(Fields.of("n", 7));
    }

    @Test
    void aChangeOfTypeKeepsTheFieldsOfTheSameName() {
        Blob data = FieldCodec.encode(ALL, Fields.of("s", "x", "i", 1, "r", 2));

        assertThat(FieldCodec.convert(ALL, SOME, data)).isEqualTo(FieldCodec.encode(SOME, Fields.of("s", "x", "r", 2)));
        assertThatThrownBy(() -> FieldCodec.checkConvertible(ALL, SCHEMA.objectType("clash")))
                .hasMessageContaining("field s is string");
    }

    @Test
    void aValueThatDoesNotFitItsFieldIsRefusedByName() {
        Stream.of(
                        Fields.of("s", 1),
                        Fields.of("s", "\ud800"),
                        Fields.of("i", 1.5),
                        Fields.of("f", Double.NaN),
                        Fields.of("b", "true"),
                        Fields.of("r", -1))
                .forEach(fields -> assertThatThrownBy(() -> FieldCodec.encode(ALL, fields))
                        .hasMessageStartingWith(
                                "field " + fields.names().iterator().next() + " must be"));
        assertThatThrownBy(() -> FieldCodec.encode(ALL, Fields.of("z", 1))).hasMessageContaining("no field \"z\"");
        assertThatThrownBy(() -> FieldType.FLOAT.parse("f", "1f")).hasMessageContaining("a finite number");
        assertThatThrownBy(() -> FieldCodec.verify(SOME, FieldCodec.encode(ALL, Fields.of("b", true)), false))
                .hasMessageContaining("no field of some numbered 4");
    }

    @Test
    void anEdgeHoldsExactlyItsLimit() {
        Type edge = SCHEMA.assocType("edge");
        int tagAndLength = 4;

        assertThat(FieldCodec.encode(edge, Fields.of("y", new byte[AssocType.BYTES_MAX - tagAndLength]))
                        .size())
                .isEqualTo(AssocType.BYTES_MAX);
        assertThatThrownBy(() ->
                        FieldCodec.encode(edge, Fields.of("y", new byte[AssocType.BYTES_MAX - tagAndLength + 1])))
                .isInstanceOfSatisfying(
                        TaoException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.TOO_LARGE));
    }

    private static Map<String, Object> randomValues(Random random) {
        byte[] bytes = new byte[random.nextInt(200)];
        random.nextBytes(bytes);
        int[] text = random.ints(random.nextInt(9), 0, 0x110000)
                .filter(c -> Character.getType(c) != Character.SURROGATE)
                .toArray();
        Map<String, Object> values = new TreeMap<>(Map.of(
                "s",
                new String(text, 0, text.length),
                "i",
                random.nextLong() >> random.nextInt(64),
                "f",
                Math.scalb(random.nextGaussian(), random.nextInt(-1_100, 1_000)),
                "b",
                random.nextBoolean(),
                "y",
                bytes,
                "r",
                random.nextLong() >>> random.nextInt(1, 64)));
        values.keySet().removeIf(name -> random.nextInt(3) == 0);
        return values;
    }
}
