package dev.tao.node.role;

import dev.tao.node.placement.Databases;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.async.Periodic;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.sql.Store;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * Keeps a process's schema current with the catalog, and changes it there. Polling spreads a change. A node that meets
 * a type or a field from a newer schema reads the catalog at once, so its lag never shows in an answer.
 */
public final class SchemaManager {

    private final Store catalog;
    private final ClusterHolder cluster;
    private final Loop loop;
    private final CoalescedRead<Optional<Schema>> storedIfDifferent;

    public SchemaManager(Databases databases, Loop loop) {
        this.catalog = databases.catalog();
        this.cluster = databases.cluster();
        this.loop = loop;
        this.storedIfDifferent = new CoalescedRead<>(
                loop, done -> loop.when(catalog.schemaUnlessAt(cluster.schema().version()), done));
    }

    /** Failures are ignored, since the roles report an outage of the catalog. */
    public void startPolling(long periodMs) {
        new Periodic(loop, round -> refresh(round.thenRepeatAfter(periodMs))).startAfter(periodMs);
    }

    public void refresh(Callback<Schema> callback) {
        storedIfDifferent.get(callback.after(found -> {
            found.ifPresent(cluster::adopt);
            Schema known = cluster.schema();
            if (found.isPresent() && found.get().version() < known.version()) {
                // The catalog was restored from a backup, while other databases may hold rows of the schema that it
                // lost.
                loop.when(catalog.replaceSchema(found.get().version(), known), callback.mapping(restored -> known));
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

    /** Applies {@code change} to the catalog's schema by compare-and-set, and starts again if another change wins. */
    public void update(UnaryOperator<Schema> change, Callback<Schema> callback) {
        refresh(callback.after(stored -> attempt(() -> replace(stored, change, callback), callback::fail)));
    }

    private void replace(Schema stored, UnaryOperator<Schema> change, Callback<Schema> callback) {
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
    }

    private static void attempt(Runnable step, Consumer<TaoException> onRefusal) {
        try {
            step.run();
        } catch (TaoException refusal) {
            onRefusal.accept(refusal);
        }
    }
}
