package dev.tao.system.fuzz;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.Limits;
import dev.tao.protocol.shard.Push;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Frames;
import dev.tao.protocol.wire.HandshakeResponse;
import dev.tao.protocol.wire.InspectCall;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.TaggedWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** All that a node sends. The first byte is the index of the sample call that it answers, or the type of an error or a push. */
final class RepliesTarget implements Target {
    private static final int FRAME_HEAD_BYTES = 9;

    private final List<Samples.Exchange<?>> exchanges = Samples.exchanges();

    RepliesTarget() {
        Parsing.same(
                Stream.<Class<?>>of(ClientCall.class, PeerCall.class, InspectCall.class, AdminCall.class)
                        .flatMap(family -> Stream.of(family.getPermittedSubclasses()))
                        .collect(Collectors.toSet()),
                exchanges.stream().map(each -> each.call().getClass()).collect(Collectors.toSet()));
    }

    @Override
    public List<Blob> seeds() {
        List<Blob> seeds = new ArrayList<>();
        for (int i = 0; i < exchanges.size(); i++) {
            var out = new ByteWriter().u8(i);
            exchanges.get(i).writeReply(out);
            seeds.add(Blob.wrap(out.toArray()));
        }
        seeds.add(ByteWriter.encode(out -> {
            Samples.ENTRY.writePush(out.u8(Frames.PUSH));
            new TaggedWriter(out).varint(8, 1).string(9, "later").end();
        }));
        seeds.add(ByteWriter.encode(out -> writeError(TaoException.unavailable("no leader"), out.u8(Frames.ERROR))));
        seeds.add(ByteWriter.encode(
                out -> writeError(TaoException.invalid("bad").atStep(0).inField("name"), out.u8(Frames.ERROR))));
        seeds.add(ByteWriter.encode(out -> Samples.ENTRY.writePush(out.u8(Frames.PUSH))));
        seeds.add(ByteWriter.encode(out -> new Push.CacheDropped(3).writePush(out.u8(Frames.PUSH))));
        return seeds;
    }

    @Override
    public boolean check(byte[] input) {
        if (input.length == 0) {
            return false;
        }
        byte[] body = Arrays.copyOfRange(input, 1, input.length);
        int type = input[0] & 0xff;
        return switch (type) {
            case Frames.ERROR ->
                Parsing.roundTrip(body, Frames::readError, RepliesTarget::writeError)
                        .isPresent();
            case Frames.PUSH ->
                Parsing.roundTrip(body, Frames::readPush, Push::writePush).isPresent();
            default ->
                type < exchanges.size() && checkReply(exchanges.get(type).call().kind(), body);
        };
    }

    private static <R> boolean checkReply(Call.Kind<R> kind, byte[] body) {
        Optional<R> reply = Parsing.roundTrip(body, in -> Frames.readReply(kind, in), kind.writeReply());
        if (reply.orElse(null) instanceof HandshakeResponse welcome) {
            checkUsable(welcome.cluster());
        }
        return reply.isPresent();
    }

    /** A client sizes its tables by the shard count, and decodes every row by the schema. */
    private static void checkUsable(Cluster cluster) {
        Parsing.require(
                cluster.shardOf(Long.MAX_VALUE) >= 0 && cluster.shardCount() <= Limits.SHARDS,
                "took %s shards",
                cluster.shardCount());
        Stream.concat(cluster.schema().objectTypes().stream(), cluster.schema().assocTypes().stream())
                .forEach(type -> Parsing.fields(type, Samples.DATA));
    }

    private static void writeError(TaoException error, ByteWriter out) {
        var frame = new ByteWriter();
        Frames.writeError(1, error, frame);
        out.raw(frame.array(), FRAME_HEAD_BYTES, frame.size() - FRAME_HEAD_BYTES);
    }
}
