package dev.tao.protocol.write;

import dev.tao.protocol.Limits;
import dev.tao.protocol.mirror.Mark;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.schema.SharedEdges;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.MalformedException;
import dev.tao.schema.bytes.Numbered;
import java.util.EnumSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;

/** Reads what each {@link Write} wrote. The bytes come from a peer, so counts and nesting are checked before they are followed. */
final class WriteDecoder {
    private static final List<Write.Kind> KINDS = List.of(Write.Kind.values());
    private static final Set<Write.Kind> HOLDING_WRITES = EnumSet.of(
            Write.Kind.TRANSACTION, Write.Kind.TRANSACTION_WITH_NEW_IDS, Write.Kind.JOB_STEPS, Write.Kind.PREPARE);

    private WriteDecoder() {}

    static Write read(ByteReader in) {
        return readBody(readKind(in), in);
    }

    /** Reads a transaction's steps, or their results. */
    static <T> List<T> readSteps(ByteReader in, Function<ByteReader, T> each) {
        return readParts(in, each, Limits.TRANSACTION_OPS);
    }

    private static Write.Kind readKind(ByteReader in) {
        int code = in.u8();
        Write.Kind kind = Numbered.find(KINDS, code);
        if (kind == null) {
            throw new MalformedException("no write is numbered " + code);
        }
        return kind;
    }

    private static Write readBody(Write.Kind kind, ByteReader in) {
        return switch (kind) {
            case ALLOCATE -> readAllocate(in);
            case PUT -> new Write.Put(Key.read(in), readTime(in), in.blob(), Condition.read(in));
            case UPDATE -> new Write.Update(ObjectKey.read(in), in.blob(), Condition.read(in));
            case DELETE -> new Write.Delete(Key.read(in), Condition.read(in));
            case CHANGE_TYPE -> new Write.ChangeType(EdgeKey.read(in), in.small(), Condition.read(in));
            case IMPORT -> new Write.Import(Key.read(in), in.signed(), in.blob()).begunAt(in.natural());
            case DELIVER ->
                new Write.Deliver(readParts(in, DerivedRow::read, Integer.MAX_VALUE), in.natural(), in.bool());
            case RESEND -> new Write.Resend(Key.read(in));
            case RECOUNT -> new Write.Recount(ListKey.read(in));
            case REQUIRE -> new Write.Require(Key.read(in), Condition.read(in));
            case TRANSACTION -> new Write.Transaction(readSteps(in, WriteDecoder::readStep));
            case GATE -> new Write.Gate(in.small(), Gates.read(in));
            case ERASE -> readErase(in);
            case PURGE_TOMBSTONES -> new Write.PurgeTombstones(in.natural());
            case RESEND_ALL -> new Write.ResendAll();
            case JOB_STEPS -> new Write.JobSteps(readSteps(in, WriteDecoder::readStep));
            case UPDATE_EDGE -> new Write.UpdateEdge(EdgeKey.read(in), readTime(in), in.blob(), Condition.read(in));
            case ADD -> new Write.Add(ObjectKey.read(in), in.blob(), in.blob(), Condition.read(in));
            case TRANSACTION_WITH_NEW_IDS ->
                new Write.TransactionWithNewIds(readSteps(in, WriteDecoder::readStep), in.list(NewIdUse::read));
            case RESERVE_ID -> new TwoPhase.ReserveId(ObjectKey.read(in));
            case PREPARE -> new TwoPhase.Prepare(in.small(), in.i64(), readPrepared(in));
            case CLAIM -> new TwoPhase.Claim(readParts(in, ClaimChange::read, Integer.MAX_VALUE));
            case RESOLVE -> new TwoPhase.Resolve(Resolution.read(in), in.bool());
            case ASK_OUTCOME -> new TwoPhase.AskOutcome(in.small(), in.i64(), EdgeKey.read(in), in.natural());
            case REPAIR_ENTRIES ->
                new IndexRepair.Entries(
                        ObjectKey.read(in),
                        in.small(),
                        in.bool() ? OptionalLong.of(in.natural()) : OptionalLong.empty());
            case REPAIR_CLAIM ->
                new IndexRepair.Claim(ObjectKey.read(in), in.small(), in.bool() ? EdgeKey.read(in) : null);
            case REPAIR_SUM -> new IndexRepair.Sum(ListKey.read(in), in.small(), in.bool());
            case REPAIR_DUE_TIME -> new IndexRepair.DueTime(Key.read(in), in.small());
            case EXPIRE -> new CleanUp.Expire(Key.read(in));
            case RECLAIM -> new CleanUp.Reclaim(EdgeKey.read(in));
            case DISCARD -> new CleanUp.Discard(Key.read(in));
            case ON_ERASE ->
                new CleanUp.OnErase(ObjectKey.read(in), in.small(), in.natural(), in.natural(), in.bool(), in.bool());
            case MIRROR_ROWS ->
                new MirrorWrite.Rows(in.small(), in.natural(), in.natural(), in.small(), in.list(KeyedRow::read));
            case STORE_MARK -> new MirrorWrite.StoreMark(Mark.read(in));
        };
    }

    private static Write readAllocate(ByteReader in) {
        ObjectKey near = ObjectKey.read(in);
        return new Write.Allocate(near.id(), near.type(), in.blob());
    }

    private static Write readErase(ByteReader in) {
        return new Write.Erase(
                ObjectKey.read(in),
                Condition.read(in),
                in.natural(),
                switch (in.u8()) {
                    case 0 -> null;
                    case 1 -> SharedEdges.KEEP;
                    case 2 -> SharedEdges.DELETE;
                    default -> throw new MalformedException("an erasure must keep or delete shared edges");
                });
    }

    private static <T> List<T> readParts(ByteReader in, Function<ByteReader, T> each, int most) {
        int count = in.small();
        if (count == 0 || count > most) {
            throw new MalformedException("a write cannot have " + count + " parts");
        }
        return in.items(count, each);
    }

    private static Write.Step readStep(ByteReader in) {
        Write.Kind kind = readKind(in);
        // Nested transactions are refused before they are decoded, since deep nesting would overflow the stack.
        if (!HOLDING_WRITES.contains(kind) && readBody(kind, in) instanceof Write.Step step) {
            return step;
        }
        throw new MalformedException("a transaction holds only ordinary writes and requirements");
    }

    private static Write readPrepared(ByteReader in) {
        Write.Kind kind = readKind(in);
        if (kind == Write.Kind.PREPARE) {
            throw new MalformedException("a prepare cannot hold another");
        }
        return readBody(kind, in);
    }

    private static OptionalLong readTime(ByteReader in) {
        return in.bool() ? OptionalLong.of(in.signed()) : OptionalLong.empty();
    }
}
