package dev.tao.protocol.write;

import dev.tao.protocol.AccessLevel;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Gates;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.schema.SharedEdges;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.Numbered;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One change, which is sent to one shard. A write's type says who may send it: {@link ByUser}, {@link ByOperator} or {@link
 * ByNode}. Its {@link Kind} selects its case in {@link WriteDecoder}, and its handler on the leader.
 *
 * <p>A stored idempotency key holds a hash of its write's encoding, so a released write must keep its bytes.
 */
public sealed interface Write {
    /** Each kind's code on the wire, which never changes, and its label in metrics. */
    enum Kind implements Numbered {
        ALLOCATE(0, "obj_add"),
        PUT(1, "obj_put"),
        UPDATE(2, "obj_update"),
        DELETE(3, "obj_delete"),
        CHANGE_TYPE(4, "assoc_change_type"),
        IMPORT(5, "import"),
        DELIVER(6, "deliver"),
        RESEND(7, "resend"),
        RECOUNT(8, "recount"),
        REQUIRE(9, "require"),
        TRANSACTION(10, "transaction"),
        GATE(11, "gate"),
        ERASE(12, "erase"),
        PURGE_TOMBSTONES(13, "purge_tombstones"),
        RESEND_ALL(14, "resend_all"),
        JOB_STEPS(15, "job_steps"),
        UPDATE_EDGE(16, "assoc_update"),
        ADD(17, "obj_update"),
        TRANSACTION_WITH_NEW_IDS(18, "transaction"),
        RESERVE_ID(19, "reserve_id"),
        PREPARE(20, "prepare"),
        CLAIM(21, "claim"),
        RESOLVE(22, "resolve"),
        ASK_OUTCOME(23, "ask_outcome"),
        REPAIR_ENTRIES(24, "repair_entries"),
        REPAIR_CLAIM(25, "repair_claim"),
        REPAIR_SUM(26, "repair_sum"),
        REPAIR_DUE_TIME(27, "repair_due_time"),
        EXPIRE(28, "expire"),
        RECLAIM(29, "reclaim"),
        DISCARD(30, "discard"),
        ON_ERASE(31, "on_erase"),
        MIRROR_ROWS(32, "mirror_rows"),
        STORE_MARK(33, "store_mark");

        private final int code;
        private final String operation;

        Kind(int code, String operation) {
            this.code = code;
            this.operation = operation;
        }

        @Override
        public int number() {
            return code;
        }
    }

    Kind kind();

    /** Returns the least access level that may make the write. */
    AccessLevel accessLevel();

    /** Returns an id on the write's shard. */
    long routedBy();

    /** Writes what follows the kind's code. */
    void writeBody(ByteWriter out);

    /** Returns the write's label in metrics, which is its name in the API if it has one. */
    default String operation() {
        return kind().operation;
    }

    default Condition condition() {
        return Condition.NONE;
    }

    /** Returns the encoded fields that the write stores, or the patch that it applies. */
    default Blob data() {
        return Blob.EMPTY;
    }

    /** Returns the size of all the fields that the write carries. */
    default int bytes() {
        return data().size();
    }

    /** Whether the write only creates objects under new ids. */
    default boolean onlyAllocates() {
        return false;
    }

    /** Whether the write must outrank every earlier write in the cluster, whichever database's clock stamped that. */
    default boolean followsAllShards() {
        return false;
    }

    default void write(ByteWriter out) {
        writeBody(out.u8(kind().code));
    }

    /** A write that any application may make. It cannot name a row of {@link SystemTypes}. */
    sealed interface ByUser extends Write {
        @Override
        default AccessLevel accessLevel() {
            return AccessLevel.APPLICATION;
        }
    }

    /** A repair, a mirror's write, or the start of a job that spans the cluster. It needs the admin token. */
    sealed interface ByOperator extends Write
            permits Resend, Recount, PurgeTombstones, ResendAll, IndexRepair, MirrorWrite {
        @Override
        default AccessLevel accessLevel() {
            return AccessLevel.ADMIN;
        }
    }

    /** A write that only the cluster's own nodes make. */
    sealed interface ByNode extends Write permits Deliver, Gate, JobSteps, TwoPhase, CleanUp {
        @Override
        default AccessLevel accessLevel() {
            return AccessLevel.NODE;
        }
    }

    /** A write that can be made alone or as a step of a transaction. */
    sealed interface Step extends ByUser {
        /** Returns the same step on another row of its type, or near that row, and with other fields if it has any. */
        Step with(Key other, Blob fields);

        /** Returns the row that it names. For a new object, that has its type and the id that it is to be near. */
        Key row();
    }

    /** A write that names one row or list, and goes to its shard. */
    sealed interface Keyed extends Write permits RowStep, Import, Erase, Resend, Recount, IndexRepair, CleanUp {
        GraphKey key();

        @Override
        default long routedBy() {
            return key().id();
        }
    }

    /** A step that names its row. */
    sealed interface RowStep extends Step, Keyed {
        @Override
        Key key();

        @Override
        default Key row() {
            return key();
        }
    }

    /** Steps that are made in order at one stamp, or not at all. They go to the first step's shard, which coordinates any others. */
    sealed interface OfSteps extends Write {
        List<Step> steps();

        @Override
        default long routedBy() {
            return steps().get(0).routedBy();
        }

        @Override
        default int bytes() {
            return steps().stream().mapToInt(Write::bytes).sum();
        }

        @Override
        default void writeBody(ByteWriter out) {
            out.list(steps(), Write::write);
        }
    }

    /** Creates an object under a new id, on the shard of {@code near}. */
    record Allocate(long near, int type, Blob data) implements Step {
        @Override
        public Kind kind() {
            return Kind.ALLOCATE;
        }

        @Override
        public Step with(Key other, Blob fields) {
            return new Allocate(other.id(), type, fields);
        }

        @Override
        public long routedBy() {
            return near;
        }

        @Override
        public Key row() {
            return new ObjectKey(near, type);
        }

        @Override
        public boolean onlyAllocates() {
            return true;
        }

        @Override
        public void writeBody(ByteWriter out) {
            new ObjectKey(near, type).write(out);
            out.blob(data);
        }
    }

    /** Creates or replaces an object or an edge. With no time, an edge keeps its own or gets the current time. */
    record Put(Key key, OptionalLong time, Blob data, Condition condition) implements RowStep {
        @Override
        public Kind kind() {
            return Kind.PUT;
        }

        @Override
        public Step with(Key other, Blob fields) {
            return new Put(other, time, fields, condition);
        }

        @Override
        public String operation() {
            return key instanceof EdgeKey ? "assoc_add" : RowStep.super.operation();
        }

        @Override
        public void writeBody(ByteWriter out) {
            key.write(out);
            condition.write(writeTime(time, out).blob(data));
        }
    }

    /** Patches the fields of an object that exists. */
    record Update(ObjectKey key, Blob data, Condition condition) implements RowStep {
        @Override
        public Kind kind() {
            return Kind.UPDATE;
        }

        @Override
        public Step with(Key other, Blob fields) {
            return new Update((ObjectKey) other, fields, condition);
        }

        @Override
        public void writeBody(ByteWriter out) {
            key.write(out);
            condition.write(out.blob(data));
        }
    }

    /** Patches an object that exists, and adds to other fields of it the numbers that {@code amounts} has in them. */
    record Add(ObjectKey key, Blob data, Blob amounts, Condition condition) implements RowStep {
        @Override
        public Kind kind() {
            return Kind.ADD;
        }

        @Override
        public Step with(Key other, Blob fields) {
            return new Add((ObjectKey) other, fields, amounts, condition);
        }

        @Override
        public void writeBody(ByteWriter out) {
            key.write(out);
            condition.write(out.blob(data).blob(amounts));
        }
    }

    /** Patches the fields of an edge that exists, and sets its time if one is given. */
    record UpdateEdge(EdgeKey key, OptionalLong time, Blob data, Condition condition) implements RowStep {
        @Override
        public Kind kind() {
            return Kind.UPDATE_EDGE;
        }

        @Override
        public Step with(Key other, Blob fields) {
            return new UpdateEdge((EdgeKey) other, time, fields, condition);
        }

        @Override
        public void writeBody(ByteWriter out) {
            key.write(out);
            condition.write(writeTime(time, out).blob(data));
        }
    }

    /** Replaces an object or an edge with a tombstone, whether or not it exists. */
    record Delete(Key key, Condition condition) implements RowStep {
        @Override
        public Kind kind() {
            return Kind.DELETE;
        }

        @Override
        public Step with(Key other, Blob fields) {
            return new Delete(other, condition);
        }

        @Override
        public String operation() {
            return key instanceof EdgeKey ? "assoc_delete" : RowStep.super.operation();
        }

        @Override
        public void writeBody(ByteWriter out) {
            key.write(out);
            condition.write(out);
        }
    }

    /** Moves an edge that exists to another type. */
    record ChangeType(EdgeKey key, int toType, Condition condition) implements RowStep {
        @Override
        public Kind kind() {
            return Kind.CHANGE_TYPE;
        }

        @Override
        public Step with(Key other, Blob fields) {
            return new ChangeType((EdgeKey) other, toType, condition);
        }

        public EdgeKey target() {
            return new EdgeKey(key.id(), toType, key.id2());
        }

        @Override
        public void writeBody(ByteWriter out) {
            key.write(out);
            condition.write(out.varint(toType));
        }
    }

    /** Writes nothing, and fails its transaction unless the condition holds. */
    record Require(Key key, Condition condition) implements RowStep {
        @Override
        public Kind kind() {
            return Kind.REQUIRE;
        }

        @Override
        public Step with(Key other, Blob fields) {
            return new Require(other, condition);
        }

        @Override
        public void writeBody(ByteWriter out) {
            key.write(out);
            condition.write(out);
        }
    }

    /** An application's transaction. */
    record Transaction(List<Step> steps) implements ByUser, OfSteps {
        @Override
        public Kind kind() {
            return Kind.TRANSACTION;
        }

        @Override
        public boolean onlyAllocates() {
            return steps.stream().allMatch(Write::onlyAllocates);
        }
    }

    /** A transaction in which steps name the objects that earlier ones make. */
    record TransactionWithNewIds(List<Step> steps, List<NewIdUse> uses) implements ByUser, OfSteps {
        @Override
        public Kind kind() {
            return Kind.TRANSACTION_WITH_NEW_IDS;
        }

        @Override
        public void writeBody(ByteWriter out) {
            out.list(steps, Write::write).list(uses, NewIdUse::write);
        }
    }

    /**
     * Like a put, but loses to any row that an ordinary write has touched, and to an imported edge with a later time.
     *
     * @param begunAt the cluster's highest stamp before the source was opened; a purge since then refuses the import
     */
    record Import(Key key, long time, Blob data, OptionalLong begunAt) implements ByUser, Keyed {
        public Import(Key key, long time, Blob data) {
            this(key, time, data, OptionalLong.empty());
        }

        @Override
        public Kind kind() {
            return Kind.IMPORT;
        }

        /** Stamps start above 0, so the encoding uses 0 for none. */
        public Import begunAt(long stamp) {
            return new Import(key, time, data, stamp == 0 ? OptionalLong.empty() : OptionalLong.of(stamp));
        }

        @Override
        public void writeBody(ByteWriter out) {
            key.write(out);
            out.signed(time).blob(data).varint(begunAt.orElse(0));
        }
    }

    /**
     * Deletes an object, marks it as erased, and queues the job that deletes its edges. The result has a step for each of
     * those rows, and the job's is the last.
     *
     * @param shared what to do with edges that have the id at an end of {@code any}; null refuses if that is ambiguous
     */
    record Erase(
            ObjectKey key,
            Condition condition,
            long jobNumber,
            @Nullable SharedEdges shared) implements ByUser, Keyed {
        @Override
        public Kind kind() {
            return Kind.ERASE;
        }

        @Override
        public boolean followsAllShards() {
            return true;
        }

        @Override
        public void writeBody(ByteWriter out) {
            key.write(out);
            condition.write(out);
            out.varint(jobNumber)
                    .u8(
                            shared == null
                                    ? 0
                                    : switch (shared) {
                                        case KEEP -> 1;
                                        case DELETE -> 2;
                                    });
        }
    }

    /** Derives again from a key's current row or tombstone, and sends the derived rows. */
    record Resend(Key key) implements ByOperator, Keyed {
        @Override
        public Kind kind() {
            return Kind.RESEND;
        }

        @Override
        public void writeBody(ByteWriter out) {
            key.write(out);
        }
    }

    /** Sets a list's count from its rows. */
    record Recount(ListKey key) implements ByOperator, Keyed {
        @Override
        public Kind kind() {
            return Kind.RECOUNT;
        }

        @Override
        public void writeBody(ByteWriter out) {
            key.write(out);
        }
    }

    /** Queues a purge of tombstones on shard 0. The result's key is the job's. */
    record PurgeTombstones(long jobNumber) implements ByOperator {
        @Override
        public Kind kind() {
            return Kind.PURGE_TOMBSTONES;
        }

        @Override
        public long routedBy() {
            return 0;
        }

        @Override
        public void writeBody(ByteWriter out) {
            out.varint(jobNumber);
        }
    }

    /** Queues, or restarts, the job on shard 0 that compares every derived row with its source. The result's key is the job's. */
    record ResendAll() implements ByOperator {
        @Override
        public Kind kind() {
            return Kind.RESEND_ALL;
        }

        @Override
        public long routedBy() {
            return 0;
        }

        @Override
        public void writeBody(ByteWriter out) {}
    }

    /**
     * Stores, at one stamp, those of a write's derived rows that outrank the stored rows.
     *
     * @param sentStamp the stamp of the outbox row that they come from
     * @param isAwaited whether a writer waits for it, and so for the entries that an earlier copy moved
     */
    record Deliver(List<DerivedRow> rows, long sentStamp, boolean isAwaited) implements ByNode {
        @Override
        public Kind kind() {
            return Kind.DELIVER;
        }

        @Override
        public long routedBy() {
            return rows.get(0).key().id();
        }

        @Override
        public int bytes() {
            return rows.stream().mapToInt(DerivedRow::bytes).sum();
        }

        @Override
        public void writeBody(ByteWriter out) {
            out.list(rows, DerivedRow::write).varint(sentStamp).bool(isAwaited);
        }
    }

    /** Raises a shard's gates and advances its stamp. */
    record Gate(int shard, Gates gates) implements ByNode {
        @Override
        public Kind kind() {
            return Kind.GATE;
        }

        @Override
        public long routedBy() {
            return shard;
        }

        @Override
        public void writeBody(ByteWriter out) {
            gates.write(out.varint(shard));
        }
    }

    /** A job's transaction. Unlike a user's, it may name rows of {@link SystemTypes} and of types that are being backfilled. */
    record JobSteps(List<Step> steps) implements ByNode, OfSteps {
        @Override
        public Kind kind() {
            return Kind.JOB_STEPS;
        }

        public static JobSteps of(Step... steps) {
            return new JobSteps(List.of(steps));
        }
    }

    static Write read(ByteReader in) {
        return WriteDecoder.read(in);
    }

    private static ByteWriter writeTime(OptionalLong time, ByteWriter out) {
        out.bool(time.isPresent());
        time.ifPresent(out::signed);
        return out;
    }
}
