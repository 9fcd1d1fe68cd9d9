package dev.tao.client;

import dev.tao.client.internal.Internals;
import dev.tao.client.internal.WriteEncoder;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.RequestId;
import dev.tao.protocol.write.Write;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.write.Inverse;
import java.time.Duration;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An operation that writes. Immutable: each setting returns a copy.
 *
 * @param <T> the type of its value
 */
public final class WriteOp<T> implements Op<T> {
    static {
        Internals.install(new InternalsImpl());
    }

    /** A {@link WriteEncoder} for a write that may be a step of a transaction. */
    interface StepEncoder {
        Write encode(Cluster cluster, long spread, Condition condition, StepIds ids);
    }

    private final String name;
    private final StepEncoder encoder;
    private final BiFunction<Schema, WriteResult, T> decoder;
    private final Condition condition;
    private final @Nullable RequestId requestId;
    private final Ticket ticket;
    private final @Nullable Duration deadline;

    WriteOp(String name, WriteEncoder encoder, BiFunction<Schema, WriteResult, T> decoder) {
        this(name, (cluster, spread, condition, ids) -> encoder.encode(cluster, spread, condition), decoder);
    }

    WriteOp(String name, StepEncoder encoder, BiFunction<Schema, WriteResult, T> decoder) {
        this(name, encoder, decoder, Condition.NONE, null, Ticket.NONE, null);
    }

    private WriteOp(
            String name,
            StepEncoder encoder,
            BiFunction<Schema, WriteResult, T> decoder,
            Condition condition,
            @Nullable RequestId requestId,
            Ticket ticket,
            @Nullable Duration deadline) {
        this.name = name;
        this.encoder = encoder;
        this.decoder = decoder;
        this.condition = condition;
        this.requestId = requestId;
        this.ticket = ticket;
        this.deadline = deadline;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public WriteOp<T> deadline(Duration deadline) {
        return new WriteOp<>(name, encoder, decoder, condition, requestId, ticket, CallScope.checkDeadline(deadline));
    }

    /**
     * Fails with {@code condition_failed} unless the row exists at a version.
     *
     * @param version the version that was read
     * @return a copy with this setting
     */
    public WriteOp<T> ifVersion(long version) {
        return new WriteOp<>(
                name, encoder, decoder, new Condition(version, condition.exists()), requestId, ticket, deadline);
    }

    /**
     * Fails with {@code condition_failed} unless the row's existence is as given.
     *
     * @param exists whether the row must exist or must not
     * @return a copy with this setting
     */
    public WriteOp<T> ifExists(boolean exists) {
        return new WriteOp<>(
                name, encoder, decoder, new Condition(condition.version(), exists), requestId, ticket, deadline);
    }

    /**
     * Makes the write take effect once however often, and from wherever, it is sent in the next 24 hours. Without a
     * key, only the client's own retries are recognised.
     *
     * @param key names this write and no other
     * @return a copy with this setting
     */
    public WriteOp<T> requestId(String key) {
        if (key.isBlank()) {
            throw TaoException.invalid("a request id must not be empty");
        }
        return new WriteOp<>(name, encoder, decoder, condition, RequestId.ofKey(key), ticket, deadline);
    }

    /**
     * Orders the write after a ticket's writes, and includes them in its result's ticket.
     *
     * @param writes the ticket
     * @return a copy with this setting
     */
    public WriteOp<T> ticket(Ticket writes) {
        return new WriteOp<>(name, encoder, decoder, condition, requestId, ticket.and(writes), deadline);
    }

    Ticket ticket() {
        return ticket;
    }

    @Nullable
    Duration ownDeadline() {
        return deadline;
    }

    boolean hasRequestId() {
        return requestId != null;
    }

    Write encode(Cluster cluster, long spread, StepIds ids) {
        Write write = encoder.encode(cluster, spread, condition, ids);
        if (!condition.equals(Condition.NONE) && !write.condition().equals(condition)) {
            throw TaoException.invalid("obj_add and imports take no if_version or if_exists");
        }
        return write;
    }

    ClientCall.Apply toCall(Cluster cluster, Supplier<RequestId> ownIds, WrittenStamps written) {
        RequestId request = requestId == null ? ownIds.get() : requestId;
        Write write = encode(cluster, request.spread(), StepIds.ALONE);
        // An import's rank already makes it safe to repeat, so it needs no idempotency record.
        return new ClientCall.Apply(new WriteRequest(
                write instanceof Write.Import ? requestId : request,
                requestId == null,
                requestId == null ? written.recent() : 0,
                Math.max(written.newest(), written.checked(ticket).newest()),
                write));
    }

    Result<T> toResult(Schema schema, WriteResult result, Inverse derived, Ticket covering) {
        ReplyDecoder.throwIfRefused(schema, result);
        return new Result<>(
                decoder.apply(schema, result),
                result.stamp(),
                0,
                result.outcome() == Outcome.CREATED,
                result.inverse(),
                covering,
                derived);
    }
}
