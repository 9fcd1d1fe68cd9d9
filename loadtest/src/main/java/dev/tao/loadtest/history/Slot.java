package dev.tao.loadtest.history;

/** Names an edge, or with no {@code id2} an object or a whole list. */
public record Slot(long id, String type, long id2) {
    public static final long NO_ID2 = -1;

    public static Slot of(long id, String type) {
        return new Slot(id, type, NO_ID2);
    }

    /** The list of an edge. An object counts as a list that holds at most itself. */
    Slot list() {
        return of(id, type);
    }

    Slot to(long other) {
        return new Slot(id, type, other);
    }

    @Override
    public String toString() {
        return id2 == NO_ID2 ? id + " " + type : id + " " + type + " " + id2;
    }
}
