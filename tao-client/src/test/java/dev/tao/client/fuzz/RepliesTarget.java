package dev.tao.client.fuzz;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.Limits;
import dev.tao.protocol.shard.LogEntry;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.Frames;
import dev.tao.protocol.wire.HandshakeResponse;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** All that a node sends. The first byte is the type of the call that it answers, or that of an error or a push. */
final class RepliesTarget implements Target {
    private static final int FRAME_HEAD_BYTES = 9;

    private final Map<Integer, Call.Kind<?>> kinds = new HashMap<>();

    RepliesTarget() {
        Samples.exchanges()
                .forEach(each ->
                        kinds.put(each.call().kind().number(), each.call().kind()));
        Parsing.require(kinds.size() == Call.class.getPermittedSubclasses().length, "some call has no sample");
    }

    @Override
    public List<Blob> seeds() {
        List<Blob> seeds = new ArrayList<>();
        Samples.exchanges()
                .forEach(each -> seeds.add(ByteWriter.encode(
                        out -> each.writeReply(out.u8(each.call().kind().number())))));
        seeds.add(ByteWriter.encode(out -> writeError(TaoException.unavailable("no leader"), out.u8(Frames.ERROR))));
        seeds.add(ByteWriter.encode(out -> Samples.ENTRY.write(out.u8(Frames.ENTRY))));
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
            case Frames.ENTRY ->
                Parsing.roundTrip(body, LogEntry::read, LogEntry::write).isPresent();
            default -> kinds.containsKey(type) && checkReply(kinds.get(type), body);
        };
    }

    private static <R> boolean checkReply(Call.Kind<R> kind, byte[] body) {
        Optional<R> reply = Parsing.roundTrip(body, kind.readReply(), kind.writeReply());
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
