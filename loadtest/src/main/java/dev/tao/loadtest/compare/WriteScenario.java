package dev.tao.loadtest.compare;

import dev.tao.loadtest.compare.check.Oracle;
import dev.tao.loadtest.compare.stores.PlainStore;
import dev.tao.loadtest.compare.stores.PlainTables;
import dev.tao.loadtest.compare.stores.TaoStore;
import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.loadtest.workload.Workload;
import dev.tao.protocol.wire.ReadResponse;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** Durable adds of new one-way edges to random lists: tao's group commit beside a transaction for each write. */
final class WriteScenario {

    static final int IN_FLIGHT = 256;

    /** MySQL spends a little less with this many connections, each making one request at a time, than with one for each in flight. */
    static final int POOL = 32;

    private static final int CONNECTIONS = 4;
    private static final int LISTS = 100_000;
    private static final int ROWS_READ_BACK = 5_000;
    private static final Duration RUN = Duration.ofSeconds(2);

    private WriteScenario() {}

    /** Opens connections with {@link #IN_FLIGHT} requests in flight on them together. */
    static TaoStore connect(TaoCluster tao) {
        return new TaoStore(tao, CONNECTIONS, IN_FLIGHT / CONNECTIONS);
    }

    /** Its lists start empty, so there is nothing to load. */
    static SyntheticGraph graph(Scale scale) {
        return Workload.ADD.graph(scale.size(LISTS, 1_000), 0, ScenarioContext.SEED);
    }

    static void run(ScenarioContext context, TaoCluster tao, MysqlServer mysql)
            throws IOException, SQLException, InterruptedException {
        if (!context.wants(Ratio.ALL_WRITES_VS_MYSQL)) {
            return;
        }
        SyntheticGraph graph = graph(context.scale());
        var taoAdds = RequestStream.of(Workload.ADD, graph, Oracle.OnStale.FAIL);
        var plainAdds = RequestStream.of(Workload.ADD, graph, Oracle.OnStale.FAIL);
        var tables = PlainTables.create(mysql, "writes", graph);
        try (var ours = connect(tao);
                var theirs = new PlainStore(tables, IN_FLIGHT);
                var pooled = new PlainStore(tables, POOL)) {
            List<TimedRuns> runs = context.rounds()
                    .measure(
                            List.of(
                                    Contender.running("tao_writes", tao, ours, taoAdds),
                                    Contender.plain("mysql_writes", mysql, theirs, plainAdds),
                                    Contender.plain("mysql_pooled_writes", mysql, pooled, plainAdds)),
                            RUN);
            context.results().add(Ratio.ALL_WRITES_VS_MYSQL, runs.get(0), runs.subList(1, runs.size()));
            context.environment().unpin();
            Thread.sleep(ReadResponse.FRESH_MS);
            taoAdds.readBack(ours, context.scale().size(ROWS_READ_BACK, 100));
            plainAdds.readBack(theirs, context.scale().size(ROWS_READ_BACK, 100));
        }
    }
}
