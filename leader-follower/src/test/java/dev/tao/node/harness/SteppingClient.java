package dev.tao.node.harness;

import dev.tao.client.Batch;
import dev.tao.client.Op;
import dev.tao.client.Result;
import dev.tao.client.Tao;
import dev.tao.client.Ticket;
import dev.tao.schema.Schema;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A client that runs the scheduler: until a blocking call ends, or until no task is due after any other call. */
record SteppingClient(Tao session, Scheduler scheduler) implements Tao {
    @Override
    public Schema schema() {
        return session.schema();
    }

    @Override
    public <T> CompletableFuture<Result<T>> submit(Op<T> op) {
        CompletableFuture<Result<T>> result = session.submit(op);
        scheduler.settle();
        return result;
    }

    @Override
    public <T> T call(Op<T> op) {
        return scheduler.await(session.submit(op)).value();
    }

    /** Everything is sent before anything runs, so writes to one database share a commit, in order. */
    @Override
    public Batch batch(List<? extends Op<?>> ops) {
        return scheduler.await(session.batchAsync(ops));
    }

    @Override
    public Ticket ticket() {
        return session.ticket();
    }

    @Override
    public void adopt(Ticket ticket) {
        session.adopt(ticket);
    }

    @Override
    public void close() {
        session.close();
    }
}
