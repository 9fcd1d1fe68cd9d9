package dev.tao.loadtest.chaos;

import dev.tao.loadtest.servers.Lab;
import dev.tao.loadtest.servers.TcpProxy;

/** The proxy on one way through the cluster. */
record Link(String name, TcpProxy proxy) {
    String address() {
        return Lab.HOST + ":" + proxy.port();
    }
}
