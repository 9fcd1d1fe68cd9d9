package dev.tao.loadtest.compare.stores;

import dev.tao.client.Assoc;
import dev.tao.client.Page;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.loadtest.compare.check.FlatPages;
import dev.tao.loadtest.compare.check.Oracle;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.Operation;
import dev.tao.loadtest.workload.Request;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.LoadTestTypes;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.HdrHistogram.Recorder;

/** Tao, through the client that applications use. */
public final class TaoStore implements StoreDriver {
    private final List<Tao> clients;
    private final int inFlightEach;
    private final Recorder latencies = new Recorder(LATENCY_DIGITS);

    /** One call, and the check of its reply. */
    public interface Step {
        CompletableFuture<?> start(Tao tao);
    }

    public TaoStore(TaoCluster cluster, int connections, int inFlightEach) {
        clients = Stream.generate(cluster::connect).limit(connections).toList();
        this.inFlightEach = inFlightEach;
    }

    @Override
    public long run(Iterator<Request> requests, Oracle oracle, Duration duration) throws InterruptedException {
        return drive(new WorkSource<>(requests, duration), (tao, request) -> {
            Oracle.Call call = oracle.sending(request);
            return tao.submit(request.toOp()).handle((result, failure) -> {
                latencies.recordValue(call.elapsedNanos());
                if (failure == null) {
                    check(call, result);
                } else if (request.operation() == Operation.ASSOC_CHANGE_TYPE
                        && TaoException.from(failure).code() == ErrorCode.NOT_FOUND) {
                    // A mix may add one edge twice and so come to move it twice. Plain MySQL then matches no row, too.
                    call.acknowledged();
                } else {
                    throw TaoException.from(failure);
                }
                return null;
            });
        });
    }

    @Override
    public Recorder latencies() {
        return latencies;
    }

    /** As {@link #run}, for calls that no workload has. */
    public long repeat(Step step, Duration duration) throws InterruptedException {
        return drive(new WorkSource<>(Stream.generate(() -> step).iterator(), duration), (tao, next) -> {
            long startNanos = System.nanoTime();
            return next.start(tao).thenRun(() -> latencies.recordValue(System.nanoTime() - startNanos));
        });
    }

    /** Makes one call for each number from 0 to below {@code count}. */
    public void forEach(int count, BiFunction<Tao, Integer, CompletableFuture<?>> call) throws InterruptedException {
        drive(new WorkSource<>(IntStream.range(0, count).iterator(), UNTIL_DONE), call);
    }

    @Override
    public void close() {
        clients.forEach(Tao::close);
    }

    private <T> long drive(WorkSource<T> source, BiFunction<Tao, T, CompletableFuture<?>> send)
            throws InterruptedException {
        var done = new CountDownLatch(clients.size() * inFlightEach);
        for (Tao tao : clients) {
            for (int i = 0; i < inFlightEach; i++) {
                sendNext(source, item -> send.apply(tao, item), done);
            }
        }
        done.await();
        return source.result();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The source keeps the failure.
    private static <T> void sendNext(
            WorkSource<T> source, Function<T, CompletableFuture<?>> send, CountDownLatch done) {
        try {
            for (T item = source.next(); item != null; item = source.next()) {
                CompletableFuture<?> reply = send.apply(item);
                if (!reply.isDone()) {
                    reply.whenComplete((value, thrown) -> {
                        if (thrown != null) {
                            source.fail(thrown);
                        }
                        sendNext(source, send, done);
                    });
                    return;
                }
                reply.join();
            }
        } catch (RuntimeException e) {
            source.fail(e);
        }
        done.countDown();
    }

    @SuppressWarnings("unchecked") // Each operation has one type of value.
    private static void check(Oracle.Call call, Result<?> result) {

        Object value = result.value();
        switch (call.request().operation()) {
            case ASSOC_RANGE, ASSOC_TIME_RANGE -> checkEdges(call, ((Page<Assoc>) value).items());
            case ASSOC_GET ->
                checkEdges(call, ((Optional<Assoc>) value).map(List::of).orElse(List.of()));
            case ASSOC_COUNT -> call.checkCount((Long) value);
            case OBJ_GET ->
                call.checkObject(((Optional<TaoObject>) value)
                        .map(found -> payload(found.fields()))
                        .orElse(null));
            default -> call.acknowledged();
        }
    }

    private static void checkEdges(Oracle.Call call, List<Assoc> edges) {
        call.checkEdges(FlatPages.of(edges), i -> payload(edges.get(i).fields()));
    }

    private static byte[] payload(Fields fields) {
        return fields.findBytes(LoadTestTypes.DATA).orElse(Blob.EMPTY.array());
    }
}
