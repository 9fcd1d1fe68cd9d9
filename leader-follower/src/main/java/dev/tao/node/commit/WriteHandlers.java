package dev.tao.node.commit;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.job.JobState;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.shard.Row;
import dev.tao.protocol.write.CleanUp;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.IndexRepair;
import dev.tao.protocol.write.MirrorWrite;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.TwoPhase;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.AssocType;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Increments;
import dev.tao.schema.Schema;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Picks the handler of each kind of write, and holds those of the steps. Neither switch has a default, so a new kind does not compile until it has a handler. */
final class WriteHandlers {
    private WriteHandlers() {}

    static WriteHandler of(Write write, Cluster cluster) {
        return switch (write.kind()) {
            case ALLOCATE, PUT, UPDATE, ADD, UPDATE_EDGE, DELETE, CHANGE_TYPE, REQUIRE ->
                alone(ofStep((Write.Step) write));
            case TRANSACTION, TRANSACTION_WITH_NEW_IDS, JOB_STEPS ->
                transaction(write, ((Write.OfSteps) write).steps());
            case IMPORT -> new ImportHandler((Write.Import) write);
            case ERASE -> EraseHandler.of((Write.Erase) write, cluster);
            case PURGE_TOMBSTONES ->
                startJob(write, JobState.Kind.PURGE_TOMBSTONES, ((Write.PurgeTombstones) write).jobNumber(), cluster);
            // One job covers any number of losses, so its number is fixed.
            case RESEND_ALL -> startJob(write, JobState.Kind.ANTI_ENTROPY, 0, cluster);
            case RESEND -> new ResendHandler(((Write.Resend) write).key());
            case RECOUNT -> new RecountHandler(((Write.Recount) write).key());
            case DELIVER -> new DeliverHandler((Write.Deliver) write);
            case GATE -> new GateHandler(((Write.Gate) write).gates());
            case RESERVE_ID -> new ReserveIdHandler(((TwoPhase.ReserveId) write).near());
            case PREPARE ->
                new PrepareHandler((TwoPhase.Prepare) write, ofPart(((TwoPhase.Prepare) write).part(), cluster));
            case CLAIM -> new ClaimHandler((TwoPhase.Claim) write);
            case RESOLVE ->
                new ResolveHandler(
                        ((TwoPhase.Resolve) write).resolution(), ((TwoPhase.Resolve) write).isAwaited(), cluster);
            case ASK_OUTCOME -> new OutcomeHandler((TwoPhase.AskOutcome) write);
            case REPAIR_ENTRIES, REPAIR_SUM, REPAIR_DUE_TIME ->
                new IndexRepairHandlers.RepairHandler((IndexRepair) write);
            case REPAIR_CLAIM -> new IndexRepairHandlers.ClaimRepairHandler((IndexRepair.Claim) write);
            case EXPIRE -> new CleanUpHandlers.ExpireHandler(((CleanUp.Expire) write).key());
            case RECLAIM -> new CleanUpHandlers.ReclaimHandler(((CleanUp.Reclaim) write).key());
            case ON_ERASE -> new OnEraseHandler((CleanUp.OnErase) write, cluster);
            case DISCARD -> new CleanUpHandlers.DiscardHandler((CleanUp.Discard) write);
            case MIRROR_ROWS -> new MirrorHandler((MirrorWrite.Rows) write);
            case STORE_MARK -> new MarkHandler(((MirrorWrite.StoreMark) write).mark());
        };
    }

    static DraftingHandler ofPart(Write part, Cluster cluster) {
        if (of(part, cluster) instanceof DraftingHandler handler) {
            return handler;
        }
        throw TaoException.invalid(part.operation() + " cannot be prepared");
    }

    static TransactionHandler transaction(Write write, List<Write.Step> steps) {
        return new TransactionHandler(
                write, steps.stream().map(WriteHandlers::ofStep).toList());
    }

    static StepHandler ofStep(Write.Step step) {
        return switch (step.kind()) {
            case ALLOCATE -> new AllocateHandler((Write.Allocate) step);
            case PUT -> new PutHandler((Write.Put) step);
            case UPDATE -> new UpdateHandler((Write.Update) step);
            case ADD -> new AddHandler((Write.Add) step);
            case UPDATE_EDGE -> new UpdateEdgeHandler((Write.UpdateEdge) step);
            case DELETE -> new DeleteHandler((Write.Delete) step);
            case CHANGE_TYPE -> new ChangeTypeHandler((Write.ChangeType) step);
            case REQUIRE -> new RequireHandler((Write.Require) step);
            case TRANSACTION,
                    JOB_STEPS,
                    IMPORT,
                    ERASE,
                    PURGE_TOMBSTONES,
                    RESEND_ALL,
                    RESEND,
                    RECOUNT,
                    DELIVER,
                    GATE,
                    TRANSACTION_WITH_NEW_IDS,
                    RESERVE_ID,
                    PREPARE,
                    CLAIM,
                    RESOLVE,
                    ASK_OUTCOME,
                    REPAIR_ENTRIES,
                    REPAIR_CLAIM,
                    REPAIR_SUM,
                    REPAIR_DUE_TIME,
                    EXPIRE,
                    RECLAIM,
                    ON_ERASE,
                    DISCARD,
                    MIRROR_ROWS,
                    STORE_MARK -> throw new IllegalArgumentException(step.kind() + " is not a step");
        };
    }

    private static TransactionHandler alone(StepHandler step) {
        return new TransactionHandler(step.write(), List.of(step));
    }

    private static TransactionHandler startJob(Write write, JobState.Kind kind, long number, Cluster cluster) {
        var job = new EdgeKey(write.routedBy(), SystemTypes.JOBS, number);
        return alone(
                new PutHandler(JobState.start(kind).put(cluster.schema(), job, OptionalLong.empty(), Condition.NONE)));
    }

    private record AllocateHandler(Write.Allocate write) implements StepHandler {
        @Override
        public List<Key> rows() {
            return List.of();
        }

        @Override
        public void validate(Schema schema) {
            schema.requireFilled(write.type());
            schema.tables().requireWritable(schema.objectType(write.type()));
            FieldCodec.verify(schema.objectType(write.type()), write.data(), false);
        }

        @Override
        public WriteResult apply(TransactionView transaction) {
            return transaction.put(Outcome.CREATED, new ObjectKey(transaction.newId(), write.type()), 0, write.data());
        }

        @Override
        public Optional<Blob> echoedFields() {
            return Optional.of(write.data());
        }
    }

    private record PutHandler(Write.Put write) implements StepHandler.OfOneRow {
        @Override
        public void validate(Schema schema) {
            FieldCodec.verify(write.key().typeIn(schema), write.data(), false);
        }

        @Override
        public WriteResult apply(TransactionView transaction) {
            Row old = transaction.live(write.key());
            long time = write.key() instanceof EdgeKey
                    ? write.time().orElse(old == null ? transaction.nowMillis() : old.time())
                    : 0;
            return transaction.put(old == null ? Outcome.CREATED : Outcome.REPLACED, write.key(), time, write.data());
        }

        @Override
        public Optional<Blob> echoedFields() {
            return Optional.of(write.data());
        }
    }

    private record UpdateHandler(Write.Update write) implements StepHandler.OfOneRow {
        @Override
        public void validate(Schema schema) {
            FieldCodec.verify(write.key().typeIn(schema), write.data(), true);
        }

        @Override
        public WriteResult apply(TransactionView transaction) {
            return transaction.patch(write.key(), OptionalLong.empty(), write.data());
        }
    }

    private record AddHandler(Write.Add write) implements StepHandler.OfOneRow {
        @Override
        public void validate(Schema schema) {
            FieldCodec.verify(write.key().typeIn(schema), write.data(), true);
            Increments.verify(write.key().typeIn(schema), write.amounts(), write.data());
        }

        @Override
        public WriteResult apply(TransactionView transaction) {
            return transaction.add(write.key(), write.data(), write.amounts());
        }
    }

    private record UpdateEdgeHandler(Write.UpdateEdge write) implements StepHandler.OfOneRow {
        @Override
        public void validate(Schema schema) {
            FieldCodec.verify(write.key().typeIn(schema), write.data(), true);
        }

        @Override
        public WriteResult apply(TransactionView transaction) {
            return transaction.patch(write.key(), write.time(), write.data());
        }
    }

    private record DeleteHandler(Write.Delete write) implements StepHandler.OfOneRow {
        @Override
        public void validate(Schema schema) {}

        @Override
        public WriteResult apply(TransactionView transaction) {
            return transaction.delete(write.key());
        }
    }

    private record ChangeTypeHandler(Write.ChangeType write) implements StepHandler {
        @Override
        public List<Key> rows() {
            return write.key().equals(write.target()) ? List.of(write.key()) : List.of(write.key(), write.target());
        }

        @Override
        public void validate(Schema schema) {
            AssocType from = write.key().typeIn(schema);
            AssocType to = write.target().typeIn(schema);
            from.requireSameEnds(to);
            FieldCodec.checkConvertible(from, to);
        }

        @Override
        public WriteResult apply(TransactionView transaction) {
            Row old = transaction.live(write.key());
            if (old == null) {
                return transaction.refuse(Outcome.NOT_FOUND, write.key());
            }
            Schema schema = transaction.schema();
            Blob data = FieldCodec.convert(
                    write.key().typeIn(schema), write.target().typeIn(schema), transaction.data(write.key()));
            if (data.size() > AssocType.BYTES_MAX) {
                return transaction.refuse(Outcome.TOO_LARGE, write.target());
            }
            transaction.delete(write.key());
            return transaction.put(Outcome.REPLACED, write.target(), old.time(), data);
        }
    }

    private record RequireHandler(Write.Require write) implements StepHandler.OfOneRow {
        @Override
        public void validate(Schema schema) {}

        @Override
        public WriteResult apply(TransactionView transaction) {
            return transaction.unchanged(write.key());
        }
    }
}
