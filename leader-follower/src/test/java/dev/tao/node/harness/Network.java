package dev.tao.node.harness;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/** The network between hosts. Each direction can fail separately, and each message gets a random delay. */
public final class Network {
    /** One direction between two hosts. */
    public final class Path {
        private long distanceNanos;
        private long blockedUntil;
        private long cutUntil;
        private long slowUntil;
        private long slowNanos;

        /** Returns when a message that leaves now arrives. A partition holds it, as TCP would go on sending it. */
        public long arrival() {
            long now = scheduler.now();
            long delay = distanceNanos + (usualNanos == 0 ? 0 : 1 + random.nextLong(usualNanos));
            if (straggleOneIn > 0 && random.nextInt(straggleOneIn) == 0) {
                delay += random.nextLong(Scheduler.MS << random.nextInt(9));
            }
            return Math.max(now, blockedUntil) + delay + (now < slowUntil ? random.nextLong(slowNanos) : 0);
        }

        public boolean isCut() {
            return scheduler.now() < cutUntil;
        }
    }

    /** Hosts whose names start with this are in the region of replicas. */
    public static final String FAR = "far-";

    /** The one-way delay between the regions. */
    public static final long CROSSING_MS = 30;

    private final Scheduler scheduler;
    private final RandomGenerator random;
    private long usualNanos;
    private final Map<List<String>, Path> paths = new HashMap<>();
    private final List<VirtualLink> links = new ArrayList<>();
    private int straggleOneIn;

    /** For each kind of call, and for pushes: how many were sent, and their bytes, replies included. */
    public final Map<String, long[]> sent = new HashMap<>();

    Network(Scheduler scheduler, RandomGenerator random) {
        this.scheduler = scheduler;
        this.random = random;
        this.usualNanos = 100_000L << random.nextInt(7);
    }

    /** Makes a message within a region take no more than a tenth of a millisecond, whatever the seed. */
    public void shortenDelays() {
        usualNanos = 100_000;
    }

    /** Makes messages take no time, so that only a {@link Tap} decides their order. */
    void removeDelays() {
        usualNanos = 0;
    }

    /** Delays one message in so many by up to a quarter of a second; 0 for none. */
    public void straggle(int oneIn) {
        straggleOneIn = oneIn;
    }

    /** Holds all messages in one direction for a while, without breaking a connection. */
    public void block(String from, String to, long ms) {
        path(from, to).blockedUntil = Math.max(path(from, to).blockedUntil, scheduler.now() + ms * Scheduler.MS);
    }

    public void slow(String from, String to, long delayMs, long ms) {
        path(from, to).slowUntil = scheduler.now() + ms * Scheduler.MS;
        path(from, to).slowNanos = delayMs * Scheduler.MS;
    }

    /** Breaks the connections that one host has made to another, and refuses new ones for a while. */
    public void cut(String from, String to, long ms) {
        path(from, to).cutUntil = scheduler.now() + ms * Scheduler.MS;
        breakLinks(link -> link.from.equals(from) && link.to.equals(to));
    }

    public Path path(String from, String to) {
        return paths.computeIfAbsent(List.of(from, to), first -> {
            var path = new Path();
            path.distanceNanos = from.startsWith(FAR) == to.startsWith(FAR) ? 0 : CROSSING_MS * Scheduler.MS;
            return path;
        });
    }

    void count(String kind, int messages, int bytes) {
        long[] total = sent.computeIfAbsent(kind, first -> new long[2]);
        total[0] += messages;
        total[1] += bytes;
    }

    void add(VirtualLink link) {
        links.add(link);
    }

    void breakLinks(Predicate<VirtualLink> which) {
        links.removeIf(VirtualLink::isClosed);
        links.stream().filter(which).toList().forEach(VirtualLink::reset);
    }
}
