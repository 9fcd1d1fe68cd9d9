package dev.tao.system.testing;

import dev.tao.node.placement.Databases;
import dev.tao.sql.DatabaseState;
import dev.tao.sql.Heartbeat;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import dev.tao.sql.jdbc.JdbcDatabases;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Databases that tell one node other addresses for its leaders, so that a proxy can stand on its links alone. */
public final class Detour {
    private Detour() {}

    public static Databases open(List<String> urls, UnaryOperator<String> readdress) {
        return of(Databases.of(JdbcDatabases.open(urls)), readdress);
    }

    /** A region's own nodes are found in another way, and stay where they are. */
    public static Databases of(Databases real, UnaryOperator<String> readdress) {
        return intercepting(
                real,
                store -> (proxy, method, arguments) -> method.getName().equals("readState")
                        ? store.readState().thenApply(databaseState -> readdressed(databaseState, readdress))
                        : method.invoke(store, arguments));
    }

    static Databases intercepting(Databases real, Function<Store, InvocationHandler> handlers) {
        List<Store> stores = real.stores().stream()
                .map(store -> (Store) Proxy.newProxyInstance(
                        Store.class.getClassLoader(),
                        new Class<?>[] {Store.class},
                        (proxy, method, arguments) -> method.getName().equals("equals")
                                ? proxy == arguments[0]
                                : handlers.apply(store).invoke(proxy, method, arguments)))
                .toList();
        return new Databases(
                real.secret(),
                real.cluster(),
                stores,
                stores.stream()
                        .map(store -> Optional.of(store.readState().join()))
                        .toList(),
                real.hasReplicas() ? real.local() : null);
    }

    private static DatabaseState readdressed(DatabaseState databaseState, UnaryOperator<String> readdress) {
        return new DatabaseState(
                databaseState.clockMicros(),
                databaseState.shards(),
                databaseState.others(),
                databaseState.heartbeats().stream()
                        .map(heartbeat ->
                                new Heartbeat(readdressed(heartbeat.node(), readdress), heartbeat.seenMicros()))
                        .toList());
    }

    private static Node readdressed(Node node, UnaryOperator<String> readdress) {
        return new Node(
                node.id(),
                node.role(),
                readdress.apply(node.address()),
                node.tier(),
                node.startedMicros(),
                node.region(),
                node.knownDatabases());
    }
}
