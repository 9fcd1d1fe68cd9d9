package dev.tao.protocol.wire;

import dev.tao.schema.bytes.MalformedException;

/**
 * The versions of the protocol that one side speaks. A new call or field needs no new version; only a change to the
 * meaning or the layout of an existing one does.
 */
public record VersionRange(int oldest, int newest) {
    public static final VersionRange SUPPORTED = new VersionRange(2, 2);

    /** Returns the version that a connection uses, which is the newest that both sides speak. */
    public int newestSharedWith(VersionRange other) {
        return Math.min(newest, other.newest);
    }

    /** Throws, in a node's words to its caller, unless the two ranges share a version. */
    void requireOverlap(VersionRange caller) {
        if (newestSharedWith(caller) < Math.max(oldest, caller.oldest)) {
            throw new MalformedException("this node speaks protocol version %s, not %s; %s (see tao's CHANGELOG.md)"
                    .formatted(
                            this,
                            caller,
                            caller.newest < oldest
                                    ? "rebuild the application with this release's tao-client, or use this release's tao command"
                                    : "upgrade the nodes before their clients"));
        }
    }

    @Override
    public String toString() {
        return oldest == newest ? Integer.toString(newest) : oldest + " to " + newest;
    }
}
