package dev.tao.node.cache;

/** Whether a {@link CachedShard} may have missed log entries, and whether it is reading the log to get them. */
enum ReplayState {
    /** No gap is known, so a watermark can be trusted. */
    IN_STEP,
    /** Entries may be missing, and no read is in flight. The next watermark or read of the shard's row starts one. */
    GAP,
    REPLAYING,
    /** A gap was found after the read in flight was sent, so another must follow it. */
    REPLAYING_WITH_GAP;

    boolean isReplaying() {
        return this == REPLAYING || this == REPLAYING_WITH_GAP;
    }

    ReplayState onGap() {
        return isReplaying() ? REPLAYING_WITH_GAP : GAP;
    }

    /** A read covers every gap that was found before it was sent. */
    ReplayState onReadSent() {
        return REPLAYING;
    }

    ReplayState onReplayed() {
        return switch (this) {
            case REPLAYING -> IN_STEP;
            case REPLAYING_WITH_GAP -> GAP;
            case IN_STEP, GAP -> throw new IllegalStateException("a replay ended in state " + this);
        };
    }

    ReplayState onReadFailed() {
        return onReplayed().onGap();
    }
}
