package dev.tao.loadtest.compare;

import com.sun.management.OperatingSystemMXBean;
import dev.tao.loadtest.compare.hits.HitDriver;
import dev.tao.loadtest.compare.hits.LoadShape;
import dev.tao.loadtest.compare.stores.PlainStore;
import dev.tao.loadtest.compare.stores.TaoStore;
import dev.tao.loadtest.servers.ChildProcess;
import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.servers.TaoCluster;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.HdrHistogram.Recorder;

/**
 * One side of a comparison.
 *
 * @param processes every server that takes part, and so is charged
 * @param latencies where its driver records them, in nanoseconds
 */
record Contender(String name, List<ChildProcess> processes, Count.Source counts, Recorder latencies, Work work) {
    interface Work {
        /** Makes requests for about this long, and returns how many were answered. */
        long run(Duration duration) throws IOException, SQLException, InterruptedException;
    }

    /** With nothing measured but CPU time. */
    Contender(String name, List<ChildProcess> processes, Work work) {
        this(name, processes, Map::of, new Recorder(1), work);
    }

    /** Every node of a cluster, and its database. */
    static Contender tao(String name, TaoCluster cluster, Recorder latencies, Work work) {
        return new Contender(name, cluster.processes(), Count.of(cluster), latencies, work);
    }

    /** MySQL alone. */
    static Contender plain(String name, MysqlServer mysql, PlainStore store, RequestStream requests) {
        return new Contender(
                name,
                List.of(mysql.process()),
                Count.of(mysql),
                store.latencies(),
                duration -> requests.run(store, duration));
    }

    /** A cluster that is sent a workload's requests. */
    static Contender running(String name, TaoCluster cluster, TaoStore store, RequestStream requests) {
        return tao(name, cluster, store.latencies(), duration -> requests.run(store, duration));
    }

    /** A cluster that is asked for pages. Its leader and database have no part in a hit, but are charged too. */
    static Contender reading(String name, TaoCluster cluster, HitDriver driver, LoadShape shape) {
        return tao(name, cluster, driver.latencies(), duration -> driver.closedLoop(shape, duration));
    }

    /** A cluster that is sent one kind of call over and over. */
    static Contender repeating(String name, TaoCluster cluster, TaoStore store, TaoStore.Step step) {
        return tao(name, cluster, store.latencies(), duration -> store.repeat(step, duration));
    }

    /** Combines contenders into one that runs each in turn, so that they warm up together. */
    static Contender inTurn(String name, List<Contender> contenders) {
        return new Contender(name, contenders.get(0).processes(), duration -> {
            long requests = 0;
            for (Contender contender : contenders) {
                requests += contender.work().run(duration.dividedBy(contenders.size()));
            }
            return requests;
        });
    }

    /** Returns the first of each list, then the second of each, and so on. */
    static List<Contender> paired(List<Contender> some, List<Contender> others) {
        return IntStream.range(0, some.size())
                .boxed()
                .flatMap(i -> Stream.of(some.get(i), others.get(i)))
                .toList();
    }

    /** Asking a server for its counts takes CPU time, so that is done outside the measurement. */
    Sample sample(Duration duration) throws IOException, SQLException, InterruptedException {
        Map<Count, Long> counted = new HashMap<>();
        counts.read().forEach((count, total) -> counted.put(count, -total));
        Map<String, Double> cpuSeconds = new LinkedHashMap<>();
        Map<String, Double> compilerSeconds = new LinkedHashMap<>();
        addCpu(-1, cpuSeconds, compilerSeconds);
        latencies.reset();
        long clientStart = clientNanos();
        long start = System.nanoTime();
        long requests = work.run(duration);
        double seconds = (System.nanoTime() - start) / 1e9;
        double clientSeconds = (clientNanos() - clientStart) / 1e9;
        addCpu(1, cpuSeconds, compilerSeconds);
        counts.read().forEach((count, total) -> counted.merge(count, total, Long::sum));
        long p99 = latencies.getIntervalHistogram().getValueAtPercentile(99);
        return new Sample(requests, seconds, cpuSeconds, compilerSeconds, clientSeconds, counted, p99);
    }

    boolean hasCompiler() {
        return processes.stream().anyMatch(process -> process.compilerSeconds() > 0);
    }

    double cpuSeconds() throws IOException {
        double seconds = 0;
        for (ChildProcess process : processes) {
            seconds += process.cpuSeconds();
        }
        return seconds;
    }

    private void addCpu(int sign, Map<String, Double> cpuSeconds, Map<String, Double> compilerSeconds)
            throws IOException {
        for (ChildProcess process : processes) {
            compilerSeconds.merge(process.name(), sign * process.compilerSeconds(), Double::sum);
            cpuSeconds.merge(process.name(), sign * process.cpuSeconds(), Double::sum);
        }
    }

    private static long clientNanos() {
        return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime();
    }
}
