package dev.tao.client;

import dev.tao.client.access.Access;
import java.time.Duration;
import java.util.List;

/** A node's binary port as host:port, and how to be let in there. */
public record Endpoint(String address, Access access) {
    public Endpoint(String address) {
        this(address, Access.NONE);
    }

    /** Another node of the same cluster. */
    public Endpoint at(String other) {
        return new Endpoint(other, access);
    }

    public Admin admin() {
        return Admin.connect(address, access);
    }

    public Tao client(Duration deadline) {
        return Tao.connect(List.of(address), deadline, access);
    }
}
