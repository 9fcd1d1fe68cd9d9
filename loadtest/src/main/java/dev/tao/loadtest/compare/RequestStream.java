package dev.tao.loadtest.compare;

import dev.tao.loadtest.compare.check.Oracle;
import dev.tao.loadtest.compare.stores.StoreDriver;
import dev.tao.loadtest.workload.Request;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.loadtest.workload.Workload;
import java.time.Duration;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One store's endless stream of requests, and the oracle that checks its replies. Equal streams give equal requests. */
final class RequestStream {
    private final Supplier<Request> requests;
    private final Oracle oracle;
    private long sent;

    private RequestStream(Supplier<Request> requests, Oracle oracle) {
        this.requests = requests;
        this.oracle = oracle;
    }

    static RequestStream of(Workload workload, SyntheticGraph graph, Oracle.OnStale onStale) {
        // Workloads share a cluster, and the seed picks the ids of the objects that each adds.
        long seed = ScenarioContext.SEED + workload.label().hashCode();
        return new RequestStream(
                workload.requests(graph, seed, SyntheticGraph.END_MILLIS + 1), new Oracle(graph, onStale));
    }

    Oracle oracle() {
        return oracle;
    }

    /** How many requests {@link #run} has sent. */
    long sent() {
        return sent;
    }

    /** Takes requests from the stream as they are consumed. */
    Stream<Request> next() {
        return Stream.generate(requests);
    }

    long run(StoreDriver store, Duration duration) throws InterruptedException {
        return run(store, next(), duration);
    }

    long run(StoreDriver store, Stream<Request> these, Duration duration) throws InterruptedException {
        long answered = store.run(these.iterator(), oracle, duration);
        sent += answered;
        return answered;
    }

    /** Sends as many requests as another stream is ahead by. */
    long catchUp(StoreDriver store, Stream<Request> these, RequestStream ahead) throws InterruptedException {
        return run(store, these.limit(ahead.sent - sent), StoreDriver.UNTIL_DONE);
    }

    /** Reads back some of what was written. The last write must be a second old. */
    void readBack(StoreDriver store, int rows) throws InterruptedException {
        store.run(oracle.readsOfWrites(rows).iterator(), oracle, StoreDriver.UNTIL_DONE);
    }
}
