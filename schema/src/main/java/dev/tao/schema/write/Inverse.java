package dev.tao.schema.write;

/** Whether the inverse of a written edge has been stored. */
public enum Inverse {
    /** The write has no inverse. */
    NONE,
    /** It is stored, and the write's ticket covers it. */
    DONE,
    /** It is durably queued and will arrive without the writer's help. */
    PENDING
}
