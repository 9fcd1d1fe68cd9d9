package dev.tao.client;

import dev.tao.protocol.Ids;
import dev.tao.protocol.Limits;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Outcome;
import dev.tao.protocol.write.Write;
import dev.tao.schema.AssocType;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.Fields;
import dev.tao.schema.Increments;
import dev.tao.schema.ObjectType;
import dev.tao.schema.Schema;
import dev.tao.schema.SharedEdges;
import dev.tao.schema.TaoException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * An operation that has not run yet. Give it to {@link Tao#call}, {@link Tao#submit} or {@link Tao#batch}, as often as
 * you like. Its types, ids and fields are checked when it runs.
 *
 * @param <T> the type of its value
 */
public sealed interface Op<T> permits ReadOp, WriteOp {
    /** {@return the kind of operation, such as {@code obj_get} or {@code feed}, for logs and metrics} */
    String name();

    /**
     * Sets how long this operation may take, in place of the client's deadline. It covers retries and every read of a
     * query, from when the operation starts.
     *
     * @param deadline positive
     * @return a copy with this deadline
     */
    Op<T> deadline(Duration deadline);

    /**
     * Creates an object under a new id.
     *
     * @param type the object type
     * @param fields values by name
     * @return the operation, whose value is the object
     */
    static WriteOp<TaoObject> objAdd(String type, Fields fields) {
        return allocate(type, fields, null);
    }

    /**
     * Creates an object under a new id, on the same shard as another.
     *
     * @param type the object type
     * @param fields values by name
     * @param near an id on the shard that is to hold the object
     * @return the operation, whose value is the object
     */
    static WriteOp<TaoObject> objAdd(String type, Fields fields, long near) {
        return allocate(type, fields, near);
    }

    /**
     * Creates an object under the given id, or replaces all of its fields.
     *
     * @param type the object type
     * @param id the object's id
     * @param fields values by name
     * @return the operation, whose value is the object
     */
    static WriteOp<TaoObject> objPut(String type, long id, Fields fields) {
        return new WriteOp<>(
                "obj_put",
                (cluster, spread, condition, ids) -> new Write.Put(
                        ids.objectKey(cluster.schema(), type, id),
                        OptionalLong.empty(),
                        ids.data(cluster.schema().objectType(type), fields),
                        condition),
                ReplyDecoder::writtenObject);
    }

    /**
     * Reads an object.
     *
     * @param type the object type
     * @param id the object's id
     * @return the operation, whose value is the object, if there is one
     */
    static ReadOp<Optional<TaoObject>> objGet(String type, long id) {
        return ReadOp.single("obj_get", schema -> new Read.Get(objectKey(schema, type, id)), ReplyDecoder::object)
                .ofObjects(schema -> List.of(type));
    }

    /**
     * Reads whichever object has the id. Fails with {@code ambiguous_id} if objects of two types do.
     *
     * @param id the object's id
     * @return the operation, whose value is the object, if there is one
     */
    static ReadOp<Optional<TaoObject>> objGet(long id) {
        return ReadOp.serial("obj_get", reader -> UntypedGet.read(reader, id))
                .ofObjects(schema -> List.of(AssocType.ANY));
    }

    /**
     * Finds the object that holds a value of a unique field. Fails with {@code unknown_type} if the field is not unique.
     *
     * @param type the object type
     * @param field a field that is declared {@code unique}
     * @param value as {@link Fields} takes it
     * @return the operation, whose value is the object, if there is one
     */
    static ReadOp<Optional<TaoObject>> objFind(String type, String field, Object value) {
        Fields wanted = Fields.of(field, value);
        return ReadOp.serial(
                        "obj_find",
                        reader ->
                                reader.withCurrentIndexes(() -> FindQuery.read(reader, type, field, wanted.get(field))))
                .ofObjects(schema -> List.of(type));
    }

    /**
     * Reads a page of all the objects of a type, from the databases, in an order that means nothing but does not change. A page that has taken half of the deadline
     * ends early, with a {@code next}.
     *
     * @param type the object type
     * @param limit the most to return; no more than 1,000 are
     * @param after an earlier page's {@code next}, or null for the first page
     * @return the operation, whose value is the page
     */
    static ReadOp<Page<TaoObject>> objScan(String type, int limit, @Nullable String after) {
        return new ReadOp<Page<TaoObject>>(
                        "obj_scan",
                        new ReadOp.Composite<>(reader -> ScanQuery.read(reader, type, limit, after), ReadOp.Width.WIDE),
                        null,
                        next -> objScan(type, limit, next))
                .ofObjects(schema -> List.of(type));
    }

    /**
     * Sets the given fields, and unsets those given as null. Fails with {@code not_found} if there is no such object.
     *
     * @param type the object type
     * @param id the object's id
     * @param fields values by name
     * @return the operation, whose value is the whole object
     */
    static WriteOp<TaoObject> objUpdate(String type, long id, Fields fields) {
        return new WriteOp<>(
                "obj_update",
                (cluster, spread, condition, ids) -> new Write.Update(
                        ids.objectKey(cluster.schema(), type, id),
                        ids.patch(cluster.schema().objectType(type), fields),
                        condition),
                ReplyDecoder::writtenObject);
    }

    /**
     * Adds to {@code int} or {@code float} fields, each from its default or else 0 if it has no value. Fails with {@code
     * not_found} if there is no such object, and with {@code invalid_request} if a field would overflow.
     *
     * @param type the object type
     * @param id the object's id
     * @param amounts by name, what to add to each field; negative to subtract
     * @return the operation, whose value is the whole object
     */
    static WriteOp<TaoObject> objIncrement(String type, long id, Fields amounts) {
        return objIncrement(type, id, amounts, Fields.NONE);
    }

    /**
     * Adds to some fields, as {@link #objIncrement(String, long, Fields)} does, and in the same write sets others, as
     * {@link #objUpdate} does.
     *
     * @param type the object type
     * @param id the object's id
     * @param amounts by name, what to add to each field; negative to subtract
     * @param fields values by name, of other fields
     * @return the operation, whose value is the whole object
     */
    static WriteOp<TaoObject> objIncrement(String type, long id, Fields amounts, Fields fields) {
        return new WriteOp<>(
                "obj_update",
                (cluster, spread, condition, ids) -> {
                    ObjectKey key = ids.objectKey(cluster.schema(), type, id);
                    ObjectType declared = key.typeIn(cluster.schema());
                    return new Write.Add(
                            key, ids.patch(declared, fields), Increments.encode(declared, amounts, fields), condition);
                },
                ReplyDecoder::writtenObject);
    }

    /**
     * Deletes an object, but not its edges.
     *
     * @param type the object type
     * @param id the object's id
     * @return the operation, whose value is whether there was one
     */
    static WriteOp<Boolean> objDelete(String type, long id) {
        return new WriteOp<>(
                "obj_delete",
                (cluster, spread, condition, ids) ->
                        new Write.Delete(ids.objectKey(cluster.schema(), type, id), condition),
                ReplyDecoder::deleted);
    }

    /**
     * Adds an edge at the present time, or replaces all of its fields and keeps its time.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @param fields values by name
     * @return the operation, whose value is the edge
     */
    static WriteOp<Assoc> assocAdd(long id1, String atype, long id2, Fields fields) {
        return putEdge(id1, atype, id2, OptionalLong.empty(), fields);
    }

    /**
     * Adds an edge, or replaces its time and all of its fields.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @param time the edge's time, which orders its list
     * @param fields values by name
     * @return the operation, whose value is the edge
     */
    static WriteOp<Assoc> assocAdd(long id1, String atype, long id2, long time, Fields fields) {
        return putEdge(id1, atype, id2, OptionalLong.of(time), fields);
    }

    /**
     * Sets the given fields of an edge, unsets those given as null, and keeps its time. Fails with {@code not_found} if
     * there is no such edge.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @param fields values by name
     * @return the operation, whose value is the whole edge
     */
    static WriteOp<Assoc> assocUpdate(long id1, String atype, long id2, Fields fields) {
        return updateEdge(id1, atype, id2, OptionalLong.empty(), fields);
    }

    /**
     * Sets an edge's time and the given fields, and unsets those given as null. Fails with {@code not_found} if there
     * is no such edge.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @param time the edge's time, which orders its list
     * @param fields values by name
     * @return the operation, whose value is the whole edge
     */
    static WriteOp<Assoc> assocUpdate(long id1, String atype, long id2, long time, Fields fields) {
        return updateEdge(id1, atype, id2, OptionalLong.of(time), fields);
    }

    /**
     * Deletes an edge and its inverse.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @return the operation, whose value is whether there was one
     */
    static WriteOp<Boolean> assocDelete(long id1, String atype, long id2) {
        return new WriteOp<>(
                "assoc_delete",
                (cluster, spread, condition, ids) ->
                        new Write.Delete(ids.edgeKey(cluster.schema(), id1, atype, id2), condition),
                ReplyDecoder::deleted);
    }

    /**
     * Moves an edge to another type, with its time and the fields of the same name. Fails with {@code not_found} if
     * there is no such edge.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @param to the new association type
     * @return the operation, whose value is the new edge
     */
    static WriteOp<Assoc> assocChangeType(long id1, String atype, long id2, String to) {
        return new WriteOp<>(
                "assoc_change_type",
                (cluster, spread, condition, ids) -> {
                    EdgeKey key = ids.edgeKey(cluster.schema(), id1, atype, id2);
                    AssocType source = key.typeIn(cluster.schema());
                    AssocType target = StepIds.writable(cluster.schema(), to);
                    source.requireSameEnds(target);
                    FieldCodec.checkConvertible(source, target);
                    return new Write.ChangeType(key, target.number(), condition);
                },
                ReplyDecoder::writtenAssoc);
    }

    /**
     * Reads one edge.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @return the operation, whose value is the edge, if there is one
     */
    static ReadOp<Optional<Assoc>> assocGet(long id1, String atype, long id2) {
        return assocGet(id1, atype, id2, Range.ALL);
    }

    /**
     * Reads one edge, if it lies in a range.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @param range which edges, and how many
     * @return the operation, whose value is the edge, if there is one
     */
    static ReadOp<Optional<Assoc>> assocGet(long id1, String atype, long id2, Range range) {
        if (!range.excluded().isEmpty()) {
            throw TaoException.invalid("a read of one edge takes no except");
        }
        return ReadOp.single(
                "assoc_get",
                schema -> new Read.Members(
                        listKey(schema, id1, atype), range.window(id1, atype), List.of(Ids.check("id2", id2))),
                (schema, key, answer) -> ReplyDecoder.page(schema, key, answer, range).items().stream()
                        .findFirst());
    }

    /**
     * Reads the edges to any of some ids that lie in a range.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2s up to 6,000 ids
     * @param range which edges, and how many
     * @return the operation, whose value is the edges, in the range's order
     */
    static ReadOp<Page<Assoc>> assocGet(long id1, String atype, Collection<Long> id2s, Range range) {
        List<Long> distinct = id2s.stream().distinct().toList();
        return new ListQuery(new ListName(id1, atype), range, (list, window) -> {
                    if (distinct.size() > Limits.ASSOC_GET_IDS) {
                        throw new TaoException(
                                ErrorCode.TOO_LARGE,
                                "assoc_get takes at most " + Limits.ASSOC_GET_IDS + " ids, not " + distinct.size());
                    }
                    distinct.forEach(id2 -> Ids.check("id2", id2));
                    return new Read.Members(list, window, distinct);
                })
                .toOp("assoc_get", next -> assocGet(id1, atype, distinct, next));
    }

    /**
     * Counts the edges of a list.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @return the operation, whose value is the count
     */
    static ReadOp<Long> assocCount(long id1, String atype) {
        return ReadOp.single(
                "assoc_count",
                schema -> new Read.Count(listKey(schema, id1, atype)),
                (schema, key, answer) -> ((Answer.Length) answer).count());
    }

    /**
     * Counts the edges of a list between a range's times, and stops at its limit. It costs as much as reading them, and fails with {@code too_large} after half of the deadline.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param range such as {@code Range.newest(100).low(lastSeen + 1)}; {@link Range#ALL} has no limit
     * @return the operation, whose value is the count
     */
    static ReadOp<Long> assocCount(long id1, String atype, Range range) {
        return ReadOp.serial(
                "assoc_count", reader -> CountQuery.read(reader, listKey(reader.schema(), id1, atype), range));
    }

    /**
     * Reads a list's count with the sums that the schema declares for it. While a new sum is being filled this is {@code
     * unavailable}, and {@link #assocCount} is not.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @return the operation, whose value is the count and the sums
     */
    static ReadOp<Totals> assocTotals(long id1, String atype) {
        return ReadOp.serial(
                "assoc_count", reader -> reader.withCurrentIndexes(() -> TotalsQuery.read(reader, id1, atype)));
    }

    /**
     * Reads a page of a list.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param range which edges, and how many
     * @return the operation, whose value is the page
     */
    static ReadOp<Page<Assoc>> assocRange(long id1, String atype, Range range) {
        return new ListQuery(new ListName(id1, atype), range, Read.Range::new)
                .toOp("assoc_range", next -> assocRange(id1, atype, next));
    }

    /**
     * Reads a page of edges, each with the object at its {@code id2}. Large objects end the page early, with a {@code
     * next}.
     *
     * @param edges a read of a page of edges
     * @return the operation, whose value is the page
     */
    static ReadOp<Page<Expanded>> expand(ReadOp<Page<Assoc>> edges) {
        return ExpandQuery.of(edges);
    }

    /**
     * Reads the ids that are in both of two lists, in the order of the shorter.
     *
     * @param id the id that owns one list
     * @param atype that list's association type
     * @param otherId the id that owns the other list
     * @param otherAtype the other list's association type
     * @param limit the most to return
     * @param after an earlier page's {@code next}, or null for the first page
     * @return the operation, whose value is a page of ids
     */
    static ReadOp<Page<Long>> intersect(
            long id, String atype, long otherId, String otherAtype, int limit, @Nullable String after) {
        return new ReadOp<>(
                "intersect",
                new ReadOp.Composite<>(
                        reader -> IntersectionQuery.read(
                                reader,
                                listKey(reader.schema(), id, atype),
                                listKey(reader.schema(), otherId, otherAtype),
                                limit,
                                after),
                        ReadOp.Width.NARROW),
                null,
                next -> intersect(id, atype, otherId, otherAtype, limit, next));
    }

    /**
     * Merges the lists of all of an id's neighbours, newest first.
     *
     * @param id the id whose feed it is
     * @param via the association type that leads to the neighbours
     * @param atype the association type of the merged lists
     * @param range which edges, and how many
     * @return the operation, whose value is the page
     */
    static ReadOp<Page<Assoc>> feed(long id, String via, String atype, Range range) {
        return feed(Feed.of(id, via, atype), range);
    }

    /**
     * Merges a feed's lists, newest first.
     *
     * @param feed which lists
     * @param range which edges, and how many
     * @return the operation, whose value is the page
     */
    static ReadOp<Page<Assoc>> feed(Feed feed, Range range) {
        return new ReadOp<Page<Assoc>>(
                        "feed",
                        new ReadOp.Composite<>(reader -> FeedQuery.read(reader, feed, range), ReadOp.Width.WIDE),
                        feed::cursorAfter,
                        next -> feed(feed, range.after(next)))
                .ofObjects(schema -> feed.atypes().stream()
                        .map(atype -> schema.assocType(atype).to())
                        .toList());
    }

    /**
     * Makes up to 100 writes and requirements on any shards, in order, all or none. Conditions go on the steps, and a
     * request id or a deadline on the whole. A failure has the lowest {@linkplain dev.tao.schema.TaoException#step step}
     * that failed.
     *
     * @param steps writes and requirements
     * @return the operation, whose value is each step's result
     */
    static WriteOp<Batch> transaction(List<? extends WriteOp<?>> steps) {
        return TransactionOps.of(steps);
    }

    /**
     * Stands for the id of the object that an earlier step of a transaction creates. A later step may give it as an id,
     * as {@code near}, or as the value of an {@code id} field. It is a negative number, and no id outside a transaction.
     *
     * <pre>{@code
     * tao.transaction(Op.objAdd("post", fields), Op.assocAdd(7, "posted", Op.newId(0), Fields.NONE));
     * }</pre>
     *
     * @param step the position of an {@link #objAdd} among the steps, from 0
     * @return the placeholder
     */
    static long newId(int step) {
        return StepIds.placeholder(step);
    }

    /**
     * Fails its transaction unless the object exists, or else meets the condition that is added to this step.
     *
     * @param type the object type
     * @param id the object's id
     * @return the operation, whose value is whether it exists
     */
    static WriteOp<Boolean> requireObject(String type, long id) {
        return require((schema, ids) -> ids.objectKey(schema, type, id));
    }

    /**
     * Fails its transaction unless the edge exists, or else meets the condition that is added to this step.
     *
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @return the operation, whose value is whether it exists
     */
    static WriteOp<Boolean> requireAssoc(long id1, String atype, long id2) {
        return require((schema, ids) -> ids.edgeKey(schema, id1, atype, id2));
    }

    /**
     * Deletes an object, and starts the job that deletes the edges from it and to it. Fails with {@code ambiguous_id}
     * if the schema has an end of {@code any} and another type has the same id.
     *
     * @param type the object type
     * @param id the object's id
     * @return the operation, whose value is the job
     */
    static WriteOp<Job> erase(String type, long id) {
        return erasure(type, id, null);
    }

    /**
     * Erases an object, and says what becomes of the edges that have its id at an end of {@code any}.
     *
     * @param type the object type
     * @param id the object's id
     * @param shared whether those edges are kept or deleted
     * @return the operation, whose value is the job
     */
    static WriteOp<Job> erase(String type, long id, SharedEdges shared) {
        return erasure(type, id, shared);
    }

    /**
     * Reads a job's progress.
     *
     * @param id a {@link Job#id}
     * @return the operation, whose value is the job, if there is one
     */
    static ReadOp<Optional<Job>> job(String id) {
        return ReadOp.composite("job", reader -> Job.read(reader, id)).latest();
    }

    /**
     * Reads the next changes. A page never ends inside a transaction, so it can pass its limit by the rest of one.
     *
     * @param after a page's {@code next}, {@link ChangeFeed#NOW}, or null for the oldest change kept
     * @param limit the most to return
     * @param wait how long to wait, up to a minute, while there is none
     * @return the operation, whose value is the page
     */
    static ReadOp<ChangePage> changes(@Nullable String after, int limit, Duration wait) {
        return changes(after, limit, wait, List.of());
    }

    /**
     * Reads the next changes to the rows of some types. A page that has spent half of the deadline on other changes ends early, perhaps empty.
     *
     * @param after a page's {@code next}, {@link ChangeFeed#NOW}, or null for the oldest change kept
     * @param limit the most to return
     * @param wait how long to wait, up to a minute, while there is none
     * @param types names of object and association types, which do not stand for their inverses; none means all
     * @return the operation, whose value is the page
     */
    static ReadOp<ChangePage> changes(@Nullable String after, int limit, Duration wait, Collection<String> types) {
        Set<String> wanted = Set.copyOf(types);
        return ReadOp.composite("changes", reader -> ChangePageReader.read(reader, after, limit, wait, wanted));
    }

    private static WriteOp<Job> erasure(String type, long id, @Nullable SharedEdges shared) {
        return new WriteOp<>(
                "erase",
                (cluster, spread, condition) ->
                        new Write.Erase(objectKey(cluster.schema(), type, id), condition, spread, shared),
                (schema, result) ->
                        Job.queued(result.steps().get(result.steps().size() - 1).key()));
    }

    private static WriteOp<Boolean> require(BiFunction<Schema, StepIds, Key> key) {
        return new WriteOp<>(
                "require",
                (cluster, spread, condition, ids) -> new Write.Require(
                        key.apply(cluster.schema(), ids),
                        condition.equals(Condition.NONE) ? new Condition(null, true) : condition),
                (schema, result) -> result.outcome() != Outcome.ABSENT);
    }

    private static WriteOp<TaoObject> allocate(String type, Fields fields, @Nullable Long near) {
        return new WriteOp<>(
                "obj_add",
                (cluster, spread, condition, ids) -> new Write.Allocate(
                        near == null ? spread : ids.near(near),
                        cluster.schema().objectType(type).number(),
                        ids.data(cluster.schema().objectType(type), fields)),
                ReplyDecoder::writtenObject);
    }

    private static WriteOp<Assoc> putEdge(long id1, String atype, long id2, OptionalLong time, Fields fields) {
        return new WriteOp<>(
                "assoc_add",
                (cluster, spread, condition, ids) -> new Write.Put(
                        ids.edgeKey(cluster.schema(), id1, atype, id2),
                        time,
                        ids.data(cluster.schema().assocType(atype), fields),
                        condition),
                ReplyDecoder::writtenAssoc);
    }

    private static WriteOp<Assoc> updateEdge(long id1, String atype, long id2, OptionalLong time, Fields fields) {
        return new WriteOp<>(
                "assoc_update",
                (cluster, spread, condition, ids) -> new Write.UpdateEdge(
                        ids.edgeKey(cluster.schema(), id1, atype, id2),
                        time,
                        ids.patch(cluster.schema().assocType(atype), fields),
                        condition),
                ReplyDecoder::writtenAssoc);
    }

    private static ObjectKey objectKey(Schema schema, String type, long id) {
        return new ObjectKey(Ids.check("id", id), schema.objectType(type).number());
    }

    private static ListKey listKey(Schema schema, long id1, String atype) {
        return new ListName(id1, atype).keyIn(schema);
    }
}
