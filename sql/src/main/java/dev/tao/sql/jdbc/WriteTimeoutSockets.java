package dev.tao.sql.jdbc;

import com.mysql.cj.conf.PropertySet;
import com.mysql.cj.protocol.StandardSocketFactory;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives Connector/J sockets whose timeout covers writing too. Java's covers only reading, so a statement longer than the
 * socket's buffers would wait for as long as a frozen or vanished server did not take it. Public because the driver
 * loads it by name.
 */
public final class WriteTimeoutSockets extends StandardSocketFactory {
    private static final Logger LOG = LoggerFactory.getLogger(WriteTimeoutSockets.class);
    /** Each piece gets the whole timeout, so a slow link is not taken for a dead one. */
    private static final int PIECE_BYTES = 64 << 10;

    private static final int SWEEP_MILLIS = 250;
    /** The deadlines of the writes under way. A timer for each would wake a thread for every statement. */
    private static final Map<TimedSocket, Long> DEADLINES = new ConcurrentHashMap<>();

    static {
        var unused = Executors.newSingleThreadScheduledExecutor(task -> {
                    var thread = new Thread(task, "tao-write-timeouts");
                    thread.setDaemon(true);
                    return thread;
                })
                .scheduleWithFixedDelay(WriteTimeoutSockets::sweep, SWEEP_MILLIS, SWEEP_MILLIS, TimeUnit.MILLISECONDS);
    }

    public WriteTimeoutSockets() {}

    @Override
    protected Socket createSocket(PropertySet settings) {
        return new TimedSocket();
    }

    private static void sweep() {
        long now = System.nanoTime();
        DEADLINES.forEach((socket, deadline) -> {
            if (now - deadline > 0) {
                socket.expire();
            }
        });
    }

    /** TLS is layered over this socket, so its writes are timed as well. */
    private static final class TimedSocket extends Socket {
        private volatile boolean expired;

        @Override
        public OutputStream getOutputStream() throws IOException {
            return new FilterOutputStream(super.getOutputStream()) {
                @Override
                public void write(byte[] bytes, int offset, int length) throws IOException {
                    for (int sent = 0; sent < length; sent += PIECE_BYTES) {
                        writeInTime(out, bytes, offset + sent, Math.min(PIECE_BYTES, length - sent));
                    }
                }
            };
        }

        private void writeInTime(OutputStream out, byte[] bytes, int offset, int length) throws IOException {
            int timeoutMillis = getSoTimeout();
            if (timeoutMillis > 0) {
                DEADLINES.put(this, System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(timeoutMillis));
            }
            try {
                out.write(bytes, offset, length);
            } catch (IOException e) {
                throw expired ? new SocketTimeoutException("Write timed out") : e;
            } finally {
                DEADLINES.remove(this);
            }
        }

        private void expire() {
            expired = true;
            try {
                close();
            } catch (IOException e) {
                LOG.debug("Closing a stalled socket failed", e);
            }
        }
    }
}
