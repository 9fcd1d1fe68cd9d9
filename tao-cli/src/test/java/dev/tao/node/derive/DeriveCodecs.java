package dev.tao.node.derive;

import dev.tao.node.derive.MirroredClaims.Holder;
import dev.tao.node.derive.MirroredClaims.Holders;
import dev.tao.system.fuzz.Codec;
import java.util.List;

/** This package's stored values, for the fuzzer. */
public final class DeriveCodecs {
    private DeriveCodecs() {}

    public static Codec<?> holders() {
        return Codec.of(
                new Holders(5, List.of(new Holder(7, 9, true), new Holder(8, 6, false))),
                Holders::decode,
                Holders::encode);
    }
}
