package dev.tao.server.gateway;

import dev.tao.client.Tao;
import dev.tao.client.Ticket;
import dev.tao.node.service.CallDispatcher;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.FreshnessBound;
import org.jspecify.annotations.Nullable;

/**
 * How one event loop of the gateway reaches the graph.
 *
 * @param local null if every request is to take the general path
 */
public record GraphClient(Tao tao, @Nullable Local local) {
    /** The node in this process. */
    public record Local(CallDispatcher node, Floors floors) {
        /** Returns what the client would send the node for a read, or null if it would do anything else. */
        ClientCall.@Nullable Query queryOf(Read read, Ticket ticket) {
            FreshnessBound floor = floors.of(read.key().id(), ticket);
            return floor == null ? null : new ClientCall.Query(floor, read);
        }
    }

    public interface Floors {
        /** Returns the freshness that the client would ask of the node for an id, or null if it would not simply ask the node. */
        @Nullable
        FreshnessBound of(long id, Ticket ticket);
    }
}
