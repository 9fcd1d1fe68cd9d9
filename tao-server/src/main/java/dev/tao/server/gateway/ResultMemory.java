package dev.tao.server.gateway;

import dev.tao.node.net.MemoryBudgets;

/** One request's share of the node's memory for results, which it gives back when it ends. Confined to the request's event loop. */
final class ResultMemory {
    private final MemoryBudgets.Account account;
    private long reserved;

    ResultMemory(Exchange exchange) {
        this.account = exchange.peer().account();
        exchange.whenOver(() -> resize(0));
    }

    /** Returns false, and keeps its size, if the pool lacks the memory. */
    boolean resize(long bytes) {
        if (bytes <= reserved) {
            account.releaseResults(reserved - bytes);
        } else if (!account.reserveResults(bytes - reserved)) {
            return false;
        }
        reserved = bytes;
        return true;
    }
}
