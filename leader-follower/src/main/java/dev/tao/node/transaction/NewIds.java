package dev.tao.node.transaction;

import dev.tao.node.commit.ParsedWrite;
import dev.tao.node.commit.WriteValidator;
import dev.tao.node.role.WriteRouter;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Callbacks;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.NewIdUse;
import dev.tao.protocol.write.TwoPhase;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Schema;
import dev.tao.schema.bytes.Blob;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Gives a transaction's new objects their ids before it begins, where later steps name them. */
final class NewIds {
    private NewIds() {}

    /** Yields a plain transaction, in which such an object is put under its id on condition that it does not exist. */
    static void assign(Write.TransactionWithNewIds write, Cluster cluster, WriteRouter leaders, Callback<Write> done) {
        List<Integer> makers =
                write.uses().stream().map(NewIdUse::madeBy).distinct().toList();
        Callbacks.<Integer, WriteResult>all(
                makers,
                (step, reserved) -> {
                    var allocate = (Write.Allocate) write.steps().get(step);
                    leaders.route(
                            new WriteRequest(
                                    null, new TwoPhase.ReserveId(new ObjectKey(allocate.near(), allocate.type()))),
                            reserved);
                },
                done.mapping(reserved -> withIds(
                        write,
                        IntStream.range(0, makers.size())
                                .boxed()
                                .collect(Collectors.toMap(
                                        makers::get, i -> reserved.get(i).key())),
                        cluster)));
    }

    private static Write withIds(Write.TransactionWithNewIds write, Map<Integer, Key> made, Cluster cluster) {
        List<Write.Step> steps = new ArrayList<>(write.steps());
        for (NewIdUse use : write.uses()) {
            steps.set(
                    use.step(),
                    withId(
                            steps.get(use.step()),
                            use.place(),
                            Objects.requireNonNull(made.get(use.madeBy())).id(),
                            cluster.schema()));
        }
        made.forEach((step, key) -> steps.set(
                step, new Write.Put(key, OptionalLong.empty(), steps.get(step).data(), new Condition(null, false))));
        var transaction = new Write.Transaction(steps);
        WriteValidator.check(new ParsedWrite(new WriteRequest(null, transaction), cluster));
        return transaction;
    }

    private static Write.Step withId(Write.Step step, int place, long id, Schema schema) {
        Key old = step.row();
        long id1 = place == NewIdUse.ID ? id : old.id();
        Key key = old instanceof EdgeKey edge
                ? new EdgeKey(id1, old.type(), place == NewIdUse.ID2 ? id : edge.id2())
                : new ObjectKey(id1, old.type());
        Blob data = place > 0
                ? FieldCodec.withValue(
                        step.data(), old.typeIn(schema).findField(place).orElseThrow(), id)
                : step.data();
        return step.with(key, data);
    }
}
