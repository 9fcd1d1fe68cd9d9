package dev.tao.cli.mirror;

import dev.tao.protocol.mirror.Moment;
import dev.tao.protocol.mirror.Progress;
import dev.tao.schema.bytes.Blob;
import dev.tao.system.fuzz.Codec;
import java.util.List;
import java.util.Optional;

/** This package's stored values, for the fuzzer. */
public final class MirrorCodecs {
    private MirrorCodecs() {}

    public static Codec<?> checkpoint() {
        var copy = new TableCopy(1, TableCopy.Cause.UNKNOWN, new Moment(2, 3, 4));
        copy.next = new TableCopy(1, TableCopy.Cause.CASCADE, null);
        return Codec.<Optional<Checkpoint>>of(
                Optional.of(new Checkpoint("0-1-9", "server", "app/UTC", 5, List.of(copy))),
                data -> Checkpoint.in(new Progress(1, Moment.NEVER, List.of(), List.of(), data)),
                stored -> stored.map(Checkpoint::encode).orElse(Blob.EMPTY));
    }
}
