package dev.tao.protocol.mirror;

import java.util.List;

/**
 * The mirror as one follower sees it.
 *
 * @param isRunning whether a mirror has lately stored a mark
 * @param types empty if the schema names no table
 */
public record MirrorStatus(boolean isRunning, List<MirroredType> types, List<String> problems) {
    public static final MirrorStatus NONE = new MirrorStatus();

    /** Lag past this is a problem. */
    public static final long OVERDUE_MS = 5000;

    /**
     * One type and its table.
     *
     * @param isReadable false until it has first been copied
     * @param lagMs how far it may be behind its table
     * @param rowsCopied with {@code rowsExpected}, the progress of a copy
     */
    public record MirroredType(
            String name,
            String table,
            boolean isReadable,
            long lagMs,
            boolean isCopying,
            long rowsCopied,
            long rowsExpected) {}

    /** Also what a reply that lacks it is read as. */
    public MirrorStatus() {
        this(false, List.of(), List.of());
    }

    /** Returns how the problem of a type that cannot be mirrored begins. */
    public static String cannotMirror(String type) {
        return type + " cannot be mirrored: ";
    }

    /** Returns the greatest lag among the types that have been copied. */
    public long worstLagMs() {
        return types.stream().mapToLong(MirroredType::lagMs).max().orElse(0);
    }
}
