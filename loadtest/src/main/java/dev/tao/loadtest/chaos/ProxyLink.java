package dev.tao.loadtest.chaos;

import dev.tao.loadtest.servers.ProcessEnvironment;
import dev.tao.loadtest.servers.TcpProxy;

/** The proxy on one way through the cluster. */
record ProxyLink(String name, TcpProxy proxy) {
    String address() {
        return ProcessEnvironment.HOST + ":" + proxy.port();
    }
}
