package dev.tao.node.move;

import dev.tao.node.placement.ShardLocation;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.wire.Stat;
import dev.tao.schema.bytes.Blob;
import dev.tao.sql.MoveState;
import dev.tao.sql.ShardCopier;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes one shard from wherever its move has got to until the destination serves it: copy, compare until a whole pass finds
 * no difference, seal the source, bring the last entries and the outbox, and activate. Writes pause only from the seal on.
 * All that it knows is in the two shard rows, so it may stop anywhere.
 */
record ShardTransfer(
        MoveParts parts, ShardLocation.Copy source, Store to, BooleanSupplier goesOn, Callback<ShardRow> end) {
    private static final Logger LOG = LoggerFactory.getLogger(ShardTransfer.class);
    private static final long LOOK_MS = 500;

    /**
     * The source names its request ids in the log from here on, so an empty copy can start from its position. One that
     * was kept from an earlier move starts from its own and stays whole, since the source may yet lose that move. The
     * passes then bring what the log does not: earlier request ids, purges of tombstones and the outbox.
     */
    void begin(ShardRow there) {
        boolean kept = there.moveState().state() == MoveState.State.SEALED;
        var arriving = new MoveState(
                kept ? MoveState.State.VERIFYING : MoveState.State.COPYING,
                source.moveState().generation() + 1,
                source.moveState().move(),
                MoveState.Progress.NONE);
        ShardRow start = kept ? there : source.row();
        parts.loop()
                .when(
                        to.copier().change(there, row -> start.copyAt(start.position(), arriving)),
                        end.after(this::step));
    }

    void step(ShardRow copy) {
        if (!goesOn.getAsBoolean()) {
            end.succeed(copy);
            return;
        }
        long beganNanos = parts.loop().nanoTime();
        ShardCopier.Part part =
                copy.moveState().state() == MoveState.State.VERIFIED ? ShardCopier.Part.OUTBOX : ShardCopier.Part.ROWS;
        parts.loop()
                .when(
                        source.store()
                                .copier()
                                .readChunk(
                                        copy.shard(),
                                        copy.position().stamp(),
                                        part,
                                        copy.moveState().progress().cursor()),
                        end.after(chunk -> store(copy, chunk, beganNanos)));
    }

    private void store(ShardRow copy, ShardCopier.Chunk chunk, long beganNanos) {
        MoveState origin = chunk.source().moveState();
        if (!origin.isDeparting() || !origin.isOfSameMoveAs(copy.moveState())) {
            end.succeed(copy);
        } else if (!chunk.log().continues(copy.position())) {
            LOG.info(
                    "shard {}: its log no longer goes on from the copy in {}, which starts over",
                    copy.shard(),
                    to.name());
            parts.change(new ShardLocation.Copy(to, copy), copy.moveState().clearing(origin.generation()), end);
        } else {
            parts.loop()
                    .when(
                            to.copier()
                                    .writeChunk(
                                            copy, chunk, differences -> advanced(copy.moveState(), chunk, differences)),
                            end.after(stored -> goOn(copy.moveState().state(), stored, chunk, beganNanos)));
        }
    }

    private static MoveState advanced(MoveState copy, ShardCopier.Chunk chunk, int differences) {
        Blob next = chunk.next();
        MoveState.Progress pass = copy.progress();
        if (copy.state() == MoveState.State.VERIFIED) {
            return copy.at(
                    next == null || !isSealed(chunk) ? MoveState.Progress.NONE : new MoveState.Progress(next, 0, 0));
        }
        if (next != null) {
            return copy.at(new MoveState.Progress(next, pass.rows() + chunk.rows(), pass.differences() + differences));
        }
        boolean equal = copy.state() == MoveState.State.VERIFYING && pass.differences() + differences == 0;
        return copy.in(equal ? MoveState.State.VERIFIED : MoveState.State.VERIFYING);
    }

    private void goOn(MoveState.State was, ShardRow copy, ShardCopier.Chunk chunk, long beganNanos) {
        if (was == MoveState.State.VERIFIED && chunk.next() == null) {
            if (isSealed(chunk)) {
                activate(copy);
            } else {
                // The destination has just answered, and what is left to bring fits in one step.
                parts.change(
                        new ShardLocation.Copy(source.store(), chunk.source()),
                        chunk.source().moveState().in(MoveState.State.SEALED),
                        end.after(row -> step(copy)));
            }
        } else if (isSealed(chunk) || !copy.position().equals(chunk.log().head())) {
            // Writes are waiting, or are getting ahead.
            step(copy);
        } else {
            MoveState origin = chunk.source().moveState();
            long rate = origin.move().rowsPerSecond();
            // What the log brought is not held to the rate, or a busy shard would never be done.
            long paged = chunk.rows()
                    - chunk.log().entries().stream()
                            .mapToLong(entry -> entry.changes().size())
                            .sum();
            long dueNanos = beganNanos + (rate == 0 ? 0 : TimeUnit.SECONDS.toNanos(paged) / rate);
            parts.rest(beganNanos, () -> stepAt(dueNanos, origin, copy));
        }
    }

    /** The wait can be long, so it ends early if the move is called off or given another pace. */
    private void stepAt(long dueNanos, MoveState origin, ShardRow copy) {
        long leftMs = TimeUnit.NANOSECONDS.toMillis(dueNanos - parts.loop().nanoTime());
        if (leftMs <= 0) {
            step(copy);
            return;
        }
        parts.loop().schedule(Math.min(leftMs, LOOK_MS), () -> {
            boolean asOrdered = parts.databases()
                    .location(copy.shard())
                    .holder()
                    .filter(holder -> holder.moveState().equals(origin))
                    .isPresent();
            stepAt(asOrdered ? dueNanos : parts.loop().nanoTime(), origin, copy);
        });
    }

    private void activate(ShardRow copy) {
        parts.activate(new ShardLocation.Copy(to, copy), end.after(serving -> {
            LOG.info(
                    "shard {}: moved from {} to {}",
                    copy.shard(),
                    source.store().name(),
                    to.name());
            parts.counters().increment(Stat.MOVES);
            end.succeed(serving);
        }));
    }

    private static boolean isSealed(ShardCopier.Chunk chunk) {
        return chunk.source().moveState().state() == MoveState.State.SEALED;
    }
}
