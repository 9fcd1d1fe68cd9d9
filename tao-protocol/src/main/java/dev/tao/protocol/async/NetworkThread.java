package dev.tao.protocol.async;

/** A daemon thread that delivers replies, and so must never wait for one. {@link Futures} refuses to block it. */
public final class NetworkThread extends Thread {
    public NetworkThread(String name, Runnable task) {
        super(task, name);
        setDaemon(true);
    }

    public static boolean isCurrent() {
        return Thread.currentThread() instanceof NetworkThread;
    }
}
