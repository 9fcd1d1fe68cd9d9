package dev.tao.client.internal.net;

import dev.tao.protocol.Address;
import dev.tao.protocol.async.NetworkThread;
import dev.tao.protocol.net.ByteSocket;
import dev.tao.schema.bytes.ByteWriter;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * A blocking socket with one thread that connects and reads, and one that writes. Only those two ever wait for the peer
 * or for DNS. Nothing here has a timeout: the connection closes a silent socket, which ends their waits.
 */
final class JdkSocket implements ByteSocket {
    private static final int READ_BYTES = 64 << 10;

    private final Socket tcp = new Socket(Proxy.NO_PROXY);
    private final Semaphore writeRequests = new Semaphore(0);
    private final Address address;
    private final ClientLoop loop;
    private final Listener listener;
    private final Consumer<JdkSocket> onClose;
    private final Lock writing = new ReentrantLock();
    private volatile @Nullable Socket connected;
    private volatile boolean closed;

    JdkSocket(Address address, ClientLoop loop, Listener listener, Consumer<JdkSocket> onClose) {
        this.address = address;
        this.loop = loop;
        this.listener = listener;
        this.onClose = onClose;
    }

    /** Starts connecting. The TLS context is asked for on the reading thread, since it may be read from a file. */
    void start(Supplier<Optional<SSLContext>> tls) {
        new NetworkThread("tao-client-read-" + address, () -> connectAndRead(tls)).start();
    }

    /** Waits for the loop's task to end, so that the calls made on a burst of replies share a write. */
    @Override
    public void requestWrite() {
        loop.afterCurrentTask(writeRequests::release);
    }

    /** Saves waking the writing thread, which is a sixth of a lone call's time. */
    @Override
    public void writeSmallOutput() {
        Socket socket = connected;
        if (socket == null || NetworkThread.isCurrent() || !writing.tryLock()) {
            requestWrite();
            return;
        }
        try {
            writeOutput(socket);
        } catch (IOException e) {
            loop.execute(() -> deliver(() -> listener.onClosed(e)));
        } finally {
            writing.unlock();
        }
    }

    /** Closes the TCP socket itself, because closing TLS would write to a peer that may have stalled. */
    @Override
    public void close() {
        closed = true;
        writeRequests.release();
        onClose.accept(this);
        try {
            tcp.close();
        } catch (IOException ignored) {
            // The socket is unusable either way.
        }
    }

    private void connectAndRead(Supplier<Optional<SSLContext>> tls) {
        Socket socket;
        try {
            socket = connect(tls.get());
            connected = socket;
            new NetworkThread("tao-client-write-" + address, () -> write(socket)).start();
        } catch (IOException | RuntimeException e) {
            deliver(() -> listener.onConnectFailed(e));
            return;
        }
        read(socket);
    }

    private Socket connect(Optional<SSLContext> tls) throws IOException {
        tcp.setTcpNoDelay(true);
        tcp.connect(new InetSocketAddress(InetAddress.getByName(address.host()), address.port()));
        if (tls.isEmpty()) {
            return tcp;
        }
        var secure = (SSLSocket) tls.get().getSocketFactory().createSocket(tcp, address.host(), address.port(), true);
        SSLParameters parameters = secure.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        secure.setSSLParameters(parameters);
        secure.startHandshake();
        return secure;
    }

    private void read(Socket socket) {
        var buffer = ByteBuffer.allocate(READ_BYTES);
        Runnable onBytes = () -> passOn(buffer);
        try {
            InputStream in = socket.getInputStream();
            for (int length = in.read(buffer.array()); length >= 0; length = in.read(buffer.array())) {
                buffer.clear().limit(length);
                deliver(onBytes);
            }
            deliver(() -> listener.onClosed(null));
        } catch (IOException e) {
            deliver(() -> listener.onClosed(e));
        }
    }

    /** A listener that throws, as when the heap is full, may have lost bytes, and would misread all that follow. */
    private void passOn(ByteBuffer bytes) {
        try {
            listener.onBytes(bytes);
        } catch (RuntimeException | Error e) {
            listener.onClosed(e);
            throw e;
        }
    }

    private void write(Socket socket) {
        try {
            while (!closed) {
                writing.lock();
                try {
                    writeOutput(socket);
                } finally {
                    writing.unlock();
                }
                writeRequests.acquireUninterruptibly();
            }
        } catch (IOException e) {
            deliver(() -> listener.onClosed(e));
        }
    }

    private void writeOutput(Socket socket) throws IOException {
        ByteWriter output = listener.takeOutput();
        if (output != null) {
            socket.getOutputStream().write(output.array(), 0, output.size());
        }
    }

    private void deliver(Runnable event) {
        if (!closed) {
            loop.runHere(event);
        }
    }
}
