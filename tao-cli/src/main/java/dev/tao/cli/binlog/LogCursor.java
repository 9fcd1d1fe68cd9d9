package dev.tao.cli.binlog;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.Event;
import dev.tao.cli.source.LogHead;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;

/** How far a binary log has been read. MySQL and MariaDB name that in different ways. */
interface LogCursor {
    /** Starts at a {@linkplain #saved saved} place, or fails with {@code cursor_expired} if it is none of this kind of server. */
    static LogCursor at(boolean isMariaDb, String place) {
        if (isMariaDb != MariadbCursor.understands(place)) {
            throw new TaoException(ErrorCode.CURSOR_EXPIRED, "the source is another kind of server than before");
        }
        try {
            return isMariaDb ? new MariadbCursor(place) : new MysqlCursor(place);
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new TaoException(
                    ErrorCode.CURSOR_EXPIRED,
                    "the stored place in the log is damaged: " + TaoException.quote(place),
                    e);
        }
    }
    /** Makes the client start where this cursor is. */
    void aim(BinaryLogClient client);

    /** Called for each event that says where in the log's files it ends. */
    default void onOffset(String file, long offset) {}

    /** A transaction begins with this event, which holds its GTID. */
    void begin(Event event);

    /** The transaction has ended, if one had begun. */
    void end();

    /** Whether every transaction before a head has been read to its end. */
    boolean hasReached(LogHead head);

    /** Whether every transaction that has begun is before a head. */
    boolean isWithin(LogHead head);

    /** Returns the place after the last whole transaction, which another server with the same history understands too. */
    String saved();
}
