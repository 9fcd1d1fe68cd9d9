package dev.tao.node.cache;

/**
 * Remembers roughly which keys were evicted lately, as 16 bits of each one's hash. A key stays until another takes its slot,
 * which on average is after as many evictions as there are slots.
 */
final class GhostKeys {
    private short[] slots = new short[1];

    /** Adds a key, and keeps about as many as the arena has entries. */
    void add(int hash, int entries) {
        if (entries > 2 * slots.length || 4 * entries < slots.length) {
            slots = new short[Math.max(1, entries)];
        }
        slots[slotOf(hash)] = fingerprint(hash);
    }

    boolean contains(int hash) {
        return slots[slotOf(hash)] == fingerprint(hash);
    }

    private int slotOf(int hash) {
        return Integer.remainderUnsigned(hash, slots.length);
    }

    /** Never 0, which marks an unused slot. */
    private static short fingerprint(int hash) {
        return (short) ((hash >>> 16) | 1);
    }
}
