package dev.tao.node.net;

import dev.tao.protocol.read.Read;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.write.Write;
import org.jspecify.annotations.Nullable;

/** What a call costs a node that is short of room, and whether it can be shed. */
final class CallWeight {
    /** What a call in flight takes beside its fields and ids. */
    private static final int CALL_BYTES = 640;

    private static final int ID_BYTES = 24;

    private CallWeight() {}

    /** About what a call takes until it is answered. A write's fields are held once more on their way onward. */
    static long bytesOf(Call<?> call) {
        Write write = writeOf(call);
        Read read = call instanceof Call.Query query
                ? query.read()
                : call instanceof Call.Fill fill
                        ? fill.read()
                        : call instanceof Call.Forward forward ? forward.query().read() : null;
        return CALL_BYTES
                + (write == null ? 0 : 2L * write.bytes())
                + (read instanceof Read.Members members
                        ? (long) ID_BYTES * members.id2s().size()
                        : 0);
    }

    /** Clients' reads and writes are shed before the calls that keep the cluster going. */
    static boolean isUrgent(Call<?> call) {
        return call.writes()
                ? writeOf(call) instanceof Write.Deliver
                : !(call instanceof Call.Query || call instanceof Call.Forward);
    }

    private static @Nullable Write writeOf(Call<?> call) {
        return call instanceof Call.Apply apply
                ? apply.change()
                : call instanceof Call.Commit commit ? commit.apply().change() : null;
    }
}
