package dev.tao.loadtest.chaos;

import dev.tao.client.ChangeFeed;
import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.client.internal.admin.Admin;
import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.protocol.async.Futures;
import dev.tao.protocol.wire.CheckPart;
import dev.tao.protocol.wire.ClusterStatus;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.LoadTestTypes;
import dev.tao.schema.TaoException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Restores one database and its replica from a backup of their files, under the running nodes. A restore loses
 * acknowledged writes, so this runs between two checked histories and uses types of its own.
 */
record RestoreDrill(ChaosCluster cluster, RecoveryWaiter recovery, long firstId) {
    /** Returns what failed to recover by itself, or nothing. */
    Optional<String> run() throws IOException, InterruptedException {
        List<Tao> readers = cluster.followers().stream()
                .map(node -> Tao.connect(cluster.addressOf(node)))
                .toList();
        try (Tao writer = Tao.connect(List.of(cluster.anyFollower()), Duration.ofMinutes(1));
                Admin admin = Admin.connect(cluster.anyFollower())) {
            List<ClusterStatus.Database> databases = admin.status().databases();
            int restored = databases.get(0).shards() > databases.get(1).shards() ? 0 : 1;
            long lostId = firstId + databases.get(restored).holds().get(0);

            onEveryPair(writer, (from, to) -> Op.assocAdd(from, LoadTestTypes.FOLLOWS, to, Fields.NONE));
            writeIndexedRows(writer, 1);
            cluster.whileDown(restored, MysqlServer::backUp);
            Optional<String> problem = awaitHealthy();
            if (problem.isPresent()) {
                return problem;
            }
            onEveryPair(
                    writer,
                    (from, to) -> from < to
                            ? Op.assocDelete(from, LoadTestTypes.FOLLOWS, to)
                            : Op.assocAdd(from, LoadTestTypes.FOLLOWS, to, Fields.NONE));
            writeIndexedRows(writer, 2);
            Set<Long> ids = allocate(writer, lostId);
            writer.objPut(LoadTestTypes.NODE, lostId, Fields.NONE);
            String cursor = writer.changes(ChangeFeed.NOW).cursor();
            problem = recovery.await(() -> checkAllSee(readers, lostId, true));
            if (problem.isPresent()) {
                return problem;
            }

            cluster.whileDown(restored, MysqlServer::restore);
            problem = awaitHealthy();
            return problem.isPresent()
                    ? problem
                    : recovery.await(
                                    () -> checkAllSee(readers, lostId, false),
                                    () -> findMismatchedInverse(admin),
                                    () -> findMismatchedIndex(writer),
                                    recovery::statusIsClean)
                            .or(() -> Collections.disjoint(ids, allocate(writer, lostId))
                                    ? Optional.empty()
                                    : Optional.of("an id was handed out twice"))
                            .or(() -> checkCursorExpired(writer, cursor));
        } catch (TaoException e) {
            return Optional.of("a call failed: " + e.getMessage());
        } finally {
            readers.forEach(Tao::close);
        }
    }

    private Optional<String> awaitHealthy() throws IOException, InterruptedException {
        return recovery.await(recovery::everyProcessIsReady, recovery::statusIsClean, recovery::replicasHaveCaughtUp);
    }

    /** Writes an edge between every pair of shards. */
    private void onEveryPair(Tao writer, BiFunction<Long, Long, Op<?>> write) {
        List<Long> ids = oneOnEachShard();
        writer.batch(ids.stream()
                .<Op<?>>flatMap(from -> ids.stream().map(to -> write.apply(from, to)))
                .toList());
    }

    /**
     * Gives every shard a unique name and a ranked story, whose claims and entries are on other shards. No name is used twice, since a restore may then leave duplicates.
     */
    private void writeIndexedRows(Tao writer, int round) {
        writer.batch(oneOnEachShard().stream()
                .<Op<?>>flatMap(id -> Stream.of(
                        Op.objPut("member", id, Fields.of("name", nameOf(id, round))),
                        Op.objPut("story", id, Fields.of("author", id + 1, "created", Instant.ofEpochMilli(round)))))
                .toList());
    }

    private Optional<String> findMismatchedIndex(Tao tao) {
        for (long id : oneOnEachShard()) {
            String name = tao.call(Op.objGet("member", id).latest())
                    .orElseThrow()
                    .fields()
                    .getString("name");
            if (tao.call(Op.objFind("member", "name", name).latest())
                    .filter(member -> member.id() == id)
                    .isEmpty()) {
                return Optional.of("member " + id + " is not found by its name");
            }
            Instant created = tao.call(Op.objGet("story", id).latest())
                    .orElseThrow()
                    .fields()
                    .getInstant("created");
            if (tao.call(Op.assocGet(id + 1, "submitted", id).latest())
                    .filter(entry -> entry.time() == created.toEpochMilli())
                    .isEmpty()) {
                return Optional.of("the entry of story " + id + " does not follow its row");
            }
        }
        return Optional.empty();
    }

    private List<Long> oneOnEachShard() {
        return LongStream.range(firstId, firstId + ChaosCluster.SHARDS).boxed().toList();
    }

    private static String nameOf(long id, int round) {
        return "restored-" + id + "-" + round;
    }

    private static Set<Long> allocate(Tao writer, long near) {
        return Stream.generate(() ->
                        writer.objAdd(LoadTestTypes.NODE, Fields.NONE, near).id())
                .limit(20)
                .collect(Collectors.toSet());
    }

    private static Optional<String> checkAllSee(List<Tao> readers, long id, boolean exists) {
        return readers.stream()
                        .allMatch(
                                reader -> reader.objGet(LoadTestTypes.NODE, id).isPresent() == exists)
                ? Optional.empty()
                : Optional.of("a follower " + (exists ? "lacks a new object" : "still has an object that was lost"));
    }

    private static Optional<String> findMismatchedInverse(Admin admin) {
        return IntStream.range(0, ChaosCluster.SHARDS)
                .mapToObj(shard -> Futures.await(admin.check(CheckPart.INVERSES, shard, false)))
                .flatMap(found -> found.examples().stream())
                .findFirst();
    }

    private static Optional<String> checkCursorExpired(Tao tao, String cursor) {
        try {
            tao.changes(cursor);
            return Optional.of("a consumer of the change feed was not told");
        } catch (TaoException e) {
            return e.code() == ErrorCode.CURSOR_EXPIRED ? Optional.empty() : Optional.of(e.getMessage());
        }
    }
}
