package dev.tao.loadtest.servers;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a node is given beyond the defaults. */
public record NodeFlags(List<String> jvmOptions, List<String> flags) {
    public static final NodeFlags DEFAULT = new NodeFlags(List.of(), List.of());

    /** What a node needs beside a small cache. */
    private static final long HEADROOM_BYTES = 64 << 20;

    /** A cache of this size, in the default heap. */
    public static NodeFlags cache(long bytes) {
        return new NodeFlags(List.of(), List.of("--cache-size", String.format(Locale.ROOT, "%.3fk", bytes / 1024.0)));
    }

    /** A cache of this size, in the least heap that suits it. */
    public static NodeFlags cacheAndHeap(long bytes) {
        return new NodeFlags(List.of("-Xmx" + (heapBytes(bytes) >> 20) + "m"), cache(bytes).flags);
    }

    /** A node refuses a cache of over two thirds of its heap. */
    public static long heapBytes(long cacheBytes) {
        return Math.max(cacheBytes * 3 / 2 + (2 << 20), cacheBytes + HEADROOM_BYTES);
    }

    public NodeFlags with(List<String> more) {
        return new NodeFlags(
                jvmOptions, Stream.concat(flags.stream(), more.stream()).toList());
    }

    public String describe() {
        return Stream.concat(jvmOptions.stream(), flags.stream()).collect(Collectors.joining(" "));
    }
}
