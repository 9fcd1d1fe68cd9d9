package dev.tao.server.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tao.client.Tao;
import dev.tao.schema.Schema;
import io.vertx.core.http.HttpMethod;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One row of {@link OperationTable}.
 *
 * @param name its {@code op} in a batch
 * @param parameters what its route takes in the query
 * @param bodyKeys what its route takes in the body
 * @param batchKeys what it takes in a batch: {@code op}, and the names of the path, the query and the body
 * @param applies distinguishes it from a later row of the same route or name
 */
record HttpOperation(
        String name,
        Route route,
        List<String> parameters,
        List<String> bodyKeys,
        List<String> batchKeys,
        Predicate<Args> applies,
        BiFunction<Schema, Args, OperationPlan<?>> planner) {

    /** What every read takes. */
    static final List<String> FRESHNESS = List.of("consistency", "max_staleness");

    /** {@code names} are its arguments beside the path's: in the query of a GET or a DELETE, and otherwise in the body. */
    static HttpOperation of(
            String name, String line, List<String> names, BiFunction<Schema, Args, OperationPlan<?>> planner) {
        Route route = Route.of(line);
        boolean reads = route.method().equals(HttpMethod.GET);
        boolean hasBody = !reads && !route.method().equals(HttpMethod.DELETE);
        List<String> own =
                reads ? Stream.concat(names.stream(), FRESHNESS.stream()).toList() : names;
        List<String> parameters = hasBody ? List.of() : own;
        List<String> bodyKeys = hasBody ? own : List.of();
        List<String> batchKeys = Stream.of(List.of("op"), route.arguments(), parameters, bodyKeys)
                .flatMap(List::stream)
                .toList();
        return new HttpOperation(name, route, parameters, bodyKeys, batchKeys, args -> true, planner);
    }

    /** Returns the first candidate that applies, or else the last, whose errors then say what is missing. */
    static HttpOperation choose(List<HttpOperation> candidates, Args args) {
        int chosen = 0;
        while (chosen < candidates.size() - 1 && !candidates.get(chosen).applies.test(args)) {
            chosen++;
        }
        return candidates.get(chosen);
    }

    boolean writes() {
        return !route.method().equals(HttpMethod.GET);
    }

    HttpOperation when(Predicate<Args> condition) {
        return new HttpOperation(name, route, parameters, bodyKeys, batchKeys, condition, planner);
    }

    /** Refuses a key of a batch's or a transaction's element that this operation does not take. */
    HttpOperation checkedAgainst(JsonNode element) {
        element.fieldNames().forEachRemaining(key -> Args.checkName(name, "key", key, batchKeys));
        return this;
    }

    OperationPlan<?> plan(Tao tao, Args args) {
        return planner.apply(tao.schema(), args);
    }
}
