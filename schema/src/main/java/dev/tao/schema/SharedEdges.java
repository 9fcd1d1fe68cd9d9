package dev.tao.schema;

import dev.tao.schema.bytes.Numbered;

/** What an erasure does with the edges that have its id at an end declared as {@code any}, which may be another object's. */
public enum SharedEdges implements Numbered {
    /** Leaves those edges as they are. */
    KEEP(0),
    /** Deletes them too. */
    DELETE(1);

    private final int number;

    SharedEdges(int number) {
        this.number = number;
    }

    @Override
    public int number() {
        return number;
    }
}
