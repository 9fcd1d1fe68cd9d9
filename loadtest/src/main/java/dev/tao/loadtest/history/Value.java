package dev.tao.loadtest.history;

/**
 * An object or an edge as a client sees it.
 *
 * @param mark its one field, which holds the number of the write that made it up
 * @param version 0 where no reply has told it
 */
public record Value(long mark, long time, long version) {
    @Override
    public String toString() {
        return "mark " + mark + ", time " + time + (version == 0 ? "" : ", version " + version);
    }
}
