package dev.tao.node.service;

import dev.tao.node.mirror.MarkWatch;
import dev.tao.node.placement.Databases;
import dev.tao.node.placement.ShardLocator;
import dev.tao.node.role.LeaderRole;
import dev.tao.node.role.RoleLoop;
import dev.tao.node.role.SchemaManager;
import dev.tao.node.role.Subscriber;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.node.watch.Watchdog;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.mirror.Mark;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.GraphKey;
import dev.tao.protocol.wire.AdminCall;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.protocol.wire.HandshakeResponse;
import dev.tao.protocol.wire.InspectCall;
import dev.tao.protocol.wire.PeerCall;
import dev.tao.protocol.wire.PingResponse;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.sql.Node;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the calls that reach a node, from any thread: it answers hits at once, and runs the rest on their partition's loop. */
public final class CallDispatcher {
    private static final Logger LOG = LoggerFactory.getLogger(CallDispatcher.class);

    /** The caller of a write that is held up this long has given up, and its request id may have been forgotten. */
    public static final long ABANDONED_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final NodeRoles roles;

    private final CallMeters meters;

    private final Readiness readiness;
    private final ReadValidator reads;
    private final MarkWatch marks;
    private final Timings timings;
    private final List<PartitionHandlers> partitions;
    private final OperatorCalls operatorCalls;

    /** A partition, with the handlers that are confined to its loop. */
    private record PartitionHandlers(
            Partition partition, SchemaManager schemas, ShardLocator locator, ClientCalls clientCalls) {}

    /** {@code staleMsMax} is the limit for reads that name none. */
    public CallDispatcher(NodeRoles roles, Databases databases, long staleMsMax, Timings timings, CallMeters meters) {
        RoleLoop loop = roles.first().loop();
        this.roles = roles;

        this.meters = meters;

        this.readiness = new Readiness(roles, loop);
        this.reads = new ReadValidator(databases.cluster(), staleMsMax);
        Partition ofMark = roles.of(Mark.KEY.id());
        this.marks = new MarkWatch(databases.cluster(), ofMark.role(), ofMark.loop(), readiness::nowMicros);
        this.timings = timings;
        this.partitions = roles.partitions().stream()
                .map(partition -> newHandlers(partition, databases))
                .toList();
        this.operatorCalls = new OperatorCalls(
                roles,
                databases,
                partitions.get(0).locator(),
                partitions.get(0).schemas(),
                readiness,
                marks,
                meters,
                loop);
    }

    private PartitionHandlers newHandlers(Partition partition, Databases databases) {
        RoleLoop loop = partition.loop();
        var schemas = new SchemaManager(databases, loop);
        var locator = new ShardLocator(databases, loop);
        return new PartitionHandlers(
                partition,
                schemas,
                locator,
                new ClientCalls(
                        roles.self(),
                        partition.role(),
                        databases,
                        locator,
                        schemas,
                        reads,
                        readiness,
                        marks,
                        loop,
                        timings));
    }

    /** Starts polling the schema and the mirror's mark, and metering commits. */
    public void start() {
        if (roles.self().role() == Node.Role.FOLLOWER) {
            marks.start(timings);
        }
        roles.first().loop().execute(() -> partitions.get(0).schemas().startPolling(timings.ms(Timing.SCHEMA_POLL)));
        for (Partition partition : roles.partitions()) {
            LeaderRole leader = partition.leader();
            if (leader != null) {
                partition.loop().execute(() -> leader.reportCommitsTo(meters::onCommit));
            }
        }
    }

    /** Makes the node report the process's problems, and refuse work while the watchdog has suspended it. */
    public void answerTo(Watchdog watchdog) {
        readiness.dependOn(watchdog);
    }

    public boolean isReady() {
        return readiness.isReady();
    }

    public CallMeters meters() {
        return meters;
    }

    /** Answers a handshake on the calling thread. */
    public HandshakeResponse handshake(ClientCall.Hello hello) {
        return partitions.get(0).clientCalls().handshake(hello);
    }

    /** Answers a ping on the calling thread, so that a busy role does not look dead. */
    public PingResponse pong() {
        return partitions.get(0).clientCalls().pong();
    }

    /** Returns the source of the node's own figures. It must be used on the first partition's loop. */
    public InspectCall.Handler inspector() {
        return operatorCalls;
    }

    /** On a hit, appends the reply's body on the calling thread and returns true. */
    public boolean tryAnswer(ClientCall.Query query, long nowNanos, ByteWriter out) {
        FreshnessBound freshness = query.freshness();
        if (freshness.latest()) {
            return false;
        }
        Read read;
        try {
            read = reads.forClient(query.read());
        } catch (TaoException unknownType) {
            // The role's loop refuses it, unless a newer schema allows it.
            return false;
        }
        boolean hit = roles.of(read.key().id())
                .role()
                .cache()
                .tryAnswer(
                        read, freshness.minStamp(), reads.staleMsMax(freshness), marks.historyOf(read), nowNanos, out);
        if (hit) {
            meters.onHit(read, nowNanos);
        }
        return hit;
    }

    /**
     * Starts a request's own reads of the cache.
     *
     * @param bounds says how fresh the reads of an id must be, or gives null if they are not this node's to answer
     */
    public LocalHits localHits(LongFunction<@Nullable FreshnessBound> bounds, long nowNanos) {
        return new LocalHits(roles, reads, marks, meters, bounds, nowNanos);
    }

    /** As {@link #tryAnswer}, for a follower's fill that a leader has cached. */
    public boolean tryFill(PeerCall.Fill fill, ByteWriter out) {
        LeaderRole leader = handlersFor(fill).partition().leader();
        boolean hit;
        try {
            hit = leader != null && leader.cache().tryFill(reads.forFill(fill.read()), fill.minStamp(), out);
        } catch (TaoException unknownType) {
            return false;
        }
        if (hit) {
            meters.onAnswered(fill, 0, null);
        }
        return hit;
    }

    public int prefetch(GraphKey[] keys, int count) {
        if (partitions.size() == 1) {
            return roles.first().role().cache().prefetch(keys, count);
        }
        int[] numbers = new int[count];
        Arrays.setAll(numbers, i -> roles.numberOf(keys[i].id()));
        int sum = 0;
        GraphKey[] own = new GraphKey[count];
        for (int number = 0; number < partitions.size(); number++) {
            int size = 0;
            for (int i = 0; i < count; i++) {
                if (numbers[i] == number) {
                    own[size++] = keys[i];
                }
            }
            sum += partitions.get(number).partition().role().cache().prefetch(own, size);
        }
        return sum;
    }

    /**
     * Runs a call on its partition's loop, where the callback runs too.
     *
     * @param sender where log entries are pushed if the call subscribes; null if the caller cannot take them
     */
    public <R> void handle(Call<R> call, @Nullable Subscriber sender, Callback<R> caller) {
        PartitionHandlers handlers = handlersFor(call);
        handlers.partition().loop().execute(new InFlight<>(handlers, call, sender, caller));
    }

    /** A follower's peers call its stand-in, and a call that names no shard goes to the first partition too. */
    private PartitionHandlers handlersFor(Call<?> call) {
        boolean isForFirst = !call.isOfOneShard()
                || (call instanceof PeerCall && roles.self().role() == Node.Role.FOLLOWER);
        return partitions.get(isForFirst ? 0 : roles.numberOf(call.routedBy()));
    }

    /** One call, from its arrival to its reply. */
    private final class InFlight<R> implements Runnable, Call.Handlers, Callback<R> {
        private final PartitionHandlers handlers;
        private final Loop loop;
        private final Call<R> call;
        private final @Nullable Subscriber sender;
        private final Callback<R> caller;
        private final long arrivedNanos;

        InFlight(PartitionHandlers handlers, Call<R> call, @Nullable Subscriber sender, Callback<R> caller) {
            this.handlers = handlers;
            this.loop = handlers.partition().loop();
            this.arrivedNanos = loop.nanoTime();
            this.call = call;
            this.sender = sender;
            this.caller = caller;
        }

        @Override
        public void run() {
            try {
                if (call.writes()) {
                    if (loop.nanoTime() - arrivedNanos > ABANDONED_NANOS) {
                        throw TaoException.unavailable("the write was held up for too long in "
                                + roles.self().address());
                    }
                    readiness.requireNotSuspended();
                }
                handlers.schemas().withKnownTypes(() -> call.dispatch(this, this), this::fail);
            } catch (TaoException refusal) {
                fail(refusal);
            } catch (RuntimeException bug) {
                // One request that trips a bug must not be able to end every node that it is retried on.
                LOG.error("a call failed unexpectedly", bug);
                fail(TaoException.from(bug));
            }
        }

        @Override
        public ClientCall.Handler client() {
            return handlers.clientCalls();
        }

        @Override
        public PeerCall.Handler peer() {
            LeaderRole leader = handlers.partition().leader();
            if (leader == null) {
                // A follower may have taken over a leader's address.
                throw TaoException.unavailable(roles.self().address() + " is not a leader");
            }
            return new PeerCalls(roles, leader, reads, sender);
        }

        @Override
        public InspectCall.Handler inspect() {
            return operatorCalls;
        }

        @Override
        public AdminCall.Handler admin() {
            return operatorCalls;
        }

        @Override
        public void succeed(R reply) {
            meters.onAnswered(call, loop.nanoTime() - arrivedNanos, null);
            caller.succeed(reply);
        }

        @Override
        public void fail(TaoException failure) {
            meters.onAnswered(call, loop.nanoTime() - arrivedNanos, failure.code());
            caller.fail(failure);
        }
    }
}
