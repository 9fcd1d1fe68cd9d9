package dev.tao.loadtest.workload;

import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.client.internal.ImportOps;
import dev.tao.schema.Fields;
import dev.tao.schema.LoadTestTypes;
import dev.tao.schema.TaoException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Imports a synthetic graph into a cluster. A load that was cut short can simply be run again. */
public final class GraphLoader {
    private static final int IN_FLIGHT = 4096;

    private final Tao tao;
    private final LongConsumer progress;
    private final Semaphore slots = new Semaphore(IN_FLIGHT);
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private long sent;

    private GraphLoader(Tao tao, LongConsumer progress) {
        this.tao = tao;
        this.progress = progress;
    }

    /**
     * Loads the graph unless it is already there, and returns whether it had to.
     *
     * @param progress called now and then, on the caller's thread, with the number of rows sent
     */
    public static boolean load(Tao tao, SyntheticGraph graph, LongConsumer progress) {
        long finishedMark = graph.id(-1);
        if (tao.objGet(LoadTestTypes.NODE, finishedMark).isPresent()) {
            return false;
        }
        var loader = new GraphLoader(tao, progress);
        graph.objects()
                .forEach(item -> loader.send(
                        ImportOps.importObject(LoadTestTypes.NODE, item.id(), Request.fields(item.payload()))));
        graph.edges()
                .forEach(link -> loader.send(ImportOps.importAssoc(
                        link.id1(), graph.atype(), link.id2(), link.time(), Request.fields(link.payload()))));
        loader.await(IN_FLIGHT);
        tao.objPut(LoadTestTypes.NODE, finishedMark, Fields.NONE);
        return true;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The next wait throws the failure.
    private void send(Op<?> op) {
        await(1);
        tao.submit(op).whenComplete((result, thrown) -> {
            if (thrown != null) {
                failure.compareAndSet(null, thrown);
            }
            slots.release();
        });
        if (++sent % IN_FLIGHT == 0) {
            progress.accept(sent);
        }
    }

    /** Every call has a deadline, so the wait ends. */
    private void await(int freeSlots) {
        slots.acquireUninterruptibly(freeSlots);
        Throwable thrown = failure.get();
        if (thrown != null) {
            TaoException cause = TaoException.from(thrown);
            throw new TaoException(cause.code(), "the graph was not loaded: " + cause.getMessage(), cause);
        }
    }
}
