package dev.tao.protocol.wire;

import dev.tao.protocol.shard.Push;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import dev.tao.schema.bytes.TaggedReader;
import dev.tao.schema.bytes.TaggedWriter;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes and reads frames: a 32-bit length of what follows, a type byte, a 32-bit call id, and a body. A reply carries its
 * call's id, so replies may come in any order.
 *
 * <p>A body's fixed part never changes. A later release adds to it a record of {@linkplain TaggedWriter tagged fields}, which a
 * reader skips if it does not know them, unless one is marked as required. A body with no such field leaves the record out, so
 * it costs a hit nothing.
 */
public final class Frames {
    public static final int REPLY = 0x80;
    public static final int ERROR = 0x81;
    /** A {@link Push} from a leader to a subscriber. */
    public static final int PUSH = 0x82;
    /** The id of a push, and of an error that ends the connection. */
    public static final int NO_CALL = 0;

    public static final int CALL_BYTES_MAX = 2 << 20;
    public static final int REPLY_BYTES_MAX = 8 << 20;

    private static final Map<Integer, Call.Kind<?>> BINARY_CALLS = Stream.of(
                    ClientCall.Hello.KIND,
                    ClientCall.Ping.KIND,
                    ClientCall.Apply.KIND,
                    ClientCall.ListFollowers.KIND,
                    ClientCall.GetSchema.KIND,
                    ClientCall.GetStampLimit.KIND,
                    ClientCall.GetPositions.KIND,
                    ClientCall.ReadLog.KIND,
                    ClientCall.ScanShard.KIND,
                    ClientCall.ReadRows.KIND,
                    ClientCall.ScanStored.KIND,
                    PeerCall.Fill.KIND,
                    PeerCall.Subscribe.KIND,
                    PeerCall.GetWatermarks.KIND,
                    PeerCall.Commit.KIND,
                    PeerCall.ForwardQuery.KIND,
                    PeerCall.GetLeaderId.KIND)
            .collect(Collectors.toMap(Call.Kind::frameType, kind -> kind));

    private static final int ERROR_STEP_PLUS_ONE = 1;
    private static final int ERROR_FIELD = 2;

    private static final Blob NO_FIELDS = ByteWriter.encode(out -> new TaggedWriter(out).end());

    private Frames() {}

    /** Starts a frame, and returns the offset to give to {@link #end}. */
    public static int begin(int type, int id, ByteWriter out) {
        int start = out.size();
        out.i32(0).u8(type).i32(id);
        return start;
    }

    public static void end(int start, ByteWriter out) {
        out.setI32(start, out.size() - start - Integer.BYTES);
    }

    public static void writeCall(int id, Call<?> call, ByteWriter out) {
        int start = begin(call.kind().frameType(), id, out);
        call.write(out);
        end(start, out);
    }

    public static Call<?> readCall(int type, ByteReader body) {
        Call<?> call = switch (type) {
            // Tested first, so that a hit pays for no look-up.
            case ClientCall.Query.FRAME_TYPE -> ClientCall.Query.read(body);
            case JsonCall.FRAME_TYPE -> JsonCodec.readCall(body);
            default -> {
                Call.Kind<?> kind = BINARY_CALLS.get(type);
                if (kind == null) {
                    throw new MalformedException("no call is numbered " + type);
                }
                yield kind.readCall().apply(body);
            }
        };
        return skipNewerFields(call, body);
    }

    public static <R> R readReply(Call.Kind<R> kind, ByteReader body) {
        return skipNewerFields(kind.readReply().apply(body), body);
    }

    public static <R> void writeReply(int id, Call<R> call, R reply, ByteWriter out) {
        int start = begin(REPLY, id, out);
        call.kind().writeReply().accept(reply, out);
        end(start, out);
    }

    public static void writeError(int id, TaoException failure, ByteWriter out) {
        int start = begin(ERROR, id, out);
        out.u8(ErrorNumbers.numberOf(failure.code())).string(failure.getMessage());
        if (failure.step().isPresent() || failure.field().isPresent()) {
            new TaggedWriter(out)
                    .varint(ERROR_STEP_PLUS_ONE, failure.step().orElse(-1) + 1L)
                    .string(ERROR_FIELD, failure.field().orElse(""))
                    .end();
        }
        end(start, out);
    }

    public static TaoException readError(ByteReader body) {
        var failure = new TaoException(ErrorNumbers.codeOf(body.u8()), body.string());
        TaggedReader fields = readFields(body, ERROR_FIELD);
        requireEnd(body);
        int stepPlusOne = fields.small(ERROR_STEP_PLUS_ONE);
        String field = fields.string(ERROR_FIELD);
        failure = stepPlusOne == 0 ? failure : failure.atStep(stepPlusOne - 1);
        return field.isEmpty() ? failure : failure.inField(field);
    }

    public static void writePush(Push push, ByteWriter out) {
        int start = begin(PUSH, NO_CALL, out);
        push.writePush(out);
        end(start, out);
    }

    public static Push readPush(ByteReader body) {
        return skipNewerFields(Push.read(body), body);
    }

    /** Reads the tagged fields that end a body, for a message that knows those up to {@code lastKnown}. */
    static TaggedReader readFields(ByteReader body, int lastKnown) {
        var fields = new TaggedReader(body.hasMore() ? body : new ByteReader(NO_FIELDS), lastKnown);
        if (fields.unknown().anyRequired()) {
            throw new MalformedException("it has a required field that only a later release of tao knows");
        }
        return fields;
    }

    private static <T> T skipNewerFields(T message, ByteReader body) {
        if (body.hasMore()) {
            readFields(body, 0);
            requireEnd(body);
        }
        return message;
    }

    private static void requireEnd(ByteReader body) {
        if (body.hasMore()) {
            throw new MalformedException("a frame is longer than its content");
        }
    }
}
