package dev.tao.node.role;

import dev.tao.node.placement.Databases;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.sql.Store;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * Keeps a process's schema up with the catalog, and changes it there. Polling spreads a change. A node that meets a
 * type, a field or a shard from a newer schema asks at once, so that lagging never shows in an answer.
 */
public final class SchemaManager {
    private static final long POLL_MS = 500;

    private final Store catalog;
    private final ClusterHolder cluster;
    private final Loop loop;
    private final CoalescedRead<Optional<Schema>> other;

    public SchemaManager(Databases databases, Loop loop) {
        this.catalog = databases.catalog();
        this.cluster = databases.cluster();
        this.loop = loop;
        this.other = new CoalescedRead<>(
                loop, () -> catalog.schemaUnlessAt(cluster.schema().version()));
    }

    /** An outage of the catalog is reported by those who survey it. */
    public void poll() {
        loop.schedule(POLL_MS, () -> refresh(Callback.of(schema -> poll(), failure -> poll())));
    }

    public void refresh(Callback<Schema> callback) {
        other.get(callback.after(found -> {
            found.ifPresent(cluster::adopt);
            Schema known = cluster.schema();
            if (found.isPresent() && found.get().version() < known.version()) {
                // The catalog was restored from a backup, while other databases may hold rows of the schema that it
                // lost.
                loop.when(
                        catalog.replaceSchema(found.get().version(), known),
                        callback.after(putBack -> callback.succeed(known)));
            } else {
                callback.succeed(known);
            }
        }));
    }

    /** Runs a step, and again with the catalog's schema if it throws for not knowing a type or a field. */
    public void withKnownTypes(Runnable step, Consumer<TaoException> onRefusal) {
        attempt(step, refusal -> {
            if (refusal.code() == ErrorCode.UNKNOWN_TYPE) {
                refresh(Callback.of(
                        schema -> attempt(step, onRefusal),
                        outage -> onRefusal.accept(TaoException.unavailable(outage.getMessage()))));
            } else {
                onRefusal.accept(refusal);
            }
        });
    }

    /** Stores what {@code change} makes of the catalog's schema, unless someone else changes that meanwhile. */
    public void update(UnaryOperator<Schema> change, Callback<Schema> callback) {
        refresh(callback.after(stored -> attempt(
                () -> {
                    Schema next = change.apply(stored);
                    if (next.version() == stored.version()) {
                        callback.succeed(stored);
                        return;
                    }
                    loop.when(catalog.replaceSchema(stored.version(), next), callback.after(replaced -> {
                        if (replaced) {
                            cluster.adopt(next);
                            callback.succeed(next);
                        } else {
                            update(change, callback);
                        }
                    }));
                },
                callback::fail)));
    }

    private static void attempt(Runnable step, Consumer<TaoException> onRefusal) {
        try {
            step.run();
        } catch (TaoException refusal) {
            onRefusal.accept(refusal);
        }
    }
}
