package dev.tao.server.graphql;

import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a query selects of an interface: a resolver for each type that implements it, by tao's name for the type. */
final class Alternatives<S> {
    private final Map<String, Resolver<S>> byType = new HashMap<>();
    private final Function<S, String> typeOf;

    <T extends Type> Alternatives(List<T> types, Function<T, Resolver<S>> plan, Function<S, String> typeOf) {
        this.typeOf = typeOf;
        types.forEach(type -> byType.put(type.name(), plan.apply(type)));
    }

    Resolver<S> resolver() {
        return new Resolver<>(this::resolve, this::cost);
    }

    private @Nullable Object resolve(S source, Run run) {
        Resolver<S> resolver = byType.get(typeOf.apply(source));
        return resolver == null
                ? run.fail(TaoException.unavailable(
                        typeOf.apply(source) + " has just been added to the schema; send the query again"))
                : resolver.value().apply(source, run);
    }

    private Cost cost(Bindings bindings, int pageSize) {
        Cost most = bindings.estimates.get(this);
        if (most == null) {
            most = byType.values().stream()
                    .map(resolver -> resolver.cost().of(bindings, pageSize))
                    .reduce(Cost.NONE, Cost::max);
            bindings.estimates.put(this, most);
        }
        return most;
    }
}
