package dev.tao.server.gateway;

import dev.tao.node.net.MemoryBudgets;

/** One request's share of the node's memory for results, which it gives back when it ends. Confined to the request's event loop. */
final class ResultMemory {
    private final Exchange exchange;
    private boolean isInUse;
    private long reserved;

    ResultMemory(Exchange exchange) {
        this.exchange = exchange;
    }

    /** Returns false, and keeps its size, if the pool lacks the memory or the request has ended. */
    boolean resize(long bytes) {
        if (!isInUse) {
            isInUse = true;
            exchange.whenOver(() -> resize(0));
        }
        MemoryBudgets.Account account = exchange.peer().account();
        if (bytes <= reserved) {
            account.releaseResults(reserved - bytes);
        } else if (exchange.isOver() || !account.reserveResults(bytes - reserved)) {
            return false;
        }
        reserved = bytes;
        return true;
    }
}
