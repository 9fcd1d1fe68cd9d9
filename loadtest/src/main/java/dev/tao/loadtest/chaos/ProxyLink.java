package dev.tao.loadtest.chaos;

import dev.tao.loadtest.servers.ProcessEnvironment;
import dev.tao.loadtest.servers.TcpProxy;

/** A named proxy on one link of the cluster. */
record ProxyLink(String name, TcpProxy proxy) {
    String address() {
        return ProcessEnvironment.HOST + ":" + proxy.port();
    }
}
