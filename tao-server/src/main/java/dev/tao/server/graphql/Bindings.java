package dev.tao.server.graphql;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The arguments of a plan's fields in one request. Each is parsed once, however many rows its field is resolved for. */
final class Bindings {
    /** One field's arguments. They are parsed with the plan unless they name a variable. */
    interface Argument<T> {
        T in(Bindings bindings);
    }

    final Map<String, @Nullable Object> rawVariables;

    /** Without this, estimating nested interfaces would take exponential time. */
    final IdentityHashMap<Alternatives<?>, Cost> estimates = new IdentityHashMap<>(0);

    private final List<Object> values;

    Bindings(Map<String, @Nullable Object> rawVariables, List<Object> values) {
        this.rawVariables = rawVariables;
        this.values = values;
    }

    /** Returns the argument whose value each request has at an index. */
    @SuppressWarnings("unchecked") // The planner gives out each index together with the parser of its value.
    static <T> Argument<T> at(int index) {
        return bindings -> (T) bindings.values.get(index);
    }
}
