package dev.tao.server.gateway;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tao.client.Feed;
import dev.tao.client.Op;
import dev.tao.client.Range;
import dev.tao.protocol.Limits;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import dev.tao.schema.SharedEdges;
import dev.tao.schema.TaoException;
import dev.tao.schema.UniqueIndex;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every operation, defined once for its route and for batches. Where two rows could match, the earlier wins. */
final class OperationTable {
    static final int DEFAULT_LIMIT = 50;

    private static final int DEFAULT_CHANGES = 1000;
    private static final List<String> NONE = List.of();
    private static final List<String> CONDITIONS = List.of("if_version", "if_exists");
    private static final List<String> RANGE =
            List.of("limit", "pos", "after", "order", "high", "low", "except", "expand", "fields", "cursors");
    private static final List<String> FIELDS = List.of("fields");
    private static final List<HttpOperation> ALL = List.of(
            HttpOperation.of("obj_add", "POST /v1/objects/{type}", List.of("fields", "near"), (schema, args) -> {
                String type = args.text("type");
                Fields fields = objectFields(schema, args);
                return OperationPlan.object(
                        args.has("near") ? Op.objAdd(type, fields, args.writtenId("near")) : Op.objAdd(type, fields));
            }),
            HttpOperation.of(
                    "obj_put",
                    "PUT /v1/objects/{type}/{id}",
                    with(CONDITIONS, "fields"),
                    (schema, args) -> OperationPlan.object(
                            Op.objPut(args.text("type"), args.writtenId("id"), objectFields(schema, args)))),
            HttpOperation.of("obj_get", "GET /v1/objects/{type}/{id}", FIELDS, (schema, args) -> {
                        String type = args.text("type");
                        long id = args.id("id");
                        return OperationPlan.objectIfAny(
                                args.project(Op.objGet(type, id)), () -> ProblemDetails.noSuchObject(type, id));
                    })
                    .when(args -> args.mentions("type")),
            HttpOperation.of("obj_find", FindUrl.LINE, List.of("field", "value", "fields"), OperationTable::find)
                    .when(args -> args.mentions("field")),
            HttpOperation.of(
                    "obj_scan",
                    FindUrl.LINE,
                    List.of("limit", "after", "fields", "cursors"),
                    (schema, args) -> OperationPlan.objects(
                            args.project(Op.objScan(args.text("type"), args.limit(DEFAULT_LIMIT), args.cursor())),
                            args.isSet("cursors"))),
            HttpOperation.of("obj_get", "GET /v1/objects/{id}", FIELDS, (schema, args) -> {
                long id = args.id("id");
                return OperationPlan.objectIfAny(
                        args.project(Op.objGet(id)), () -> ProblemDetails.noSuchObject("object", id));
            }),
            HttpOperation.of(
                    "obj_update",
                    "PATCH /v1/objects/{type}/{id}",
                    with(CONDITIONS, "fields", "add"),
                    OperationTable::update),
            HttpOperation.of(
                    "obj_delete",
                    "DELETE /v1/objects/{type}/{id}",
                    CONDITIONS,
                    (schema, args) -> OperationPlan.deleted(Op.objDelete(args.text("type"), args.writtenId("id")))),
            HttpOperation.of(
                    "assoc_add",
                    "PUT /v1/assocs/{id1}/{atype}/{id2}",
                    with(CONDITIONS, "time", "fields"),
                    (schema, args) -> writeAssoc(schema, args, false)),
            HttpOperation.of(
                    "assoc_update",
                    "PATCH /v1/assocs/{id1}/{atype}/{id2}",
                    with(CONDITIONS, "time", "fields"),
                    (schema, args) -> writeAssoc(schema, args, true)),
            HttpOperation.of(
                    "assoc_delete",
                    "DELETE /v1/assocs/{id1}/{atype}/{id2}",
                    CONDITIONS,
                    (schema, args) -> OperationPlan.deleted(
                            Op.assocDelete(args.writtenId("id1"), args.text("atype"), args.writtenId("id2")))),
            HttpOperation.of(
                    "assoc_change_type",
                    "POST /v1/assocs/{id1}/{atype}/{id2}/change-type",
                    with(CONDITIONS, "to"),
                    (schema, args) -> OperationPlan.assoc(Op.assocChangeType(
                            args.writtenId("id1"), args.text("atype"), args.writtenId("id2"), args.text("to")))),
            HttpOperation.of(
                    "assoc_count",
                    "GET /v1/assocs/{id1}/{atype}/count",
                    List.of("high", "low", "limit", "sums"),
                    OperationTable::count),
            HttpOperation.of(
                            "assoc_get",
                            "GET /v1/assocs/{id1}/{atype}/{id2}",
                            List.of("high", "low"),
                            (schema, args) -> {
                                long id1 = args.id("id1");
                                String atype = args.text("atype");
                                long id2 = args.id("id2");
                                return OperationPlan.assocIfAny(
                                        Op.assocGet(id1, atype, id2, args.range(1)),
                                        () -> ProblemDetails.noSuchAssoc(id1, atype, id2)
                                                + (isTimed(args) ? " in that time range" : ""));
                            })
                    .when(args -> !args.isArray("id2")),
            HttpOperation.of("assoc_get", "GET /v1/assocs/{id1}/{atype}", with(RANGE, "id2"), (schema, args) -> {
                        Range range = args.range(Limits.ASSOC_GET_IDS);
                        return OperationPlan.page(
                                Op.assocGet(args.id("id1"), args.text("atype"), args.ids("id2"), range), args);
                    })
                    .when(args -> args.has("id2")),
            HttpOperation.of("assoc_time_range", "GET /v1/assocs/{id1}/{atype}", RANGE, OperationTable::range)
                    .when(OperationTable::isTimed),
            HttpOperation.of("assoc_range", "GET /v1/assocs/{id1}/{atype}", RANGE, OperationTable::range),
            HttpOperation.of("intersect", "GET /v1/intersect", List.of(Args.LIST, "limit", "after"), (schema, args) -> {
                List<Args.ListName> lists = args.twoLists();
                return OperationPlan.ids(Op.intersect(
                        lists.get(0).id(),
                        lists.get(0).atype(),
                        lists.get(1).id(),
                        lists.get(1).atype(),
                        args.limit(DEFAULT_LIMIT),
                        args.cursor()));
            }),
            HttpOperation.of(
                    "feed",
                    "GET /v1/feed/{id}/{via}/{atype}",
                    List.of(
                            "limit",
                            "after",
                            "high",
                            "low",
                            "self",
                            "except",
                            "except_via",
                            "expand",
                            "fields",
                            "cursors"),
                    OperationTable::feed),
            HttpOperation.of(
                    "erase",
                    "POST /v1/objects/{type}/{id}/erase",
                    with(CONDITIONS, "shared_edges"),
                    OperationTable::erase),
            HttpOperation.of(
                    "job", "GET /v1/jobs/{job}", NONE, (schema, args) -> OperationPlan.jobIfAny(args.text("job"))),
            HttpOperation.of(
                    "changes",
                    "GET /v1/changes",
                    List.of("after", "limit", "wait", "type"),
                    (schema, args) -> OperationPlan.changes(Op.changes(
                            args.cursor(),
                            args.limit(DEFAULT_CHANGES),
                            Duration.ofMillis(args.has("wait") ? args.integer("wait") : 0),
                            changedTypes(args)))));

    static final String TRANSACTIONS = "POST /v1/transactions";

    /** What a transaction takes beside the writes. */
    private static final List<HttpOperation> REQUIREMENTS = List.of(
            HttpOperation.of(
                    "require_object",
                    TRANSACTIONS,
                    with(CONDITIONS, "type", "id"),
                    (schema, args) -> OperationPlan.exists(Op.requireObject(args.text("type"), args.writtenId("id")))),
            HttpOperation.of(
                    "require_assoc",
                    TRANSACTIONS,
                    with(CONDITIONS, "id1", "atype", "id2"),
                    (schema, args) -> OperationPlan.exists(
                            Op.requireAssoc(args.writtenId("id1"), args.text("atype"), args.writtenId("id2")))));

    private static final Map<String, List<HttpOperation>> STEPS = groupedBy(
            HttpOperation::name,
            Stream.concat(
                    ALL.stream()
                            .filter(operation ->
                                    operation.writes() && !operation.name().equals("erase")),
                    REQUIREMENTS.stream()));

    static final Map<Route, List<HttpOperation>> BY_ROUTE = groupedBy(HttpOperation::route, ALL.stream());
    private static final Map<String, List<HttpOperation>> BY_NAME = groupedBy(HttpOperation::name, ALL.stream());

    private OperationTable() {}

    /** The operation that an element of a batch names. */
    static HttpOperation named(Args args) {
        String name = args.text("op");
        List<HttpOperation> candidates = BY_NAME.get(name);
        if (candidates == null) {
            throw TaoException.invalid("there is no op " + TaoException.quote(name) + "; a batch takes "
                    + String.join(", ", BY_NAME.keySet()));
        }
        return HttpOperation.choose(candidates, args);
    }

    /** The operation that an element of a transaction names. */
    static HttpOperation step(Args args) {
        String name = args.text("op");
        Args.checkName("a transaction", "op", name, STEPS.keySet());
        return HttpOperation.choose(requireNonNull(STEPS.get(name)), args);
    }

    static boolean isWrite(JsonNode element) {
        List<HttpOperation> named = BY_NAME.get(element.path("op").asText());
        return named != null && named.get(0).writes();
    }

    private static OperationPlan<?> find(Schema schema, Args args) {
        String type = args.text("type");
        UniqueIndex key = schema.uniqueKey(type, args.text("field"));
        return OperationPlan.objectIfAny(
                args.project(Op.objFind(type, key.field().name(), args.valueOf(key.field()))),
                () -> ProblemDetails.noSuchOwner(key));
    }

    private static OperationPlan<?> update(Schema schema, Args args) {
        String type = args.text("type");
        long id = args.writtenId("id");
        Fields fields = objectFields(schema, args);
        return OperationPlan.object(
                args.has("add") ? Op.objIncrement(type, id, args.amounts(), fields) : Op.objUpdate(type, id, fields));
    }

    private static OperationPlan<?> writeAssoc(Schema schema, Args args, boolean isUpdate) {
        long id1 = args.writtenId("id1");
        String atype = args.text("atype");
        long id2 = args.writtenId("id2");
        Fields fields = args.fields(schema.assocType(atype));
        if (!args.has("time")) {
            return OperationPlan.assoc(
                    isUpdate ? Op.assocUpdate(id1, atype, id2, fields) : Op.assocAdd(id1, atype, id2, fields));
        }
        long time = args.integer("time");
        return OperationPlan.assoc(
                isUpdate ? Op.assocUpdate(id1, atype, id2, time, fields) : Op.assocAdd(id1, atype, id2, time, fields));
    }

    private static OperationPlan<?> count(Schema schema, Args args) {
        long id1 = args.id("id1");
        String atype = args.text("atype");
        if (isTimed(args) || args.has("limit")) {
            if (args.isSet("sums")) {
                throw TaoException.invalid("sums are kept only of whole lists, so they take no high, low or limit");
            }
            return OperationPlan.count(Op.assocCount(id1, atype, args.range(Integer.MAX_VALUE)));
        }
        boolean hasSums =
                !schema.indexes().sumsOf(schema.assocType(atype).number()).isEmpty();
        return (!args.has("sums") || args.bool("sums")) && hasSums
                ? OperationPlan.totals(Op.assocTotals(id1, atype))
                : OperationPlan.count(Op.assocCount(id1, atype));
    }

    private static OperationPlan<?> range(Schema schema, Args args) {
        Range range = args.range(DEFAULT_LIMIT);
        return OperationPlan.page(Op.assocRange(args.id("id1"), args.text("atype"), range), args);
    }

    private static OperationPlan<?> feed(Schema schema, Args args) {
        Feed feed = Feed.of(args.id("id"), args.text("via"), args.names("atype"));
        for (Args.ListName list : args.lists("except_via")) {
            feed = feed.exceptVia(list.id(), list.atype());
        }
        return OperationPlan.page(
                Op.feed(args.isSet("self") ? feed.withSelf() : feed, args.range(DEFAULT_LIMIT)), args);
    }

    /** To the client no type means all of them, which an empty parameter surely does not. */
    private static List<String> changedTypes(Args args) {
        List<String> types = args.has("type") ? List.of(args.names("type")) : List.of();
        if (args.has("type") && types.isEmpty()) {
            throw TaoException.invalid("type must name at least one type; leave it out for all");
        }
        return types;
    }

    private static OperationPlan<?> erase(Schema schema, Args args) {
        String type = args.text("type");
        long id = args.id("id");
        if (!args.has("shared_edges")) {
            return OperationPlan.started(Op.erase(type, id));
        }
        boolean keep = args.oneOf("shared_edges", "keep", "delete").equals("keep");
        return OperationPlan.started(Op.erase(type, id, keep ? SharedEdges.KEEP : SharedEdges.DELETE));
    }

    private static boolean isTimed(Args args) {
        return args.has("high") || args.has("low");
    }

    private static Fields objectFields(Schema schema, Args args) {
        return args.fields(schema.objectType(args.text("type")));
    }

    private static List<String> with(List<String> common, String... own) {
        return Stream.concat(Stream.of(own), common.stream()).toList();
    }

    private static <K> Map<K, List<HttpOperation>> groupedBy(
            Function<HttpOperation, K> key, Stream<HttpOperation> operations) {
        return operations.collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()));
    }
}
