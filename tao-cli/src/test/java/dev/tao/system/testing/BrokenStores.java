package dev.tao.system.testing;

import dev.tao.node.placement.Databases;
import dev.tao.sql.jdbc.JdbcDatabases;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Real databases, with a bug on the caller's side of each transaction. */
public final class BrokenStores {
    private BrokenStores() {}

    public static Databases open(List<String> urls, BooleanSupplier isBroken) {
        return Detour.intercepting(Databases.of(JdbcDatabases.open(urls)), store -> (proxy, method, arguments) -> {
            if (method.getName().startsWith("transact") && isBroken.getAsBoolean()) {
                throw new IllegalStateException("a broken invariant");
            }
            return method.invoke(store, arguments);
        });
    }
}
