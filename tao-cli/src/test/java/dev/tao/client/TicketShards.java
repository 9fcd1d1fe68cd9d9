package dev.tao.client;

import java.util.Set;

/** Shows tests in other packages which shards a ticket names. */
public final class TicketShards {
    private TicketShards() {}

    public static Set<Integer> of(Ticket ticket) {
        return ticket.stamps().keySet();
    }
}
