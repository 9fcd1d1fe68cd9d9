package dev.tao.loadtest.history;

import static java.util.Objects.requireNonNull;

import dev.tao.client.Op;
import dev.tao.client.TaoObject;
import dev.tao.client.Ticket;
import dev.tao.client.WriteOp;
import dev.tao.loadtest.history.CheckedClient.Freshness;
import dev.tao.loadtest.history.WriteStep.Kind;
import dev.tao.schema.Fields;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * Builds a tree of folders, sometimes with a cycle through its root, and erases the root while another write moves one folder out. As soon as the job is done, the
 * root's descendants must be gone, and so must every shortcut to one. All other folders must remain.
 */
final class CascadeTraffic implements Scenario {
    private static final String FOLDER = "folder";
    private static final String PARENT = "parent";
    private static final String SHORTCUT = "shortcut";
    private static final String NAME = "name";
    private static final int FOLDERS_MAX = 4;

    /** The folders of one round, as the acknowledged writes have left them. */
    private static final class Tree {
        final long root;
        final Map<Long, Long> parents = new TreeMap<>();

        /** A folder outside the tree, and the one that its shortcut names. */
        final long outsider;

        long shortcut;

        Tree(long root, long outsider) {
            this.root = root;
            this.outsider = outsider;
        }

        boolean descends(long folder) {
            return folder == root || (folder != outsider && descends(requireNonNull(parents.get(folder))));
        }
    }

    private final TrafficState traffic;
    private final ScenarioClient client;
    private final List<Tree> erased = new ArrayList<>();

    CascadeTraffic(TrafficState traffic) {
        this.traffic = traffic;
        this.client = new ScenarioClient(traffic, Violation.Rule.CASCADE, 1);
    }

    @Override
    public void start() {
        client.start(this::round);
    }

    @Override
    public CompletableFuture<?> verify() {
        return ScenarioClient.inTurn(erased, this::check);
    }

    private CompletableFuture<?> round() {
        List<Long> folders = traffic.freshIds(2 + traffic.random.nextInt(FOLDERS_MAX - 1));
        var tree = new Tree(folders.get(0), traffic.freshId());
        for (int i = 1; i < folders.size(); i++) {
            tree.parents.put(folders.get(i), folders.get(traffic.random.nextInt(i)));
        }
        // No write moves the root, which is erased whatever its parent is.
        tree.parents.put(tree.root, traffic.oneIn(3) ? traffic.anyOf(folders) : tree.outsider);
        tree.shortcut = traffic.anyOf(folders);
        List<WriteStep> steps = Stream.concat(
                        folders.stream()
                                .map(id -> put(
                                        id,
                                        Fields.of(
                                                PARENT,
                                                tree.parents.get(id),
                                                NAME,
                                                traffic.oneIn(3) ? "folder-" + id : null))),
                        Stream.of(put(tree.outsider, Fields.of(SHORTCUT, tree.shortcut))))
                .toList();
        return client.write(steps, Ticket.NONE)
                .thenCompose(built -> traffic.oneIn(2)
                        ? addTwoLevels(tree, traffic.anyOf(folders))
                        : CompletableFuture.completedFuture(false))
                .thenCompose(built -> client.erase(RowKey.of(tree.root, FOLDER))
                        .thenCombine(
                                moveOut(tree, traffic.anyOf(folders.subList(1, folders.size()))), Boolean::logicalAnd))
                .thenCompose(done -> check(tree))
                .thenRun(() -> {
                    erased.add(tree);
                    traffic.checker.count(CoverageCounter.CASCADES);
                });
    }

    /** The second folder names the first by its place in the transaction. */
    private CompletableFuture<Boolean> addTwoLevels(Tree tree, long parent) {
        WriteOp<TaoObject> child = Op.objAdd(FOLDER, Fields.of(PARENT, parent), traffic.freshId());
        WriteOp<TaoObject> grandchild = Op.objAdd(FOLDER, Fields.of(PARENT, Op.newId(0)), traffic.freshId());
        return client.call(Op.transaction(List.of(child, grandchild)).requestId(client.newKey()))
                .thenApply(made -> {
                    tree.parents.put(made.get(child).id(), parent);
                    tree.parents.put(made.get(grandchild).id(), made.get(child).id());
                    return true;
                });
    }

    /** If it still finds the folder, that must outlive the erasure. */
    private CompletableFuture<Boolean> moveOut(Tree tree, long folder) {
        WriteStep move = WriteStep.of(Kind.PATCH, RowKey.of(folder, FOLDER), Fields.of(PARENT, tree.outsider));
        return client.pause(traffic.random.nextLong(1L << traffic.random.nextInt(11)))
                .thenCompose(due -> client.attempt(List.of(move)))
                .thenApply(reply -> {
                    if (reply.isApplied()) {
                        tree.parents.put(folder, tree.outsider);
                    }
                    return true;
                });
    }

    private CompletableFuture<Boolean> check(Tree tree) {
        Long shortcut = tree.descends(tree.shortcut) ? null : tree.shortcut;
        return ScenarioClient.forEach(
                        tree.parents.keySet(),
                        folder -> client.get(RowKey.of(folder, FOLDER), Freshness.LATEST)
                                .thenApply(found -> client.expect(
                                        found.isEmpty() == tree.descends(folder),
                                        () -> "after %d was erased, folder %d is %s; the parents are %s"
                                                .formatted(tree.root, folder, found, tree.parents))))
                .thenCombine(
                        client.get(RowKey.of(tree.outsider, FOLDER), Freshness.LATEST),
                        (checked, found) -> client.expect(
                                found.filter(row -> Objects.equals(row.get(SHORTCUT), shortcut))
                                        .isPresent(),
                                () -> "after %d was erased, a folder whose shortcut must be %s is %s"
                                        .formatted(tree.root, shortcut, found)));
    }

    private static WriteStep put(long id, Fields fields) {
        return WriteStep.of(Kind.PUT, RowKey.of(id, FOLDER), fields);
    }
}
