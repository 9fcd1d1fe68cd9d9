package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.loadtest.compare.check.Oracle;
import dev.tao.loadtest.compare.stores.StoreDriver;
import dev.tao.loadtest.workload.Request;
import dev.tao.schema.TaoException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Cuts clients off in the middle of a write. */
final class ClientKiller {
    /** A kill comes up to this long after a write was handed to the client. */
    private static final long KILL_DELAY_NANOS_MAX = TimeUnit.MICROSECONDS.toNanos(500);

    private static final int REQUESTS_BEFORE_A_KILL = 200;

    private ClientKiller() {}

    interface Connector {
        StoreDriver connect() throws IOException, SQLException;
    }

    /** Both sides get the same requests, and the same delays before each kill. Returns the writes. */
    static List<Request> kill(int kills, Connector connector, RequestStream stream, ObjectNode json)
            throws IOException, SQLException, InterruptedException {
        var random = new SplittableRandom(ScenarioContext.SEED);
        long unanswered = stream.oracle().unansweredWrites();
        List<Request> writes = new ArrayList<>();
        for (int kill = 0; kill < kills; kill++) {
            List<Request> requests =
                    new ArrayList<>(stream.next().limit(REQUESTS_BEFORE_A_KILL).toList());
            stream.next()
                    .filter(request -> request.operation().writes())
                    .limit(1)
                    .forEach(requests::add);
            killAfterLast(connector.connect(), requests, stream.oracle(), random.nextLong(KILL_DELAY_NANOS_MAX));
            requests.stream().filter(request -> request.operation().writes()).forEach(writes::add);
        }
        json.put("kills", json.path("kills").asInt() + kills)
                .put(
                        "writes_cut_off",
                        json.path("writes_cut_off").asLong() + stream.oracle().unansweredWrites() - unanswered);
        return writes;
    }

    private static void killAfterLast(StoreDriver client, List<Request> requests, Oracle oracle, long delayNanos)
            throws IOException, SQLException, InterruptedException {
        var unsent = new CountDownLatch(requests.size());
        Background<Long> running = start(client, requests, oracle, unsent);
        unsent.await();
        LockSupport.parkNanos(delayNanos);
        client.close();
        running.get();
    }

    /** Counts down as it sends. A failure after the count is zero is the kill's doing. */
    static Background<Long> start(StoreDriver client, List<Request> requests, Oracle oracle, CountDownLatch unsent) {
        return new Background<>(() -> {
            try {
                return client.run(
                        requests.stream().peek(request -> unsent.countDown()).iterator(),
                        oracle,
                        StoreDriver.UNTIL_DONE);
            } catch (TaoException failure) {
                if (unsent.getCount() > 0) {
                    throw failure;
                }
                return 0L;
            } finally {
                requests.forEach(request -> unsent.countDown());
            }
        });
    }
}
