package dev.tao.loadtest.compare;

import dev.tao.loadtest.compare.stores.TaoTables;
import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.servers.NodeFlags;
import dev.tao.loadtest.servers.ProcessEnvironment;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.SyntheticGraph;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What every scenario needs.
 *
 * @param mainClass the main class of the {@code tao} command, which this module cannot depend on
 */
record ScenarioContext(
        ProcessEnvironment environment, Scale scale, String mainClass, Set<String> wanted, Results results) {
    static final long SEED = 1;
    static final List<String> ONE_DATABASE = List.of(MysqlServer.DATABASE);
    static final List<String> TWO_DATABASES = List.of(MysqlServer.DATABASE, "second");

    boolean wants(Ratio... ratios) {
        return Stream.of(ratios).map(Ratio::label).anyMatch(wanted::contains);
    }

    boolean wants(String name) {
        return wanted.contains(name);
    }

    InterleavedRounds rounds() {
        return new InterleavedRounds(environment, scale);
    }

    /** A cluster with some graphs in its tables, and no node running yet. */
    TaoCluster createTao(TaoCluster.Sizing sizing, List<SyntheticGraph> graphs)
            throws IOException, InterruptedException {
        return load(new TaoCluster(environment, mainClass, sizing), graphs);
    }

    /** The same, sized for one core, with a schema in YAML. */
    TaoCluster createTao(String schema, List<SyntheticGraph> graphs) throws IOException, InterruptedException {
        return load(
                new TaoCluster(
                        environment,
                        mainClass,
                        TaoCluster.Sizing.ONE_CORE,
                        MysqlServer.start(environment),
                        ONE_DATABASE,
                        schema),
                graphs);
    }

    private TaoCluster load(TaoCluster cluster, List<SyntheticGraph> graphs) throws IOException {
        environment.unpin();
        for (SyntheticGraph graph : graphs) {
            environment.say("loading %s", graph.describe());
            TaoTables.load(cluster.database(), graph);
        }
        return cluster;
    }

    /** A cluster with the default settings, whose nodes are sized for one core. */
    TaoCluster startTao(SyntheticGraph... graphs) throws IOException, InterruptedException {
        TaoCluster cluster = createTao(TaoCluster.Sizing.ONE_CORE, List.of(graphs));
        cluster.start(NodeFlags.DEFAULT);
        return cluster;
    }

    /** The same, with a schema of its own in YAML, on empty databases of one new server. */
    TaoCluster startTao(String schema, List<String> databases) throws IOException, SQLException, InterruptedException {
        var cluster = new TaoCluster(
                environment, mainClass, TaoCluster.Sizing.ONE_CORE, startMysql(databases), databases, schema);
        cluster.start(NodeFlags.DEFAULT);
        return cluster;
    }

    /** A new server, with these empty databases. */
    MysqlServer startMysql(List<String> databases) throws IOException, SQLException, InterruptedException {
        environment.unpin();
        MysqlServer server = MysqlServer.start(environment);
        for (String database : databases) {
            server.execute("CREATE DATABASE IF NOT EXISTS " + database);
        }
        return server;
    }
}
