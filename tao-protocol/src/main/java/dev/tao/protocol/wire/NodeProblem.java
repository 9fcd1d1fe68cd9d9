package dev.tao.protocol.wire;

/**
 * A problem that only the affected node can see.
 *
 * @param kind one of the constants here
 * @param database empty if it is about the node itself
 * @param cause a word from a short list, for metrics; empty if the kind has none
 * @param message a sentence for an operator, with the remedy
 */
public record NodeProblem(String kind, String database, String cause, String message) {
    public static final String COMMITS = "commits";
    public static final String LOCK = "lock";
    public static final String CLOCK = "clock";
    public static final String COPY = "copy";
    public static final String SETTINGS = "settings";
    public static final String ADDRESS = "address";
    public static final String JOB = "job";

    /** Returns whether the two differ only in their wording, or in which node reports them. */
    public boolean isAboutTheSame(NodeProblem other) {
        return kind.equals(other.kind) && database.equals(other.database) && cause.equals(other.cause);
    }
}
