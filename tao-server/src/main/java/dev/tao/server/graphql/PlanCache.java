package dev.tao.server.graphql;

import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.server.heap.SchemaFootprint;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The plans of the latest queries, by their text, for the newest schema. Safe on any thread. It loads no class of graphql-java until a query comes. */
public final class PlanCache {
    private static final long BYTES_MAX = 8 << 20;
    private static final SchemaFootprint FOOTPRINT = new SchemaFootprint("GraphQL", 12 << 10, 512);

    /** What a plan takes for each of its fields, and for each character of text that it keeps parsed. */
    private static final int BYTES_PER_FIELD = 400;

    private static final int BYTES_PER_CHAR = 20;

    /** {@code conditions} are the variables that can decide a {@code @skip} or an {@code @include}: those that are boolean or null. */
    private record Key(String query, @Nullable String operationName, Map<String, Optional<Object>> conditions) {
        static Key of(GraphQlRequest request) {
            Map<String, Optional<Object>> conditions = new HashMap<>();
            request.variables().forEach((name, value) -> {
                if (value == null || value instanceof Boolean) {
                    conditions.put(name, Optional.ofNullable(value));
                }
            });
            return new Key(request.query(), request.operationName(), conditions);
        }

        long bytesWith(Plan plan) {
            long chars = query.length()
                    + conditions.keySet().stream()
                            .mapToLong(name -> name.length() + 1)
                            .sum();
            return BYTES_PER_CHAR * chars + (long) BYTES_PER_FIELD * plan.fields();
        }
    }

    private final long heapBytes;
    private final Workers workers = new Workers();
    private final Object building = new Object();

    /** Guarded by {@link #building}. */
    private @Nullable GraphTypes types;

    // Guarded by this. The least recently used comes first.
    private final Map<Key, Plan> plans = new LinkedHashMap<>(16, 0.75f, true);
    private int schemaVersion;
    private long bytes;

    public PlanCache() {
        this(Runtime.getRuntime().maxMemory());
    }

    PlanCache(long heapBytes) {
        this.heapBytes = heapBytes;
    }

    /** The future is complete already if the plan is cached. It fails with a {@link TaoException} if the query is refused. */
    public CompletableFuture<Plan> planOf(GraphQlRequest request, Schema schema) {
        if (request.query().length() > QueryLimits.TEXT_CHARS) {
            return CompletableFuture.failedFuture(new TaoException(
                    ErrorCode.TOO_LARGE,
                    "a query may have at most " + QueryLimits.TEXT_CHARS
                            + " characters; put long values in variables"));
        }
        Key key = Key.of(request);
        Plan cached = get(key, schema);
        return cached != null
                ? CompletableFuture.completedFuture(cached)
                : workers.supply(() -> plan(key, request, schema));
    }

    private Plan plan(Key key, GraphQlRequest request, Schema schema) {
        // Another request may have planned it while this one waited.
        Plan plan = get(key, schema);
        if (plan == null) {
            plan = Planner.plan(typesOf(schema), request);
            put(key, plan, schema);
        }
        return plan;
    }

    private GraphTypes typesOf(Schema schema) {
        synchronized (building) {
            if (types == null || types.schema().version() < schema.version()) {
                FOOTPRINT.requireRoom(schema, heapBytes);
                types = new GraphTypes(schema, workers);
            }
            return types;
        }
    }

    private synchronized @Nullable Plan get(Key key, Schema schema) {
        if (schema.version() > schemaVersion) {
            schemaVersion = schema.version();
            plans.clear();
            bytes = 0;
        }
        return plans.get(key);
    }

    private synchronized void put(Key key, Plan plan, Schema schema) {
        if (schema.version() == schemaVersion
                && key.bytesWith(plan) <= BYTES_MAX
                && plans.putIfAbsent(key, plan) == null) {
            bytes += key.bytesWith(plan);
            for (var oldest = plans.entrySet().iterator(); bytes > BYTES_MAX; oldest.remove()) {
                Map.Entry<Key, Plan> evicted = oldest.next();
                bytes -= evicted.getKey().bytesWith(evicted.getValue());
            }
        }
    }
}
