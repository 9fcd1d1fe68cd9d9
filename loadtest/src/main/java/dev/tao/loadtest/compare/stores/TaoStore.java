package dev.tao.loadtest.compare.stores;

import dev.tao.client.Assoc;
import dev.tao.client.Page;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.loadtest.compare.check.FlatPages;
import dev.tao.loadtest.compare.check.Oracle;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.Operation;
import dev.tao.loadtest.workload.Request;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.LoadTestTypes;
import dev.tao.schema.TaoException;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/** Tao, through the client that applications use. */
public final class TaoStore implements StoreDriver, AutoCloseable {
    private final List<Tao> clients;
    private final int inFlightEach;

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
            oracle.sending(request);
            CompletableFuture<Void> checked =
                    tao.submit(request.toOp()).thenAccept(result -> check(request, result.value(), oracle));
            // A mix may add one edge twice and so come to move it twice. Plain MySQL then matches no row, too.
            CompletableFuture<Void> answered = request.operation() != Operation.ASSOC_CHANGE_TYPE
                    ? checked
                    : checked.exceptionallyCompose(
                            failure -> TaoException.from(failure).code() == ErrorCode.NOT_FOUND
                                    ? CompletableFuture.completedFuture(null)
                                    : CompletableFuture.failedFuture(failure));
            return request.operation().writes() ? answered.thenRun(() -> oracle.answered(request)) : answered;
        });
    }

    /** As {@link #run}, for calls that no workload has. */
    public long repeat(Step step, Duration duration) throws InterruptedException {
        return drive(
                new WorkSource<>(Stream.generate(() -> step).iterator(), duration), (tao, next) -> next.start(tao));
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

    @SuppressWarnings("FutureReturnValueIgnored") // The feed keeps the failure.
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
    private static void check(Request request, Object value, Oracle oracle) {
        switch (request.operation()) {
            case ASSOC_RANGE, ASSOC_TIME_RANGE ->
                oracle.checkEdges(request, FlatPages.of(((Page<Assoc>) value).items()));
            case ASSOC_GET ->
                oracle.checkEdges(
                        request,
                        FlatPages.of(((Optional<Assoc>) value).map(List::of).orElse(List.of())));
            case ASSOC_COUNT -> oracle.checkCount(request, (Long) value);
            case OBJ_GET ->
                oracle.checkObject(
                        request,
                        ((Optional<TaoObject>) value)
                                .map(found -> found.fields().getBytes(LoadTestTypes.DATA))
                                .orElse(null));
            default -> {}
        }
    }
}
