package dev.tao.loadtest.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.WriteOp;
import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.loadtest.compare.stores.RowCounts;
import dev.tao.loadtest.compare.stores.TaoStore;
import dev.tao.loadtest.compare.stores.TaoTables;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.schema.Fields;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Transactions that add to two random accounts on different shards, beside single writes that add to one. */
final class TransactionScenario {
    /** Too few requests for commits to share much of their cost. */
    static final int FEW_IN_FLIGHT = 4;

    private static final String SCHEMA = """
            objects:
              account:
                fields:
                  points: {type: int, default: 0}
            """;

    private static final Fields ONE_POINT = Fields.of("points", 1);
    private static final int ACCOUNTS = 20_000;

    /** With fewer, most requests in flight would wait for each other's rows. */
    private static final int ACCOUNTS_MIN = 5_000;

    private static final Duration WARM_UP_MAX = Duration.ofSeconds(36);
    private static final Duration RUN = Duration.ofMillis(1500);
    private static final Duration SETTLING_MAX = Duration.ofSeconds(30);

    private final TaoCluster cluster;

    /** The accounts of each of the two databases. */
    private final List<int[]> accounts;

    /** The points that were sent to each account, and those of them that were acknowledged. */
    private final AtomicLongArray sent;

    private final AtomicLongArray acknowledged;

    private TransactionScenario(TaoCluster cluster, int count) {
        this.cluster = cluster;
        sent = new AtomicLongArray(count);
        acknowledged = new AtomicLongArray(count);
        accounts = cluster.shardsByDatabase().stream()
                .map(shards -> IntStream.range(0, count)
                        .filter(id -> shards.contains(TaoTables.shard(id)))
                        .toArray())
                .toList();
    }

    static void run(ScenarioContext context, ObjectNode json) throws IOException, SQLException, InterruptedException {
        int count = context.scale().size(ACCOUNTS, ACCOUNTS_MIN);
        try (TaoCluster cluster = context.startTao(SCHEMA, ScenarioContext.TWO_DATABASES);
                TaoStore many = WriteScenario.connect(cluster);
                var few = new TaoStore(cluster, FEW_IN_FLIGHT, 1)) {
            var scenario = new TransactionScenario(cluster, count);
            many.forEach(count, (tao, id) -> tao.objPutAsync("account", id, Fields.NONE));
            List<TimedRuns> runs = context.rounds()
                    .measureTogether(
                            scenario.contenders(many, WriteScenario.IN_FLIGHT),
                            scenario.contenders(few, FEW_IN_FLIGHT),
                            WARM_UP_MAX,
                            RUN);
            context.environment().unpin();
            scenario.checkAccounts(many);
            json.put("accounts", count);
            for (List<TimedRuns> load :
                    List.of(runs.subList(0, runs.size() / 2), runs.subList(runs.size() / 2, runs.size()))) {
                load.forEach(side ->
                        json.set(side.name(), side.toJson().put("cpu_over_single", side.cpuOver(load.get(0)))));
            }
        }
    }

    private List<Contender> contenders(TaoStore store, int inFlight) {
        return List.of(
                Contender.repeating("single_" + inFlight, cluster, store, this::addToOne),
                Contender.repeating("one_database_" + inFlight, cluster, store, tao -> addToTwo(tao, false)),
                Contender.repeating("two_databases_" + inFlight, cluster, store, tao -> addToTwo(tao, true)));
    }

    private CompletableFuture<?> addToOne(Tao tao) {
        int id = ThreadLocalRandom.current().nextInt(sent.length());
        Consumer<TaoObject> check = sending(id);
        return tao.callAsync(addTo(id)).thenAccept(check);
    }

    private CompletableFuture<?> addToTwo(Tao tao, boolean acrossDatabases) {
        int database = ThreadLocalRandom.current().nextInt(2);
        int first = randomAccountIn(database);
        int second;
        do {
            second = randomAccountIn(acrossDatabases ? 1 - database : database);
        } while (TaoTables.shard(second) == TaoTables.shard(first));
        WriteOp<TaoObject> toFirst = addTo(first);
        WriteOp<TaoObject> toSecond = addTo(second);
        Consumer<TaoObject> checkFirst = sending(first);
        Consumer<TaoObject> checkSecond = sending(second);
        return tao.transactionAsync(toFirst, toSecond).thenAccept(steps -> {
            checkFirst.accept(steps.get(toFirst));
            checkSecond.accept(steps.get(toSecond));
        });
    }

    /** Notes a point, and returns the check of its reply: that has it and all those acknowledged before, and none unsent. */
    private Consumer<TaoObject> sending(int id) {
        long least = acknowledged.get(id) + 1;
        sent.incrementAndGet(id);
        return account -> {
            long points = account.fields().getLong("points");
            long most = sent.get(id);
            if (account.id() != id || points < least || points > most) {
                throw new WrongReply(
                        "account " + id + " has from " + least + " to " + most + " points, not " + account);
            }
            acknowledged.incrementAndGet(id);
        };
    }

    /** Intents are edges, and the schema has no others. */
    private void checkAccounts(TaoStore store) throws SQLException, InterruptedException {
        new RowCounts(cluster.database(), ScenarioContext.TWO_DATABASES)
                .awaitEmpty(SETTLING_MAX, "tao_outbox", "tao_assocs", "tao_counts", "tao_tombstones");
        store.forEach(
                sent.length(),
                (tao, id) -> tao.callAsync(Op.objGet("account", id).latest())
                        .thenAccept(found -> WrongReply.check(
                                "the points of account " + id,
                                Optional.of(sent.get(id)),
                                found.map(account -> account.fields().getLong("points")))));
    }

    private int randomAccountIn(int database) {
        int[] ids = accounts.get(database);
        return ids[ThreadLocalRandom.current().nextInt(ids.length)];
    }

    private static WriteOp<TaoObject> addTo(int id) {
        return Op.objIncrement("account", id, ONE_POINT);
    }
}
