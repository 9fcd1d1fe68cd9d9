package dev.tao.system.fuzz;

import dev.tao.protocol.read.Read;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Frames;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.TaggedWriter;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Every call, as a node decodes it: its type, then its body. */
final class CallsTarget implements Target {
    /** A new kind of read fails here until it has a sample. */
    CallsTarget() {
        Set<Read.Kind> unsampled = EnumSet.allOf(Read.Kind.class);
        for (Samples.Exchange<?> each : Samples.exchanges()) {
            if (each.call() instanceof ClientCall.Query query) {
                unsampled.remove(query.read().kind());
            } else if (each.call() instanceof PeerCall.Fill fill) {
                unsampled.remove(fill.read().kind());
            }
        }
        Parsing.same(Set.of(), unsampled);
    }

    @Override
    public List<Blob> seeds() {
        return Samples.exchanges().stream()
                .flatMap(each -> Stream.of(ByteWriter.encode(out -> write(each.call(), out)), ByteWriter.encode(out -> {
                    write(each.call(), out);
                    new TaggedWriter(out).varint(8, 1).string(9, "later").end();
                })))
                .toList();
    }

    @Override
    public boolean check(byte[] input) {
        return Parsing.<Call<?>>roundTrip(input, in -> Frames.readCall(in.u8(), in), CallsTarget::write)
                .isPresent();
    }

    private static void write(Call<?> call, ByteWriter out) {
        call.write(out.u8(call.kind().frameType()));
    }
}
