package dev.tao.loadtest.history;

import dev.tao.client.Tao;
import dev.tao.protocol.async.Callback;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;

/**
 * A flood of cheap reads, on the rows that the rest of the traffic writes. A cache is changed while its hits go on, and only so many
 * hits will fall into those moments. Each is checked like any other read.
 */
public final class SimpleReads {
    /** For each client, so that a stalled follower does not stop the reads of another. */
    private static final int OPEN_MAX = 8_192;

    private static final class Reader {
        private final ClientState caller;
        private int open;

        private Reader(ClientState caller) {
            this.caller = caller;
        }
    }

    private final TrafficState traffic;
    private final RandomReads reads;
    private final IntFunction<Tao> clientOfShard;
    private final Map<Tao, Reader> readers = new HashMap<>();

    SimpleReads(TrafficState traffic, RandomReads reads, IntFunction<Tao> clientOfShard) {
        this.traffic = traffic;
        this.reads = reads;
        this.clientOfShard = clientOfShard;
    }

    /** Starts one, unless it falls on a long list or its client has too many under way. */
    public void start() {
        RowKey rowKey = traffic.oneIn(4) ? traffic.anyObject() : traffic.anyEdge();
        Reader reader =
                readers.computeIfAbsent(clientOfShard.apply(traffic.cluster.shardOf(rowKey.id())), this::newReader);
        if (reader.open < OPEN_MAX && !traffic.longLists.contains(rowKey.list())) {
            reader.open++;
            reads.readSimply(
                    reader.caller,
                    rowKey,
                    Callback.of(
                            answered -> {
                                reader.open--;
                                traffic.checker.count(CoverageCounter.READS_SIMPLE);
                            },
                            failure -> reader.open--));
        }
    }

    /** How many of the traffic's operations under way are these. */
    public int outstanding() {
        return readers.values().stream().mapToInt(reader -> reader.open).sum();
    }

    private Reader newReader(Tao client) {
        return new Reader(new ClientState("reader " + readers.size(), new JavaClient(client, traffic.random)));
    }
}
