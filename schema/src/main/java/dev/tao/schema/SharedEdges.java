package dev.tao.schema;

/** What an erasure does with the edges that have its id at an end declared as {@code any}, which may be another object's. */
public enum SharedEdges {
    /** Leaves those edges as they are. */
    KEEP,
    /** Deletes them too. */
    DELETE
}
