package dev.tao.client.internal.admin;

import dev.tao.client.Tao;
import dev.tao.client.access.Access;
import java.time.Duration;
import java.util.List;

/** A node's binary port as host:port, and the credentials for it. */
public record Endpoint(String address, Access access) {
    /** Returns another node of the same cluster. */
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
