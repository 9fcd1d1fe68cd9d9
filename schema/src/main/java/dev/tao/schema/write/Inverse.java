package dev.tao.schema.write;

import dev.tao.schema.bytes.Numbered;

/** Whether the inverse of a written edge has been stored. */
public enum Inverse implements Numbered {
    /** The write has no inverse. */
    NONE(0),
    /** It is stored, and the write's ticket covers it. */
    DONE(1),
    /** It is durably queued and will arrive without the writer's help. */
    PENDING(2);

    private final int number;

    Inverse(int number) {
        this.number = number;
    }

    @Override
    public int number() {
        return number;
    }
}
