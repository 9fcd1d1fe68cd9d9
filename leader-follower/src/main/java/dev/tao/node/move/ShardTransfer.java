package dev.tao.node.move;

import dev.tao.node.counters.RoleCounters;
import dev.tao.node.placement.ShardLocation;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.async.AsyncTask;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.wire.Stat;
import dev.tao.schema.bytes.Blob;
import dev.tao.sql.MoveState;
import dev.tao.sql.ShardCopier;
import dev.tao.sql.ShardRow;
import dev.tao.sql.Store;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a move from wherever it stands until the destination serves: it copies, compares until a whole pass finds no
 * difference, seals the source, brings over the last log entries and the outbox, and activates the destination. All of
 * its state is in the two shard rows, so it may stop anywhere.
 *
 * <p>Writes continue until the seal. Say that one commits just after the last verifying pass. The seal takes the same
 * row lock as a commit, so that write is either in the log that is read after the seal, or fenced and retried on the
 * destination.
 */
record ShardTransfer(Loop loop, Timings timings, CopyEditor editor, MoveAssignment assignment, RoleCounters counters) {
    private static final Logger LOG = LoggerFactory.getLogger(ShardTransfer.class);

    /** One attempt to finish a move. */
    private record Run(Store from, Store to, Callback<ShardRow> done) {}

    /**
     * A leaving source names its request ids in the log, so an empty copy can start from the source's position. A copy
     * that was retained from an earlier move starts from its own and stays whole, since the source may yet lose that
     * move. The passes then bring what the log does not: earlier request ids, purges of tombstones and the outbox.
     */
    AsyncTask<ShardRow> begin(ShardLocation.Copy source, ShardLocation.Copy destination) {
        boolean retained = destination.moveState().state() == MoveState.State.SEALED;
        MoveState arriving = (retained ? MoveTransition.REUSE_KEPT_COPY : MoveTransition.BEGIN_COPY)
                .apply(
                        destination.moveState(),
                        source.moveState().generation() + 1,
                        source.moveState().move());
        ShardRow start = retained ? destination.row() : source.row();
        return done -> loop.when(
                destination.store().copier().change(destination.row(), row -> start.copyAt(start.position(), arriving)),
                done.after(copy -> readChunk(new Run(source.store(), destination.store(), done), copy)));
    }

    AsyncTask<ShardRow> resume(ShardLocation.Copy source, ShardLocation.Copy destination) {
        return done -> readChunk(new Run(source.store(), destination.store(), done), destination.row());
    }

    private void readChunk(Run run, ShardRow copy) {
        if (!assignment.isMine(copy.shard())) {
            run.done().succeed(copy);
            return;
        }
        long beganNanos = loop.nanoTime();
        MoveState state = copy.moveState();
        ShardCopier.Part part =
                state.state() == MoveState.State.VERIFIED ? ShardCopier.Part.OUTBOX : ShardCopier.Part.ROWS;
        loop.when(
                run.from()
                        .copier()
                        .readChunk(
                                copy.shard(),
                                copy.position().stamp(),
                                part,
                                state.progress().cursor()),
                run.done().after(chunk -> writeChunk(run, copy, chunk, beganNanos)));
    }

    private void writeChunk(Run run, ShardRow copy, ShardCopier.Chunk chunk, long beganNanos) {
        MoveState source = chunk.source().moveState();
        MoveState state = copy.moveState();
        if (!source.isDeparting() || !source.isOfSameMoveAs(state)) {
            run.done().succeed(copy);
        } else if (!chunk.log().continues(copy.position())) {
            LOG.info(
                    "shard {}: its log no longer goes on from the copy in {}, which starts over",
                    copy.shard(),
                    run.to().name());
            editor.change(
                    new ShardLocation.Copy(run.to(), copy),
                    MoveTransition.DISCARD.apply(state, source.generation()),
                    run.done());
        } else {
            loop.when(
                    run.to().copier().writeChunk(copy, chunk, differences -> stateAfter(state, chunk, differences)),
                    run.done().after(written -> onWritten(run, state.state(), written, chunk, beganNanos)));
        }
    }

    private static MoveState stateAfter(MoveState copy, ShardCopier.Chunk chunk, int differences) {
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
        return (equal ? MoveTransition.PASS_VERIFICATION : MoveTransition.BEGIN_VERIFYING).apply(copy);
    }

    private void onWritten(Run run, MoveState.State before, ShardRow copy, ShardCopier.Chunk chunk, long beganNanos) {
        if (before == MoveState.State.VERIFIED && chunk.next() == null) {
            if (isSealed(chunk)) {
                activate(run, copy);
            } else {
                seal(run, chunk.source(), copy);
            }
        } else if (isSealed(chunk) || !copy.position().equals(chunk.log().head())) {
            // There is no rest while writes wait for the move, or while they outrun it.
            readChunk(run, copy);
        } else {
            MoveState source = chunk.source().moveState();
            long dueNanos = beganNanos + nanosAtRate(chunk, source.move().rowsPerSecond());
            editor.rest(beganNanos, () -> readChunkAt(dueNanos, source, run, copy));
        }
    }

    /** The log's changes do not count toward the rate, or the move of a busy shard would never end. */
    private static long nanosAtRate(ShardCopier.Chunk chunk, long rowsPerSecond) {
        return rowsPerSecond == 0 ? 0 : TimeUnit.SECONDS.toNanos(chunk.pageRows()) / rowsPerSecond;
    }

    /** The wait can be long, so it ends early if the move is cancelled or given another rate. */
    private void readChunkAt(long dueNanos, MoveState source, Run run, ShardRow copy) {
        long leftMs = TimeUnit.NANOSECONDS.toMillis(dueNanos - loop.nanoTime());
        if (leftMs <= 0) {
            readChunk(run, copy);
            return;
        }
        loop.schedule(
                Math.min(leftMs, timings.ms(Timing.MOVE_ORDER_POLL)),
                () -> readChunkAt(
                        editor.isHolder(copy.shard(), source) ? dueNanos : loop.nanoTime(), source, run, copy));
    }

    /** The pause will be short: the destination has just answered, and what is left to bring fits in one step. */
    private void seal(Run run, ShardRow source, ShardRow copy) {
        editor.change(
                new ShardLocation.Copy(run.from(), source),
                MoveTransition.SEAL.apply(source.moveState()),
                run.done().after(row -> readChunk(run, copy)));
    }

    private void activate(Run run, ShardRow copy) {
        editor.activate(new ShardLocation.Copy(run.to(), copy), run.done().after(serving -> {
            LOG.info(
                    "shard {}: moved from {} to {}",
                    copy.shard(),
                    run.from().name(),
                    run.to().name());
            counters.increment(Stat.MOVES);
            run.done().succeed(serving);
        }));
    }

    private static boolean isSealed(ShardCopier.Chunk chunk) {
        return chunk.source().moveState().state() == MoveState.State.SEALED;
    }
}
