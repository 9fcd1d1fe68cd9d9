package dev.tao.client;

import dev.tao.schema.Schema;

/** A client that changes how another's operations are submitted, and forwards everything else to it. */
abstract class ForwardingTao implements Tao {
    final Tao delegate;

    ForwardingTao(Tao delegate) {
        this.delegate = delegate;
    }

    @Override
    public Schema schema() {
        return delegate.schema();
    }

    @Override
    public Ticket ticket() {
        return delegate.ticket();
    }

    @Override
    public void adopt(Ticket ticket) {
        delegate.adopt(ticket);
    }

    @Override
    public void close() {
        delegate.close();
    }
}
