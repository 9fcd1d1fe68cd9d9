package dev.tao.node.placement;

import dev.tao.protocol.async.AsyncTask;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.schema.ErrorCode;
import dev.tao.sql.ShardMovedException;
import dev.tao.sql.Store;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * Runs reads on the database that currently has a shard. A read that meets the cut-over of a move is retried briefly.
 */
public final class ShardLocator {
    private static final long RETRY_MS = 20;
    private static final int RETRIES_MAX = 50;
    private static final long REFRESH_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Databases databases;
    private final Loop loop;
    private final int retries;
    private long refreshDueNanos;

    public ShardLocator(Databases databases, Loop loop) {
        this(databases, loop, true);
    }

    public ShardLocator(Databases databases, Loop loop, boolean waits) {
        this.retries = waits ? RETRIES_MAX : 0;
        this.databases = databases;
        this.loop = loop;
        this.refreshDueNanos = loop.nanoTime();
    }

    public <T> void ask(int shard, Function<Store, CompletableFuture<T>> read, Callback<T> callback) {
        ask(done -> loop.when(read.apply(databases.storeOf(shard)), done), callback);
    }

    /** {@code read} must look its shards up each time. */
    public <T> void ask(AsyncTask<T> read, Callback<T> callback) {
        attempt(read, callback, retries);
    }

    /** A database that is down cannot report that its shards have moved, so this asks the others, at a limited rate. */
    public void onOutage() {
        if (databases.stores().size() > 1 && loop.nanoTime() - refreshDueNanos >= 0) {
            refreshDueNanos = loop.nanoTime() + REFRESH_PAUSE_NANOS;
            databases.refresh();
        }
    }

    private <T> void attempt(AsyncTask<T> read, Callback<T> callback, int retriesLeft) {
        read.run(Callback.of(callback::succeed, failure -> {
            if (ShardMovedException.caused(failure) && retriesLeft > 0) {
                databases.refresh();
                loop.schedule(RETRY_MS, () -> attempt(read, callback, retriesLeft - 1));
                return;
            }
            if (failure.code() == ErrorCode.UNAVAILABLE) {
                onOutage();
            }
            callback.fail(failure);
        }));
    }
}
