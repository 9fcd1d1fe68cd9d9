package dev.tao.protocol.wire;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;

/**
 * Something wrong that only the node which meets it can know.
 *
 * @param kind one of the constants here
 * @param database empty if it is about the node itself
 * @param cause a word from a short list, for metrics; empty if the kind has none
 * @param message a sentence for an operator, with the cure
 */
public record NodeProblem(String kind, String database, String cause, String message) {
    public static final String COMMITS = "commits";
    public static final String LOCK = "lock";
    public static final String CLOCK = "clock";
    public static final String COPY = "copy";
    public static final String SETTINGS = "settings";
    public static final String ADDRESS = "address";

    /** Whether the two differ at most in their wording, or in which node met them. */
    public boolean isAboutTheSame(NodeProblem other) {
        return kind.equals(other.kind) && database.equals(other.database) && cause.equals(other.cause);
    }

    void write(ByteWriter out) {
        out.string(kind).string(database).string(cause).string(message);
    }

    static NodeProblem read(ByteReader in) {
        return new NodeProblem(in.string(), in.string(), in.string(), in.string());
    }
}
