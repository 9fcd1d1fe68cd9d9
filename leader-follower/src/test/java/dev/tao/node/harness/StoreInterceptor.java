package dev.tao.node.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.node.commit.GroupCommit;
import dev.tao.protocol.read.Read;
import dev.tao.schema.TaoException;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.Heartbeat;
import dev.tao.sql.ShardCopier;
import dev.tao.sql.Store;
import dev.tao.sql.Transaction;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;

/** Sits between one node and its stores, real or simulated, where it counts calls, passes them by taps and fails them. */
final class StoreInterceptor {
    /** The names of the databases whose calls fail. */
    final Set<String> unreachable = new HashSet<>();

    boolean rollBackNext;

    private final List<Tap<?>> requestTaps;
    private final List<Tap<?>> replyTaps;
    private final LongUnaryOperator clock;
    private final Map<String, Integer> callsByMethod = new HashMap<>();

    StoreInterceptor(List<Tap<?>> requestTaps, List<Tap<?>> replyTaps, LongUnaryOperator clock) {
        this.requestTaps = requestTaps;
        this.replyTaps = replyTaps;
        this.clock = clock;
    }

    int callsOf(String method) {
        assertThat(Store.class.getMethods()).extracting(Method::getName).contains(method);
        return callsByMethod.getOrDefault(method, 0);
    }

    Store wrap(Store store) {
        return Proxies.wrap(Store.class, store, (method, arguments, call) -> {
            callsByMethod.merge(method.getName(), 1, Integer::sum);
            if (method.getReturnType() == ShardCopier.class) {
                return Proxies.wrap(
                        ShardCopier.class,
                        (ShardCopier) call.get(),
                        (step, unused, run) -> tapped(step.getName(), run));
            }
            if (method.getReturnType() != CompletableFuture.class) {
                return call.get();
            }
            Supplier<Object> ifReachable = () -> unreachable.contains(store.name())
                    ? CompletableFuture.failedFuture(TaoException.unavailable(store.name() + " is down"))
                    : call.get();
            // A read and a transaction's body are the last arguments of their calls.
            Object last = arguments.length == 0 ? null : arguments[arguments.length - 1];
            if (last instanceof GroupCommit batch) {
                Function<Transaction, Object> body = transaction -> commit(batch, transaction);
                arguments[arguments.length - 1] = body;
            }
            if (method.getName().equals("readState")) {
                Object shown =
                        ((CompletableFuture<?>) ifReachable.get()).thenApply(state -> skewed((DatabaseState) state));
                return shown;
            }
            if (method.getName().equals("readTogether")) {
                return tappedTogether((List<?>) last, ifReachable);
            }
            return last instanceof Read || last instanceof Function ? tapped(last, ifReachable) : ifReachable.get();
        });
    }

    private Object commit(GroupCommit batch, Transaction transaction) {
        Object result = batch.apply(Proxies.wrap(
                Transaction.class,
                transaction,
                (method, arguments, call) -> method.getName().equals("clockMicros")
                        ? clock.applyAsLong(transaction.clockMicros())
                        : call.get()));
        if (rollBackNext) {
            rollBackNext = false;
            throw TaoException.unavailable("the story rolled it back");
        }
        return result;
    }

    private DatabaseState skewed(DatabaseState state) {
        return new DatabaseState(
                clock.applyAsLong(state.clockMicros()),
                state.shards(),
                state.others(),
                state.heartbeats().stream()
                        .map(beat -> new Heartbeat(beat.node(), clock.applyAsLong(beat.seenMicros())))
                        .toList());
    }

    /** Each read of a batch passes the taps in turn, so holding one holds them all. */
    private Object tappedTogether(List<?> reads, Supplier<Object> call) {
        return reads.isEmpty()
                ? call.get()
                : tapped(reads.get(0), () -> tappedTogether(reads.subList(1, reads.size()), call));
    }

    /** Returns a future of the call's outcome, as the store's method would. */
    @SuppressWarnings("FutureReturnValueIgnored") // The result gets any failure, a tap's own included.
    private Object tapped(Object message, Supplier<Object> call) {
        var result = new CompletableFuture<Object>();
        Tap.pass(
                requestTaps,
                message,
                () -> ((CompletableFuture<?>) call.get())
                        .thenAccept(value -> Tap.pass(
                                replyTaps, message, () -> result.complete(value), result::completeExceptionally))
                        .whenComplete((passed, failure) ->
                                Optional.ofNullable(failure).ifPresent(result::completeExceptionally)),
                result::completeExceptionally);
        return result;
    }
}
