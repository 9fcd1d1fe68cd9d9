package dev.tao.system.fuzz;

import dev.tao.schema.FieldCodec;
import dev.tao.schema.Fields;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.MalformedException;
import java.util.List;
import java.util.Optional;

/** Stored fields and patches. Whatever a leader's check lets in must stay valid through a patch or a change of type. */
final class FieldsTarget implements Target {
    private static final Type THING = Samples.THING;
    private static final Type HOLDS = Samples.SCHEMA.assocType("holds");

    @Override
    public List<Blob> seeds() {
        return List.of(Samples.DATA, FieldCodec.encodePatch(THING, Fields.of("name", null, "size", 4, "photo", null)));
    }

    @Override
    public boolean check(byte[] input) {
        Blob data = Blob.wrap(input);
        Optional<Fields> decoded = Parsing.fields(THING, data);
        Optional<Blob> patched =
                Parsing.attempt(input, MalformedException.class, () -> FieldCodec.patch(Samples.DATA, data));
        if (isAccepted(data, false)) {
            Parsing.same(
                    decoded.orElseThrow(), FieldCodec.decode(THING, FieldCodec.encode(THING, decoded.orElseThrow())));
            FieldCodec.verify(HOLDS, FieldCodec.convert(THING, HOLDS, data), false);
        }
        if (!isAccepted(data, true)) {
            return false;
        }
        FieldCodec.verify(THING, patched.orElseThrow(), false);
        Parsing.same(patched.orElseThrow(), FieldCodec.patch(patched.orElseThrow(), data));
        Fields after = FieldCodec.decode(THING, patched.orElseThrow());
        Fields given = decoded.orElseThrow();
        for (String name : List.of("name", "weight", "sold", "photo", "owner", "made")) {
            Fields source = given.names().contains(name) ? given : Samples.FIELDS;
            Parsing.same(Fields.of(name, source.get(name)), Fields.of(name, after.get(name)));
        }
        return true;
    }

    private static boolean isAccepted(Blob data, boolean isPatch) {
        return Parsing.attempt(data.array(), TaoException.class, () -> {
                    try {
                        FieldCodec.verify(THING, data, isPatch);
                        return true;
                    } catch (MalformedException e) {
                        return false;
                    }
                })
                .orElse(false);
    }
}
