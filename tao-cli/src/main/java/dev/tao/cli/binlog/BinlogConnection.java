package dev.tao.cli.binlog;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.ByteArrayEventData;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventData;
import com.github.shyiko.mysql.binlog.event.EventHeader;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.ByteArrayEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.EventHeaderV4Deserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.FormatDescriptionEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.GtidEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.GtidTaggedEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.MariadbGtidEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.NullEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.QueryEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.RotateEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.XAPrepareEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import com.github.shyiko.mysql.binlog.network.ServerException;
import dev.tao.cli.source.SourceSession;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.sql.jdbc.DatabaseUrl;
import dev.tao.sql.jdbc.ReplicaLogin;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** One replica's connection to a server. A thread of its own reads events, a bounded way ahead, and leaves their rows encoded. */
final class BinlogConnection implements AutoCloseable {
    /** The library logs every connection, under its subclass's name too. A logger that nothing holds would forget its level. */
    private static final List<Logger> LIBRARY_LOGS = List.of(
            Logger.getLogger(BinaryLogClient.class.getPackageName()),
            Logger.getLogger(BinlogConnection.class.getPackageName()));

    private static final int AHEAD_BYTES_MAX = 8 << 20;
    private static final int EVENT_OVERHEAD_BYTES = 200;
    private static final int HEARTBEAT_MS = 100;
    private static final int SILENCE_MS_MAX = 30_000;
    private static final long WRITE_TIMEOUT_SECONDS = TimeUnit.DAYS.toSeconds(1);
    private static final int NO_SUCH_PLACE = 1236;

    /** MySQL's error for a missing privilege, and the one that MariaDB gives here. */
    private static final Set<Integer> DENIED = Set.of(1227, 1045);

    private static final Event END = new Event(null, null);

    private final DatabaseUrl url;
    private final BinaryLogClient client;
    private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
    private final Semaphore room = new Semaphore(AHEAD_BYTES_MAX);
    private final Socket socket = new Socket();
    private final Thread reader = new Thread(this::read, "tao-binlog");
    private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();

    /** {@code aim} says where in the log to start. */
    BinlogConnection(SourceSession session, Consumer<BinaryLogClient> aim) {
        LIBRARY_LOGS.forEach(log -> log.setLevel(Level.OFF));
        this.url = session.url();
        this.client = newClient(session.replicaLogin());
        aim.accept(client);
        reader.setDaemon(true);
        reader.start();
    }

    /** Returns the next event, or null if none comes in time. It fails with {@code cursor_expired} if the log does not have the start. */
    @Nullable
    Event poll(long waitNanos) throws InterruptedException {
        Event event = events.poll(waitNanos, TimeUnit.NANOSECONDS);
        if (END.equals(event)) {
            events.add(END);
            throw describe(Objects.requireNonNullElseGet(
                    failure.get(), () -> new EOFException("the server closed the connection")));
        }
        if (event != null) {
            room.release(weightOf(event));
        }
        return event;
    }

    /** It is known once an event has arrived. */
    long serverId() {
        return client.getMasterServerId();
    }

    @Override
    public void close() {
        reader.interrupt();
        IOUtils.closeQuietly(socket);
    }

    /** Returns a deserializer that skips all but these events. It leaves a table's layout encoded, with its checksum, and a compressed transaction unread. */
    @SuppressWarnings("rawtypes") // The library's constructor takes a map of them.
    static EventDeserializer deserializerOf(Map<EventType, EventDataDeserializer> wanted) {
        return new EventDeserializer(
                new EventHeaderV4Deserializer(),
                new NullEventDataDeserializer(),
                new EnumMap<>(wanted),
                new HashMap<>()) {
            @Override
            public EventData deserializeTableMapEventData(ByteArrayInputStream in, EventHeader header)
                    throws IOException {
                var body = new ByteArrayEventData();
                body.setData(in.read((int) header.getDataLength()));
                return body;
            }

            @Override
            public @Nullable EventData deserializeTransactionPayloadEventData(
                    ByteArrayInputStream in, EventHeader header) throws IOException {
                in.skipNBytes(header.getDataLength());
                return null;
            }
        };
    }

    private BinaryLogClient newClient(ReplicaLogin login) {
        var made = new BinaryLogClient(login.host(), login.port(), login.user(), login.password()) {
            /** The stream keeps its own place, where its reader is. */
            @Override
            protected void updateGtidSet(Event event) {}
        };
        // A server drops the older of two replicas with one id, and people pick low ones.
        made.setServerId(new SecureRandom().nextLong(1L << 30, 1L << 31));
        made.setKeepAlive(false);
        made.setHeartbeatInterval(HEARTBEAT_MS);
        made.setConnectTimeout(SILENCE_MS_MAX);
        made.setNetWriteTimeout(WRITE_TIMEOUT_SECONDS);
        made.setSocketFactory(() -> {
            socket.setSoTimeout(SILENCE_MS_MAX);
            return socket;
        });
        made.setSSLMode(login.isEncrypted() ? SSLMode.REQUIRED : SSLMode.DISABLED);
        if (login.verifies()) {
            made.setSslSocketFactory(plain -> {
                try {
                    return login.verifying(plain);
                } catch (IOException | GeneralSecurityException e) {
                    throw new SocketException(e.toString());
                }
            });
        }
        made.setEventDeserializer(newDeserializer());
        made.registerEventListener(this::offer);
        made.registerLifecycleListener(new BinaryLogClient.AbstractLifecycleListener() {
            @Override
            public void onCommunicationFailure(BinaryLogClient unused, Exception cause) {
                fail(cause);
            }

            /** The library would go on with the next event. */
            @Override
            public void onEventDeserializationFailure(BinaryLogClient unused, Exception cause) {
                fail(cause);
            }
        });
        return made;
    }

    private static EventDeserializer newDeserializer() {
        EventDeserializer deserializer = deserializerOf(Map.of(
                EventType.FORMAT_DESCRIPTION, new FormatDescriptionEventDataDeserializer(),
                EventType.ROTATE, new RotateEventDataDeserializer(),
                EventType.QUERY, new QueryEventDataDeserializer(),
                EventType.GTID, new GtidEventDataDeserializer(),
                EventType.GTID_TAGGED, new GtidTaggedEventDataDeserializer(),
                EventType.MARIADB_GTID, new MariadbGtidEventDataDeserializer(),
                EventType.XA_PREPARE, new XAPrepareEventDataDeserializer()));
        Stream.of(EventType.values())
                .filter(BinlogStream::holdsRows)
                .forEach(type -> deserializer.setEventDataDeserializer(type, new ByteArrayEventDataDeserializer()));
        return deserializer;
    }

    private void read() {
        try {
            client.connect();
        } catch (IOException | RuntimeException e) {
            fail(e);
        } finally {
            events.add(END);
        }
    }

    private void offer(Event event) {
        try {
            room.acquire(weightOf(event));
            if (failure.get() == null) {
                events.add(event);
            }
        } catch (InterruptedException closed) {
            fail(closed);
            Thread.currentThread().interrupt();
        }
    }

    private void fail(Exception cause) {
        failure.compareAndSet(null, cause);
        IOUtils.closeQuietly(socket);
    }

    private TaoException describe(Exception cause) {
        int number = cause instanceof ServerException refusal ? refusal.getErrorCode() : 0;
        return new TaoException(
                number == NO_SUCH_PLACE
                        ? ErrorCode.CURSOR_EXPIRED
                        : DENIED.contains(number) ? ErrorCode.FORBIDDEN : ErrorCode.UNAVAILABLE,
                "cannot read the binary log of " + url + " (" + url.explain(cause) + ")");
    }

    private static int weightOf(Event event) {
        return (int) Math.min(
                AHEAD_BYTES_MAX, EVENT_OVERHEAD_BYTES + event.getHeader().getDataLength());
    }
}
