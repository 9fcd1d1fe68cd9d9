package dev.tao.node.transaction;

import dev.tao.node.commit.ParsedWrite;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.write.RequestId;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Lets one try of a request run at a time. The retries that come meanwhile share the next. Side by side they would queue for the same rows, one to a commit,
 * so the slower those were to get, the more would queue for them, and a backlog would feed itself.
 */
final class RetryCoalescer {
    private record Retry(ParsedWrite write, Callback<WriteResult> callback) {}

    private final Map<RequestId, List<Retry>> waiting = new HashMap<>();
    private final BiConsumer<ParsedWrite, Callback<WriteResult>> resubmit;

    /** {@code resubmit} runs a write that has waited as if it had just come. */
    RetryCoalescer(BiConsumer<ParsedWrite, Callback<WriteResult>> resubmit) {
        this.resubmit = resubmit;
    }

    /** Starts a try, unless one of the same request is under way. */
    void run(ParsedWrite write, Callback<WriteResult> callback, Consumer<Callback<WriteResult>> start) {
        RequestId request = write.request().requestId();
        if (request == null) {
            start.accept(callback);
            return;
        }
        List<Retry> retries = new ArrayList<>(0);
        List<Retry> ofEarlier = waiting.putIfAbsent(request, retries);
        if (ofEarlier != null) {
            ofEarlier.add(new Retry(write, callback));
            return;
        }
        start.accept(Callback.of(
                result -> {
                    waiting.remove(request);
                    callback.succeed(result);
                    resume(retries);
                },
                failure -> {
                    waiting.remove(request);
                    callback.fail(failure);
                    if (failure.code().retryable()) {
                        // After an outage most of their callers have given up, and the others will send them again.
                        retries.forEach(retry -> retry.callback().fail(failure));
                    } else {
                        resume(retries);
                    }
                }));
    }

    /** They do not take the result of the try that they waited for, since its rows may have been erased before they came. */
    private void resume(List<Retry> retries) {
        if (retries.isEmpty()) {
            return;
        }
        // A reused key names another write.
        Map<Write, List<Retry>> byWrite = new LinkedHashMap<>();
        retries.forEach(retry -> byWrite.computeIfAbsent(retry.write().change(), first -> new ArrayList<>())
                .add(retry));
        byWrite.values()
                .forEach(same -> resubmit.accept(
                        Collections.max(
                                        same,
                                        Comparator.comparingLong(
                                                retry -> retry.write().request().after()))
                                .write()
                                .again(),
                        Callback.of(
                                result -> same.forEach(retry -> retry.callback().succeed(result)),
                                failure ->
                                        same.forEach(retry -> retry.callback().fail(failure)))));
    }
}
