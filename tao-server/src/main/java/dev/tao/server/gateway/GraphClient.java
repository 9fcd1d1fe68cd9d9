package dev.tao.server.gateway;

import dev.tao.client.Tao;
import dev.tao.client.Ticket;
import dev.tao.node.service.CallDispatcher;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.wire.ClientCall;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * How one event loop of the gateway reaches the graph.
 *
 * @param local null if every request is to take the general path
 */
public record GraphClient(Tao tao, @Nullable Local local) {
    /**
     * The node in this process.
     *
     * @param queries returns what the client would send it for a read with a ticket, or null if the client would do anything else
     */
    public record Local(CallDispatcher node, BiFunction<Read, Ticket, ClientCall.@Nullable Query> queries) {}
}
