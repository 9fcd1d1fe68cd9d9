package dev.tao.node.move;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.schema.bytes.Blob;
import dev.tao.sql.Custody;
import dev.tao.sql.Freight;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import dev.tao.sql.Whereabouts;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes one shard from wherever its move has got to until the destination serves it: copy, compare until a whole pass finds
 * no difference, seal the source, bring the last entries and the outbox, and activate. Writes pause only from the seal on.
 * All that it knows is in the two shard rows, so it may stop anywhere.
 */
record Transfer(MoveParts parts, Whereabouts.Copy source, Store to, BooleanSupplier goesOn, Callback<ShardRow> end) {
    private static final Logger LOG = LoggerFactory.getLogger(Transfer.class);
    private static final long LOOK_MS = 500;

    /**
     * The source names its request ids in the log from here on, so an empty copy can start from its position. One that
     * was kept from an earlier move starts from its own and stays whole, since the source may yet lose that move. The
     * passes then bring what the log does not: earlier request ids, purges of tombstones and the outbox.
     */
    void begin(ShardRow there) {
        boolean kept = there.custody().state() == Custody.State.SEALED;
        var arriving = new Custody(
                kept ? Custody.State.VERIFYING : Custody.State.COPYING,
                source.custody().generation() + 1,
                source.custody().move(),
                Custody.Progress.NONE);
        ShardRow start = kept ? there : source.row();
        parts.loop()
                .when(
                        to.freight().change(there, row -> start.copyAt(start.position(), arriving)),
                        end.after(this::step));
    }

    void step(ShardRow copy) {
        if (!goesOn.getAsBoolean()) {
            end.succeed(copy);
            return;
        }
        long beganNanos = parts.loop().nanoTime();
        Freight.Part part = copy.custody().state() == Custody.State.VERIFIED ? Freight.Part.OUTBOX : Freight.Part.ROWS;
        parts.loop()
                .when(
                        source.store()
                                .freight()
                                .pack(
                                        copy.shard(),
                                        copy.position().stamp(),
                                        part,
                                        copy.custody().progress().cursor()),
                        end.after(load -> store(copy, load, beganNanos)));
    }

    private void store(ShardRow copy, Freight.Load load, long beganNanos) {
        Custody origin = load.source().custody();
        if (!origin.isDeparting() || !origin.isOfSameMoveAs(copy.custody())) {
            end.succeed(copy);
        } else if (!load.log().continues(copy.position())) {
            LOG.info(
                    "shard {}: its log no longer goes on from the copy in {}, which starts over",
                    copy.shard(),
                    to.name());
            parts.change(new Whereabouts.Copy(to, copy), copy.custody().clearing(origin.generation()), end);
        } else {
            parts.loop()
                    .when(
                            to.freight().unpack(copy, load, differences -> advanced(copy.custody(), load, differences)),
                            end.after(stored -> goOn(copy.custody().state(), stored, load, beganNanos)));
        }
    }

    private static Custody advanced(Custody copy, Freight.Load load, int differences) {
        Blob next = load.next();
        Custody.Progress pass = copy.progress();
        if (copy.state() == Custody.State.VERIFIED) {
            return copy.at(next == null || !isSealed(load) ? Custody.Progress.NONE : new Custody.Progress(next, 0, 0));
        }
        if (next != null) {
            return copy.at(new Custody.Progress(next, pass.rows() + load.rows(), pass.differences() + differences));
        }
        boolean equal = copy.state() == Custody.State.VERIFYING && pass.differences() + differences == 0;
        return copy.in(equal ? Custody.State.VERIFIED : Custody.State.VERIFYING);
    }

    private void goOn(Custody.State was, ShardRow copy, Freight.Load load, long beganNanos) {
        if (was == Custody.State.VERIFIED && load.next() == null) {
            if (isSealed(load)) {
                activate(copy);
            } else {
                // The destination has just answered, and what is left to bring fits in one step.
                parts.change(
                        new Whereabouts.Copy(source.store(), load.source()),
                        load.source().custody().in(Custody.State.SEALED),
                        end.after(row -> step(copy)));
            }
        } else if (isSealed(load) || !copy.position().equals(load.log().head())) {
            // Writes are waiting, or are getting ahead.
            step(copy);
        } else {
            Custody origin = load.source().custody();
            long rate = origin.move().rowsPerSecond();
            // What the log brought is not held to the rate, or a busy shard would never be done.
            long paged = load.rows()
                    - load.log().entries().stream()
                            .mapToLong(entry -> entry.changes().size())
                            .sum();
            long dueNanos = beganNanos + (rate == 0 ? 0 : TimeUnit.SECONDS.toNanos(paged) / rate);
            parts.rest(beganNanos, () -> stepAt(dueNanos, origin, copy));
        }
    }

    /** The wait can be long, so it ends early if the move is called off or given another pace. */
    private void stepAt(long dueNanos, Custody origin, ShardRow copy) {
        long leftMs = TimeUnit.NANOSECONDS.toMillis(dueNanos - parts.loop().nanoTime());
        if (leftMs <= 0) {
            step(copy);
            return;
        }
        parts.loop().schedule(Math.min(leftMs, LOOK_MS), () -> {
            boolean asOrdered = parts.databases()
                    .whereabouts(copy.shard())
                    .holder()
                    .filter(holder -> holder.custody().equals(origin))
                    .isPresent();
            stepAt(asOrdered ? dueNanos : parts.loop().nanoTime(), origin, copy);
        });
    }

    private void activate(ShardRow copy) {
        parts.activate(new Whereabouts.Copy(to, copy), end.after(serving -> {
            LOG.info(
                    "shard {}: moved from {} to {}",
                    copy.shard(),
                    source.store().name(),
                    to.name());
            parts.counters().increment(NodeStats.MOVES);
            end.succeed(serving);
        }));
    }

    private static boolean isSealed(Freight.Load load) {
        return load.source().custody().state() == Custody.State.SEALED;
    }
}
