package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.loadtest.compare.stores.TaoStore;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.schema.Fields;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;

/** Warm look-ups of random users by a unique name, beside hits on the same users by id. */
final class LookupScenario {
    private static final String SCHEMA = """
            objects:
              user:
                fields:
                  name: {type: string, unique: ignore_case}
            """;

    private static final int USERS = 20_000;
    private static final int CONNECTIONS = 4;
    private static final int IN_FLIGHT_EACH = 32;
    private static final Duration WARM_UP_MAX = Duration.ofSeconds(20);
    private static final Duration RUN = Duration.ofSeconds(2);

    private LookupScenario() {}

    static void run(ScenarioContext context, ObjectNode json) throws IOException, SQLException, InterruptedException {
        int users = context.scale().size(USERS, 100);
        try (TaoCluster cluster = context.startTao(SCHEMA, ScenarioContext.ONE_DATABASE);
                var store = new TaoStore(cluster, CONNECTIONS, IN_FLIGHT_EACH)) {
            context.environment().say("loading %,d users", users);
            store.forEach(users, (tao, id) -> tao.objPutAsync("user", id, Fields.of("name", nameOf(id))));
            // A client reads only its own writes at once, and this one has several.
            Thread.sleep(ReadResponse.FRESH_MS);
            store.forEach(users, LookupScenario::find);
            List<Contender> sides = List.of(
                    Contender.repeating("by_id", cluster, store, tao -> get(tao, anyOf(users))),
                    Contender.repeating("by_name", cluster, store, tao -> find(tao, anyOf(users))));
            List<TimedRuns> runs = context.rounds().measureTogether(sides, List.of(), WARM_UP_MAX, RUN);
            json.put("users", users).put("cpu_over_hit", runs.get(1).cpuOver(runs.get(0)));
            runs.forEach(side -> json.set(side.name(), side.toJson()));
        }
    }

    private static CompletableFuture<?> get(Tao tao, int id) {
        return tao.objGetAsync("user", id).thenAccept(found -> check(id, found));
    }

    private static CompletableFuture<?> find(Tao tao, int id) {
        return tao.objFindAsync("user", "name", nameOf(id)).thenAccept(found -> check(id, found));
    }

    private static void check(int id, Optional<TaoObject> found) {
        if (found.isEmpty()
                || found.get().id() != id
                || !nameOf(id).equals(found.get().fields().get("name"))) {
            throw new WrongReply("user " + id + " is " + nameOf(id) + ", not " + found);
        }
    }

    private static int anyOf(int users) {
        return ThreadLocalRandom.current().nextInt(users);
    }

    private static String nameOf(int id) {
        return "User" + id;
    }
}
