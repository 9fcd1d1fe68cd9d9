package dev.tao.loadtest.compare.hits;

import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.loadtest.servers.ProcessEnvironment;
import dev.tao.loadtest.servers.TaoCluster;
import dev.tao.loadtest.workload.Aggregator;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.schema.LoadTestTypes;
import dev.tao.schema.bytes.ByteWriter;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/** Reads pages of lists from one server, on the calling thread, and checks every reply. */
public final class HitDriver {
    private static final long SEED = 1;
    private static final long SILENCE_NANOS_MAX = TimeUnit.SECONDS.toNanos(60);
    private static final long SELECT_MS = 1_000;

    private final int port;
    private final RequestCodec codec;

    private final int listCount;
    private final IntToLongFunction idOfList;

    private final int limit;
    private final PageCheck pages;
    private final SplittableRandom random = new SplittableRandom(SEED);
    private final ByteWriter requests = new ByteWriter();
    private final ByteBuffer transfer = ByteBuffer.allocateDirect(256 << 10);

    private final Recorder closedLoopLatencies = new Recorder(2);

    /** Asks for the newest {@code limit} edges. */
    public HitDriver(int port, HitCodec codec, SyntheticGraph graph, int limit) {
        this(port, codec, graph.nodes(), graph::id, limit, new PageCheck(codec, graph, limit));
    }

    /** The same, from a cluster's follower in the binary protocol. */
    public static HitDriver binary(TaoCluster cluster, SyntheticGraph graph, int limit) {
        var codec = new BinaryCodec(LoadTestTypes.named(graph.atype()).number());
        return new HitDriver(cluster.follower().port(), codec, graph, limit);
    }

    /** The same, from that follower's gateway. */
    public static HitDriver http(TaoCluster cluster, SyntheticGraph graph, int limit) {
        int port = cluster.follower().httpPort();
        return new HitDriver(port, new HttpCodec(port, graph.atype()), graph, limit);
    }

    /** Asks that gateway for users' front pages, in GraphQL. */
    public static HitDriver frontPages(TaoCluster cluster, Aggregator site) {
        int port = cluster.follower().httpPort();
        return new HitDriver(
                port,
                new FrontPageCodec(port),
                site.users().size(),
                user -> site.users().get(user).id(),
                Aggregator.PAGE_STORIES,
                new PageCheck(site));
    }

    private HitDriver(
            int port, RequestCodec codec, int listCount, IntToLongFunction idOfList, int limit, PageCheck pages) {
        this.port = port;
        this.codec = codec;
        this.listCount = listCount;
        this.idOfList = idOfList;
        this.limit = limit;
        this.pages = pages;
    }

    /** Reads each list once, which fills a cache. */
    public void readAll(LoadShape shape) throws IOException {
        new Run(shape, IntStream.range(0, listCount).iterator()::nextInt, listCount, 0).drive(Long.MAX_VALUE);
    }

    /** Reads random lists as fast as they are answered, and returns how many. */
    public long closedLoop(LoadShape shape, Duration duration) throws IOException {
        return new Run(shape, this::randomList, Long.MAX_VALUE, 0).drive(duration.toNanos());
    }

    /** Reads random lists at a fixed rate. Latency, in nanoseconds, counts from when each request was due. */
    public Histogram openLoop(LoadShape shape, double perSecond, Duration duration) throws IOException {
        double gapNanos = 1e9 / perSecond;
        var run = new Run(shape, this::randomList, (long) Math.ceil(duration.toNanos() / gapNanos), gapNanos);
        run.drive(Long.MAX_VALUE);
        return run.latencies;
    }

    /** Of closed loops, in nanoseconds from sending a batch to each of its replies. */
    public Recorder latencies() {
        return closedLoopLatencies;
    }

    private int randomList() {
        return random.nextInt(listCount);
    }

    /** A connection and its batch in flight. */
    private static final class Link {
        final SocketChannel channel;
        final ReceiveBuffer received = new ReceiveBuffer();
        final int[] lists;
        long firstRequest;
        long sentNanos;
        int asked;
        int answered;

        Link(SocketChannel channel, int inFlight) {
            this.channel = channel;
            lists = new int[inFlight];
        }
    }

    private final class Run {
        private final LoadShape shape;
        private final IntSupplier nextList;
        private final long total;
        /** Between the times at which requests are due; 0 in a closed loop. */
        private final double gapNanos;

        private final long[] id1s;
        private final Deque<Link> idle = new ArrayDeque<>();
        private final Histogram latencies = new Histogram(3);
        private long startNanos;
        private long sent;
        private long answered;

        Run(LoadShape shape, IntSupplier nextList, long total, double gapNanos) {
            this.shape = shape;
            this.nextList = nextList;
            this.total = total;
            this.gapNanos = gapNanos;
            id1s = new long[shape.inFlight()];
        }

        long drive(long nanosMax) throws IOException {
            List<SocketChannel> channels = new ArrayList<>();
            try (Selector selector = Selector.open()) {
                for (int i = 0; i < shape.connections(); i++) {
                    SocketChannel channel = SocketChannel.open(ProcessEnvironment.address(port));
                    channels.add(channel);
                    channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
                    codec.greet(channel);
                    var link = new Link(channel, shape.inFlight());
                    channel.configureBlocking(false).register(selector, SelectionKey.OP_READ, link);
                    idle.add(link);
                }
                startNanos = System.nanoTime();
                exchange(selector, nanosMax);
                return answered;
            } finally {
                for (SocketChannel channel : channels) {
                    channel.close();
                }
            }
        }

        private void exchange(Selector selector, long nanosMax) throws IOException {
            long heardNanos = 0;
            while (true) {
                long now = System.nanoTime() - startNanos;
                boolean more = now < nanosMax && sent < total;
                if (!more && answered == sent) {
                    return;
                }
                if (now - heardNanos > SILENCE_NANOS_MAX) {
                    throw new IOException("the server on port " + port + " stopped answering");
                }
                long due = !more ? sent : gapNanos == 0 ? total : Math.min(total, 1 + (long) (now / gapNanos));
                sendUpTo(due);
                // An open loop spins, because a sleep would add to the latency that it measures.
                if ((gapNanos == 0 ? selector.select(SELECT_MS) : selector.selectNow()) > 0) {
                    heardNanos = now;
                }
                for (SelectionKey key : selector.selectedKeys()) {
                    receive((Link) key.attachment());
                    sendUpTo(due);
                }
                selector.selectedKeys().clear();
            }
        }

        private void sendUpTo(long due) throws IOException {
            while (sent < due && !idle.isEmpty()) {
                Link link = idle.remove();
                link.firstRequest = sent;
                link.asked = (int) Math.min(shape.inFlight(), due - sent);
                link.answered = 0;
                sent += link.asked;
                for (int i = 0; i < link.asked; i++) {
                    link.lists[i] = nextList.getAsInt();
                    id1s[i] = idOfList.applyAsLong(link.lists[i]);
                }
                requests.truncate(0);
                codec.request(id1s, link.asked, limit, requests);
                transfer.clear().put(requests.array(), 0, requests.size()).flip();
                link.sentNanos = System.nanoTime() - startNanos;
                while (transfer.hasRemaining()) {
                    link.channel.write(transfer);
                }
            }
        }

        private void receive(Link link) throws IOException {
            if (link.channel.read(transfer.clear()) < 0) {
                throw new IOException("the server on port " + port + " closed a connection");
            }
            ReceiveBuffer in = link.received;
            in.append(transfer.flip());
            long now = System.nanoTime() - startNanos;
            int answeredBefore = link.answered;
            while (in.has(1)) {
                int start = in.position;
                if (!codec.next(in, link.answered, link.asked)) {
                    in.position = start;
                    break;
                }
                if (link.answered == link.asked || in.slot < 0 || in.slot >= link.asked) {
                    throw new WrongReply("a page came that was not asked for");
                }
                pages.check(link.lists[in.slot], in);
                if (gapNanos != 0) {
                    latencies.recordValue(Math.max(0, now - (long) ((link.firstRequest + in.slot) * gapNanos)));
                }
                answered++;
                if (++link.answered == link.asked) {
                    idle.add(link);
                }
            }
            if (gapNanos == 0 && link.answered > answeredBefore) {
                closedLoopLatencies.recordValueWithCount(now - link.sentNanos, link.answered - answeredBefore);
            }
        }
    }
}
