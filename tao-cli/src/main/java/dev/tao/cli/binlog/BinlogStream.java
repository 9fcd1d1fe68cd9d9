package dev.tao.cli.binlog;

import com.github.shyiko.mysql.binlog.event.ByteArrayEventData;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.FormatDescriptionEventData;
import com.github.shyiko.mysql.binlog.event.MariadbGtidEventData;
import com.github.shyiko.mysql.binlog.event.QueryEventData;
import com.github.shyiko.mysql.binlog.event.RotateEventData;
import com.github.shyiko.mysql.binlog.event.XAPrepareEventData;
import dev.tao.cli.source.LogHead;
import dev.tao.cli.source.SourceServer;
import dev.tao.cli.source.SourceSession;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A server's binary log from some place on. It passes each event to a listener on the caller's thread, and keeps the place. */
public final class BinlogStream implements AutoCloseable {
    private static final Duration FIRST_EVENT_WITHIN = Duration.ofSeconds(60);

    /** The flag of a MariaDB transaction that ends with XA PREPARE. */
    private static final int PREPARED_XA = 64;

    /** As the server itself writes it. */
    private static final Pattern XA_OUTCOME =
            Pattern.compile("XA (COMMIT|ROLLBACK) X'(\\p{XDigit}*)',X'(\\p{XDigit}*)'.*");

    private final SourceServer server;
    private final BinlogConnection connection;
    private final LogCursor cursor;
    private final RowDecoder rows = new RowDecoder();
    private String file = "";
    private int checksumBytes;

    /** Whether only a commit or a rollback ends the present transaction. Otherwise its one statement does. */
    private boolean hasBegun;

    private BinlogStream(SourceServer server, LogCursor cursor) {
        this.server = server;
        this.cursor = cursor;
        this.connection = new BinlogConnection(server.session(), cursor::aim);
    }

    /** Returns the place of a head, as {@link #place} does. */
    public static String placeOf(LogHead head, SourceServer server) {
        String gtids = server.gtidsAt(head);
        return server.isMariaDb() ? MariadbCursor.savedAt(head, gtids) : gtids;
    }

    /** Starts at a place, or fails with {@code cursor_expired} if this server's log does not go on from there. */
    public static BinlogStream open(SourceServer server, String place) throws InterruptedException {
        LogCursor cursor = LogCursor.at(server.isMariaDb(), place);
        if (!cursor.isWithin(server.head())) {
            throw new TaoException(ErrorCode.CURSOR_EXPIRED, "the source lacks transactions that the mirror has read");
        }
        var stream = new BinlogStream(server, cursor);
        try {
            stream.awaitStart();
            return stream;
        } catch (InterruptedException | RuntimeException e) {
            stream.close();
            throw e;
        }
    }

    /** Whether the account may read the log. A server checks that first, even if it keeps no log. */
    public static boolean isGranted(SourceSession session) throws InterruptedException {
        try (var probe = new BinlogConnection(session, client -> client.setBinlogFilename(""))) {
            probe.poll(FIRST_EVENT_WITHIN.toNanos());
            return true;
        } catch (TaoException e) {
            if (e.code() == ErrorCode.UNAVAILABLE) {
                throw e;
            }
            return e.code() != ErrorCode.FORBIDDEN;
        }
    }

    /** Handles the next event. Returns false if none came in time, or only a sign that the server is alive. */
    public boolean next(long waitNanos, LogListener listener) throws InterruptedException {
        Event event = connection.poll(waitNanos);
        if (event == null) {
            return false;
        }
        EventType type = event.getHeader().getEventType();
        try {
            handle(type, event, listener);
        } catch (IOException e) {
            listener.onUnreadable(null);
        }
        track(event);
        return type != EventType.HEARTBEAT && type != EventType.HEARTBEAT_V2;
    }

    /** Whether every transaction before a head has been handled. */
    public boolean hasReached(LogHead head) {
        return cursor.hasReached(head);
    }

    /** Whether all that has been handled, and the event in hand, is before a head. */
    public boolean isWithin(LogHead head) {
        return cursor.isWithin(head);
    }

    /** Returns the place after the last whole transaction that was handled. */
    public String place() {
        return cursor.saved();
    }

    @Override
    public void close() {
        connection.close();
    }

    static boolean holdsRows(EventType type) {
        return EventType.isRowMutation(type) || type == EventType.PARTIAL_UPDATE_ROWS_EVENT;
    }

    /** The first event only names the file. */
    private void awaitStart() throws InterruptedException {
        Event first = connection.poll(FIRST_EVENT_WITHIN.toNanos());
        if (first == null || connection.serverId() != server.serverId()) {
            throw TaoException.unavailable("the binary log of "
                    + server.session().url() + " does not come from the server that answers queries");
        }
        track(first);
    }

    private void track(Event event) {
        long offset = event.<EventHeaderV4>getHeader().getNextPosition();
        if (event.getData() instanceof RotateEventData rotation) {
            file = rotation.getBinlogFilename();
            offset = rotation.getBinlogPosition();
        }
        cursor.onOffset(file, offset);
    }

    private void handle(EventType type, Event event, LogListener listener) throws IOException {
        switch (type) {
            case FORMAT_DESCRIPTION ->
                checksumBytes = event.<FormatDescriptionEventData>getData()
                        .getChecksumType()
                        .getLength();
            case GTID, GTID_TAGGED, MARIADB_GTID -> begin(event, listener);
            case ANONYMOUS_GTID ->
                throw new TaoException(ErrorCode.CURSOR_EXPIRED, "the source has logged a transaction with no GTID");
            case QUERY -> onQuery(event.getData(), listener);
            case XID -> cursor.end();
            case XA_PREPARE -> onPrepared(event.getData(), listener);
            case TABLE_MAP -> {
                byte[] body = event.<ByteArrayEventData>getData().getData();
                rows.onTableMap(Arrays.copyOf(body, body.length - checksumBytes), listener);
            }
            case TRANSACTION_PAYLOAD -> {
                listener.onUnreadable(null);
                cursor.end();
            }
            // LOAD DATA as a statement, a gap that the server admits to, and MariaDB's compressed events.
            case EXECUTE_LOAD_QUERY, INCIDENT, UNKNOWN -> {
                listener.onUnreadable(null);
                endUnlessBegun();
            }
            default -> {
                if (holdsRows(type)) {
                    rows.onRows(type, event.<ByteArrayEventData>getData().getData(), listener);
                }
            }
        }
    }

    private void begin(Event event, LogListener listener) {
        cursor.begin(event);
        rows.forgetTables();
        hasBegun = false;
        if (event.getData() instanceof MariadbGtidEventData gtid) {
            hasBegun = (gtid.getFlags() & MariadbGtidEventData.FL_STANDALONE) == 0;
            if ((gtid.getFlags() & PREPARED_XA) != 0) {
                listener.onXaStart();
            }
        }
    }

    private void onQuery(QueryEventData query, LogListener listener) {
        String sql = query.getSql();
        Matcher outcome = XA_OUTCOME.matcher(sql);
        if (sql.equals("BEGIN")) {
            hasBegun = true;
        } else if (sql.startsWith("XA START ")) {
            hasBegun = true;
            listener.onXaStart();
        } else if (sql.equals("COMMIT") || sql.equals("ROLLBACK")) {
            cursor.end();
        } else if (outcome.matches()) {
            listener.onXaEnded(
                    (outcome.group(2) + outcome.group(3)).toLowerCase(Locale.ROOT),
                    outcome.group(1).equals("COMMIT"));
            cursor.end();
        } else {
            listener.onStatement(query.getDatabase(), sql);
            endUnlessBegun();
        }
    }

    private void onPrepared(XAPrepareEventData prepared, LogListener listener) {
        String xid = HexFormat.of().formatHex(prepared.getData());
        listener.onXaPrepared(xid);
        if (prepared.isOnePhase()) {
            listener.onXaEnded(xid, true);
        }
        cursor.end();
    }

    private void endUnlessBegun() {
        if (!hasBegun) {
            cursor.end();
        }
    }
}
