package dev.tao.protocol.wire;

import dev.tao.protocol.shard.LogEntry;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;
import java.util.List;

/**
 * Writes frames: a 32-bit length of what follows, a type byte, a 32-bit call id, and a body. A reply carries its
 * call's id, so replies may come in any order.
 */
public final class Frames {
    public static final int REPLY = 0x80;
    public static final int ERROR = 0x81;
    /** A log entry that a leader pushes to a subscriber. */
    public static final int ENTRY = 0x82;
    /** The id of a push, and of an error that ends the connection. */
    public static final int NO_CALL = 0;

    public static final int CALL_BYTES_MAX = 2 << 20;
    public static final int REPLY_BYTES_MAX = 8 << 20;

    private static final List<ErrorCode> ERROR_CODES = List.of(ErrorCode.values());
    /** In order of their numbers, from 1. */
    private static final List<Call.Kind<?>> KINDS = List.of(
            Call.Hello.KIND,
            Call.Ping.KIND,
            Call.Query.KIND,
            Call.Apply.KIND,
            Call.Fill.KIND,
            Call.Follow.KIND,
            Call.Status.KIND,
            Call.Stats.KIND,
            Call.Check.KIND,
            Call.Commit.KIND,
            Call.Members.KIND,
            Call.Pulse.KIND,
            Call.Describe.KIND,
            Call.Alter.KIND,
            Call.Heads.KIND,
            Call.Log.KIND,
            Call.Scan.KIND,
            Call.Rows.KIND,
            Call.Forward.KIND,
            Call.Move.KIND,
            Call.Recover.KIND,
            Call.Watch.KIND,
            Call.Limit.KIND,
            Call.Diagnose.KIND);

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
        int start = begin(call.kind().number(), id, out);
        call.write(out);
        end(start, out);
    }

    public static Call<?> readCall(int type, ByteReader body) {
        if (type < 1 || type > KINDS.size()) {
            throw new MalformedException("no call is numbered " + type);
        }
        Call<?> call = KINDS.get(type - 1).readCall().apply(body);
        if (body.hasMore()) {
            throw new MalformedException("a call's frame is longer than its content");
        }
        return call;
    }

    public static <R> void writeReply(int id, Call<R> call, R reply, ByteWriter out) {
        int start = begin(REPLY, id, out);
        call.kind().writeReply().accept(reply, out);
        end(start, out);
    }

    public static void writeError(int id, TaoException failure, ByteWriter out) {
        int start = begin(ERROR, id, out);
        out.constant(failure.code()).string(failure.getMessage());
        end(start, out);
    }

    public static TaoException readError(ByteReader body) {
        return new TaoException(body.constant(ERROR_CODES), body.string());
    }

    public static void writeEntry(LogEntry entry, ByteWriter out) {
        int start = begin(ENTRY, NO_CALL, out);
        entry.write(out);
        end(start, out);
    }
}
