package dev.tao.cli.binlog;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.Event;
import dev.tao.cli.source.LogHead;

/** How far a binary log has been read. MySQL and MariaDB name that in different ways. */
interface LogCursor {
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
