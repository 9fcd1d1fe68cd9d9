package dev.tao.loadtest.run;

import dev.tao.client.Tao;
import dev.tao.client.internal.admin.Endpoint;
import dev.tao.loadtest.workload.Request;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.List;

/** Sends through the Java client, one client for each connection. */
public final class BinaryDriver implements Driver {
    private final List<Tao> clients = new ArrayList<>();

    public BinaryDriver(Endpoint server, int connections) {
        try {
            while (clients.size() < connections) {
                clients.add(server.client(Tao.DEFAULT_DEADLINE));
            }
        } catch (TaoException e) {
            close();
            throw e;
        }
    }

    @Override
    public int connections() {
        return clients.size();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The callback hears of failures.
    public void send(int connection, Request request, Done done) {
        clients.get(connection)
                .submit(request.toOp())
                .whenComplete((result, failure) -> done.accept(
                        failure == null
                                ? null
                                : Driver.unlessAbsent(
                                        request,
                                        TaoException.from(failure).code().code())));
    }

    @Override
    public void close() {
        clients.forEach(Tao::close);
    }
}
