package dev.tao.node.service;

import com.sun.management.OperatingSystemMXBean;
import dev.tao.node.access.AccessLevel;
import dev.tao.node.access.Authorizer;
import dev.tao.node.follower.Follower;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.LeaderRole;
import dev.tao.node.role.Role;
import dev.tao.node.role.SchemaManager;
import dev.tao.node.role.StampLimit;
import dev.tao.node.role.Subscriber;
import dev.tao.node.watch.Watchdog;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.job.ErasureRows;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.HandshakeResponse;
import dev.tao.protocol.wire.NodeHealth;
import dev.tao.protocol.wire.NodeProblem;
import dev.tao.protocol.wire.NodeStats;
import dev.tao.protocol.wire.PingResponse;
import dev.tao.protocol.wire.ReadActivity;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.AssocType;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.sql.Node;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks the calls that reach a node and hands them to its role. Any thread may use it. */
public final class CallDispatcher {
    private static final Logger LOG = LoggerFactory.getLogger(CallDispatcher.class);

    /** A write held up this long has been given up on, and its request id may be forgotten by the time it arrives. */
    public static final long ABANDONED_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Node self;
    private final Databases databases;
    private final Role role;
    /** The role itself on a leader; on a follower, its stand-in if it may have one. */
    private final @Nullable LeaderRole leader;

    private final long staleMsMax;
    private final Loop loop;
    private final CallMeters meters;
    private final DatabaseCalls databaseCalls;
    private final SchemaManager schemas;
    private final StampLimit stampLimit;
    private volatile @Nullable Watchdog watchdog;

    public CallDispatcher(NodeRoles roles, Databases databases, long staleMsMax, Loop loop, CallMeters meters) {
        this.meters = meters;
        this.leader = roles.leader();
        this.staleMsMax = staleMsMax;
        this.self = roles.self();
        this.databases = databases;
        this.role = roles.role();
        this.loop = loop;
        this.schemas = new SchemaManager(databases, loop);
        this.stampLimit = new StampLimit(databases, this::nowMicros, loop);
        this.databaseCalls = new DatabaseCalls(databases, role, schemas, loop);
    }

    /** Begins to follow the schema. Call it on the loop. */
    public void start() {
        schemas.poll();
        if (leader != null) {
            leader.reportCommitsTo(meters::onCommit);
        }
    }

    /** Makes the process's problems this node's, and its readiness depend on them. */
    public void answerTo(Watchdog ofProcess) {
        watchdog = ofProcess;
    }

    public boolean isReady() {
        Watchdog watching = watchdog;
        return role.isReady() && (watching == null || watching.isClear());
    }

    public CallMeters meters() {
        return meters;
    }

    public AccessLevel neededFor(Call<?> call) {
        return Authorizer.neededFor(call, databases.cluster().current());
    }

    public HandshakeResponse welcome() {
        return new HandshakeResponse(
                self.id(), role instanceof Follower, databases.cluster().current());
    }

    public PingResponse pong() {
        return new PingResponse(isReady(), role instanceof Follower follower ? follower.hotShards() : Map.of());
    }

    /** On a hit, appends the reply's body on the calling thread. */
    public boolean tryAnswer(Call.Query query, long nowNanos, ByteWriter out) {
        Read read;
        try {
            read = checked(query.read(), 0);
        } catch (TaoException misfit) {
            // The slow way refuses it, unless a newer schema allows it.
            return false;
        }
        boolean hit = role.cache().tryAnswer(read, query.minStamp(), staleMsMax(query), nowNanos, out);
        if (hit) {
            meters.onHit(read, nowNanos);
        }
        return hit;
    }

    public int prefetch(Key[] keys, int count) {
        return role.cache().prefetch(keys, count);
    }

    /** Runs a call on the role's loop, where the callback runs too. */
    public <R> void handle(Call<R> call, @Nullable Subscriber sender, Callback<R> caller) {
        long arrivedNanos = loop.nanoTime();
        Callback<R> callback = Callback.of(
                reply -> {
                    meters.onAnswered(call, loop.nanoTime() - arrivedNanos, null);
                    caller.succeed(reply);
                },
                failure -> {
                    meters.onAnswered(call, loop.nanoTime() - arrivedNanos, failure.code());
                    caller.fail(failure);
                });
        loop.execute(() -> {
            try {
                if (call.writes() && loop.nanoTime() - arrivedNanos > ABANDONED_NANOS) {
                    throw TaoException.unavailable("the write was held up for too long in " + self.address());
                }
                Watchdog watching = watchdog;
                if (watching != null && (call.writes() || call instanceof Call.Query)) {
                    watching.requireClear();
                }
                schemas.withKnownTypes(() -> dispatch(call, sender, callback), callback::fail);
            } catch (TaoException refusal) {
                callback.fail(refusal);
            } catch (RuntimeException bug) {
                // One request that trips a bug must not be able to end every node that it is retried on.
                LOG.error("a call failed unexpectedly", bug);
                callback.fail(TaoException.from(bug));
            }
        });
    }

    private void dispatch(Call<?> call, @Nullable Subscriber sender, Callback<?> callback) {
        if (call instanceof Call.Query query) {
            role.answer(checked(query), replyTo(query, callback));
        } else if (call instanceof Call.Forward forward && leader != null) {
            leader.answer(checked(forward.query()), replyTo(forward, callback));
        } else if (call instanceof Call.Apply write) {
            apply(write, replyTo(write, callback));
        } else if (call instanceof Call.Commit commit && leader != null) {
            leader.apply(commit.apply(), replyTo(commit, callback));
        } else if (call instanceof Call.Pulse pulse && leader != null) {
            replyTo(pulse, callback).succeed(leader.watermarks());
        } else if (call instanceof Call.Members members && role instanceof Follower follower) {
            replyTo(members, callback).succeed(follower.roster());
        } else if (call instanceof Call.Fill fill && leader != null) {
            // A fill may ask for more than a client can, such as one edge past the limit to tell whether there is more.
            leader.cache()
                    .read(checked(fill.read(), AssocType.LIMIT_MAX + 1), fill.minStamp(), replyTo(fill, callback));
        } else if (call instanceof Call.Follow follow && leader != null && sender != null) {
            databaseCalls.checkShard(follow.shard());
            leader.follow(follow, sender, replyTo(follow, callback));
        } else if (call instanceof Call.Ping ping) {
            replyTo(ping, callback).succeed(pong());
        } else if (call instanceof Call.Stats stats) {
            replyTo(stats, callback).succeed(stats());
        } else if (call instanceof Call.Diagnose diagnose) {
            replyTo(diagnose, callback).succeed(health());
        } else if (call instanceof Call.Limit limit) {
            stampLimit.find(limit.stamp(), replyTo(limit, callback));
        } else if (call instanceof Call.Watch watch) {
            replyTo(watch, callback).succeed(new ReadActivity(role.cache().activity(), meters.hotKeys()));
        } else if (!databaseCalls.dispatch(call, callback)) {
            // Another kind of node may have taken over the address.
            throw TaoException.unavailable(
                    self.address() + " does not take a " + call.getClass().getSimpleName() + " call");
        }
    }

    /** An erasure must outrank all that was written before it, on any database's clock, so its stamp passes every shard's. */
    private void apply(Call.Apply call, Callback<WriteResult> callback) {
        if (!ErasureRows.isBegunBy(call.change())) {
            role.apply(call, callback);
            return;
        }
        databaseCalls.highestStamp(callback.after(highest -> role.apply(
                new Call.Apply(call.requestId(), call.firstAttempt(), Math.max(call.after(), highest), call.change()),
                callback)));
    }

    private Call.Query checked(Call.Query query) {
        return new Call.Query(query.minStamp(), staleMsMax(query), checked(query.read(), 0));
    }

    private long staleMsMax(Call.Query query) {
        return query.staleMsMax() == Call.Query.NODE_DEFAULT ? staleMsMax : query.staleMsMax();
    }

    /** The read with its page cut to the type's limit, or to {@code limitAtLeast} if that is more. */
    private Read checked(Read read, int limitAtLeast) {
        Schema schema = databases.cluster().schema();
        Key key = read.key();
        if (read instanceof Read.Get) {
            if (key.type() != Key.ANY_TYPE) {
                schema.objectType(key.type());
            }
            return read;
        }
        schema.requireFilled(key.type());
        int limit = Math.max(schema.assocType(key.type()).limit(), limitAtLeast);
        if (read instanceof Read.Range range) {
            return range.window().limit() <= limit
                    ? read
                    : new Read.Range(key, range.window().limitedTo(limit));
        }
        var members = (Read.Members) read;
        return new Read.Members(key, members.window().limitedTo(limit), members.id2s());
    }

    private long nowMicros() {
        Watchdog watching = watchdog;
        return watching == null ? loop.wallMicros() : watching.nowMicros();
    }

    private NodeHealth health() {
        Watchdog watching = watchdog;
        List<NodeProblem> problems = new ArrayList<>(watching == null ? List.of() : watching.problems());
        if (leader != null) {
            leader.problems().forEach(problems::add);
        }
        return new NodeHealth(leader == null ? 0 : leader.id(), problems);
    }

    private NodeStats stats() {
        Map<String, Long> counters = new TreeMap<>(role.cache().counters());
        counters.putAll(role.counters());
        counters.put(
                NodeStats.CPU_NANOS,
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime());
        counters.put(
                NodeStats.SCHEMA_VERSION, (long) databases.cluster().schema().version());
        counters.put(NodeStats.PROCESS_ID, ProcessHandle.current().pid());
        return new NodeStats(counters);
    }

    /** Recovers the reply type that matching a call's class loses. */
    @SuppressWarnings({"unchecked", "UnusedVariable"})
    static <R> Callback<R> replyTo(Call<R> call, Callback<?> callback) {
        return (Callback<R>) callback;
    }
}
