package dev.tao.loadtest.servers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Forwards a loopback port to a server, and fails the way networks do. Each connection takes two threads. */
public final class TcpProxy implements AutoCloseable {
    private static final int BACKLOG = 128;
    private static final int BUFFER_BYTES = 32 << 10;

    /** Which way bytes travel. */
    public enum Direction {
        TO_SERVER,
        TO_CLIENT
    }

    private record Pair(Socket client, Socket server) {}

    private final ServerSocket listener;
    private final Set<Pair> open = ConcurrentHashMap.newKeySet();
    private final Set<Direction> stalledWays = EnumSet.noneOf(Direction.class);
    private final Set<Pair> stalledPairs = new HashSet<>();
    private volatile InetSocketAddress target;
    private volatile boolean refusing;
    private volatile long delayMs;

    public TcpProxy(InetSocketAddress target) {
        this.target = target;
        try {
            listener =
                    new ServerSocket(0, BACKLOG, ProcessEnvironment.address(0).getAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        spawn(this::acceptAll);
    }

    /** A proxy to a port on this machine. */
    public static TcpProxy to(int port) {
        return new TcpProxy(ProcessEnvironment.address(port));
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Sends new connections to another port on this machine, and leaves the open ones as they are. */
    public void redirect(int port) {
        target = ProcessEnvironment.address(port);
    }

    /** Closes every open connection, and what was held back is lost. New ones are still accepted. */
    public void cut() {
        open.forEach(this::drop);
    }

    /** Closes every open connection, and each new one until {@link #resume}. */
    public void refuse() {
        refusing = true;
        cut();
    }

    /** Goes silent: new connections are accepted, but neither bytes nor closes pass until {@link #resume}. */
    public synchronized void stall() {
        stalledWays.addAll(EnumSet.allOf(Direction.class));
    }

    /** Goes silent in one direction only. */
    public synchronized void stallOneWay(Direction way) {
        stalledWays.add(way);
    }

    /** Silences half of the open connections, rounded up. The others work, and so do new ones. */
    public synchronized void stallHalf() {
        open.stream().limit((open.size() + 1) / 2).forEach(stalledPairs::add);
    }

    /** Makes bytes take so long in each direction, as distance does. */
    public void delay(long delayMs) {
        this.delayMs = delayMs;
    }

    /** Ends every fault, and delivers what was held back. */
    public synchronized void resume() {
        refusing = false;
        delayMs = 0;
        stalledWays.clear();
        stalledPairs.clear();
        notifyAll();
    }

    @Override
    public void close() {
        try {
            listener.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        cut();
        resume();
    }

    private void acceptAll() {
        try {
            while (true) {
                var pair = new Pair(listener.accept(), new Socket());
                open.add(pair);
                if (refusing) {
                    drop(pair);
                } else {
                    spawn(() -> serve(pair));
                }
            }
        } catch (IOException closed) {
            cut();
        }
    }

    private void serve(Pair pair) {
        try {
            pair.server().connect(target);
        } catch (IOException refused) {
            drop(pair);
            return;
        }
        spawn(() -> pump(pair, Direction.TO_CLIENT));
        pump(pair, Direction.TO_SERVER);
    }

    private void pump(Pair pair, Direction way) {
        Socket from = way == Direction.TO_SERVER ? pair.client() : pair.server();
        Socket to = way == Direction.TO_SERVER ? pair.server() : pair.client();
        byte[] buffer = new byte[BUFFER_BYTES];
        var line = new DelayLine();
        try {
            to.setTcpNoDelay(true);
            var in = from.getInputStream();
            for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
                byte[] bytes = Arrays.copyOf(buffer, length);
                line.send(delayMs, () -> pass(pair, way, to, bytes));
            }
        } catch (IOException broken) {
            // Passed on below, like a close.
        }
        line.send(delayMs, () -> {
            awaitFlow(pair, way);
            drop(pair);
        });
        line.close();
    }

    private void pass(Pair pair, Direction way, Socket to, byte[] bytes) {
        awaitFlow(pair, way);
        try {
            to.getOutputStream().write(bytes);
        } catch (IOException broken) {
            drop(pair);
        }
    }

    private void awaitFlow(Pair pair, Direction way) {
        try {

            synchronized (this) {
                while (stalledWays.contains(way) || stalledPairs.contains(pair)) {
                    wait();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void drop(Pair pair) {
        open.remove(pair);
        try {
            pair.client().close();
            pair.server().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void spawn(Runnable task) {
        var thread = new Thread(task, "tcp-proxy");
        thread.setDaemon(true);
        thread.start();
    }
}
