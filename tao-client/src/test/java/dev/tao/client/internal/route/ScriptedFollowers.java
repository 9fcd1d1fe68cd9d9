package dev.tao.client.internal.route;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.shard.Push;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Dialer;
import dev.tao.protocol.wire.FollowerList;
import dev.tao.protocol.wire.PingResponse;
import dev.tao.protocol.wire.Transport;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Followers that exist only in memory, and the loop that they answer on. Time passes when the test lets it. */
final class ScriptedFollowers implements Dialer, Loop {
    enum State {
        READY,
        NOT_READY,
        SILENT,
        DEAD
    }

    private record Timer(long atMs, long order, Runnable task) {}

    /** The address of each dial, and the follower that each read or write reached. */
    final List<String> dialled = new ArrayList<>();

    final List<String> served = new ArrayList<>();

    /** What each follower says of its hot shards. */
    final Map<String, Map<Integer, Integer>> hot = new HashMap<>();

    private final Map<String, FollowerList.Member> members = new HashMap<>();
    private final List<FollowerList.Member> listed = new ArrayList<>();
    private final Map<String, State> states = new HashMap<>();
    private final Map<String, String> tunnels = new HashMap<>();
    private final List<Link> open = new ArrayList<>();
    private final PriorityQueue<Timer> timers =
            new PriorityQueue<>(Comparator.comparingLong(Timer::atMs).thenComparingLong(Timer::order));
    private long nowMs;
    private long scheduled;

    void add(String address, String tier) {
        add(address, tier, "");
    }

    void add(String address, String tier, String region) {
        members.put(address, new FollowerList.Member(address, tier, region));
        listed.add(members.get(address));
        states.put(address, State.READY);
    }

    void unlist(String address) {
        listed.remove(members.get(address));
    }

    void tunnel(String entrance, String address) {
        tunnels.put(entrance, address);
    }

    void set(String address, State state) {
        states.put(address, state);
        if (state == State.DEAD) {
            List.copyOf(open).stream()
                    .filter(transport -> transport.address.equals(address))
                    .forEach(Link::close);
        }
        runFor(0);
    }

    List<String> connected() {
        return open.stream().map(transport -> transport.address).toList();
    }

    void runFor(long ms) {
        long end = nowMs + ms;
        while (!timers.isEmpty() && timers.element().atMs() <= end) {
            Timer next = timers.remove();
            nowMs = next.atMs();
            next.task().run();
        }
        nowMs = end;
    }

    @Override
    public void schedule(long delayMs, Runnable task) {
        timers.add(new Timer(nowMs + delayMs, scheduled++, task));
    }

    @Override
    public void execute(Runnable task) {
        schedule(0, task);
    }

    @Override
    public long nanoTime() {
        return TimeUnit.MILLISECONDS.toNanos(nowMs);
    }

    @Override
    public Transport dial(String address, Consumer<Push> onEntry, Runnable onClosed) {
        dialled.add(address);
        var transport = new Link(tunnels.getOrDefault(address, address), onClosed);
        open.add(transport);
        if (states.get(transport.address) == State.DEAD) {
            transport.close();
        }
        return transport;
    }

    private final class Link implements Transport {
        final String address;
        private final Runnable onClosed;

        Link(String address, Runnable onClosed) {
            this.address = address;
            this.onClosed = onClosed;
        }

        @Override
        @SuppressWarnings("unchecked")
        public <R> void send(Call<R> call, long deadline, Callback<R> callback) {
            if (!open.contains(this)) {
                execute(() -> callback.fail(TaoException.unavailable(address + " is gone")));
            } else if (states.get(address) == State.SILENT) {
                schedule(
                        TimeUnit.NANOSECONDS.toMillis(deadline) - nowMs,
                        () -> callback.fail(TaoException.unavailable(address + " is silent")));
            } else {
                execute(() -> callback.succeed((R) replyTo(call)));
            }
        }

        @Override
        public void close() {
            if (open.remove(this)) {
                execute(onClosed);
            }
        }

        private Object replyTo(Call<?> call) {
            if (call instanceof ClientCall.ListFollowers) {
                return new FollowerList(members.get(address), List.copyOf(listed), 1);
            }
            if (call instanceof ClientCall.Ping) {
                return new PingResponse(states.get(address) == State.READY, hot.getOrDefault(address, Map.of()));
            }
            served.add(address);
            return null;
        }
    }
}
