package dev.tao.loadtest.workload;

/** Stateless mixing, which lets any part of a graph be computed without the rest. */
final class HashMixer {
    private static final long FIRST_ID = 1L << 48;
    private static final long ID_MASK = FIRST_ID - 1;

    private HashMixer() {}

    /** SplitMix64's output at step {@code b} from state {@code a}. */
    static long hash(long a, long b) {
        long z = a + (b + 1) * 0x9e3779b97f4a7c15L;
        z = (z ^ (z >>> 30)) * 0xbf58476d1ce4e5b9L;
        z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
        return z ^ (z >>> 31);
    }

    /** A 15-digit id. Each step can be undone, so numbers that differ in their low 48 bits never share one. */
    static long id(long number) {
        long z = number & ID_MASK;
        z = ((z ^ (z >>> 24)) * 0x476d1ce4e5b9L) & ID_MASK;
        z = ((z ^ (z >>> 23)) * 0x49bb133111ebL) & ID_MASK;
        return FIRST_ID + (z ^ (z >>> 25));
    }
}
