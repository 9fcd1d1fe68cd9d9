package dev.tao.sql.testing;

import dev.tao.loadtest.servers.TcpProxy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Takes the servers of two MySQL databases down: with kill -9 if they are this JVM's own, and otherwise at a proxy. */
public final class Outages {
    private final List<String> urls = new ArrayList<>();
    private final List<TcpProxy> proxies = new ArrayList<>();

    public Outages(TestDatabases databases) {
        for (int index = 0; index < databases.urls().size(); index++) {
            if (MySqlServer.get(index).process().isPresent()) {
                urls.add(databases.urls().get(index));
            } else {
                proxies.add(databases.proxy(index));
                urls.add(databases.urlThrough(index, proxies.get(index)));
            }
        }
    }

    /** The URLs at which an outage is felt. */
    public List<String> urls() {
        return List.copyOf(urls);
    }

    public void begin(int index) {
        MySqlServer.get(index).process().ifPresentOrElse(PrivateServer::crash, () -> {
            proxies.get(index).stall();
            proxies.get(index).cut();
        });
    }

    /** Returns once the server answers. Other tests share it, so call this whatever happens. */
    public void end(int index) throws IOException {
        Optional<PrivateServer> process = MySqlServer.get(index).process();
        if (process.isPresent()) {
            process.get().run();
        } else {
            proxies.get(index).resume();
        }
    }
}
