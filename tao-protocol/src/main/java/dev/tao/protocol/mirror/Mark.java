package dev.tao.protocol.mirror;

import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Window;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.TaggedReader;
import dev.tao.schema.bytes.TaggedWriter;
import java.time.Duration;
import java.util.List;

/**
 * A mirror's statement that everything which its source had committed before a moment is applied. It is also the
 * mirror's lease: each mark replaces only the one before it, so only one mirror can go on storing them.
 *
 * @param generation tells one mirror's time in charge from another's. It only grows.
 * @param sequence counts the marks from 1, across generations
 * @param previousStoredNanos when the mark before this one was known to be stored, by this generation's clock
 * @param isReleased whether its mirror has stopped, so that another need not wait for the lease to end
 */
public record Mark(long generation, long sequence, long previousStoredNanos, boolean isReleased, Progress progress) {
    public static final EdgeKey KEY = new EdgeKey(0, SystemTypes.MARK, 0);
    public static final Read READ = new Read.Members(KEY.list(), Window.newest(1), List.of(KEY.id2()));

    /** How long a mirror may store no mark before it counts as stopped. */
    public static final Duration LEASE = Duration.ofSeconds(3);

    /** What a cluster has before any mirror has run. */
    public static final Mark NONE = new Mark(0, 0, 0, true, Progress.NONE);

    private static final int GENERATION = 1;
    private static final int SEQUENCE = 2;
    private static final int PREVIOUS_STORED = 3;
    private static final int IS_RELEASED = 4;
    private static final int PROGRESS = 5;

    /** Decodes the answer to {@link #READ}. */
    public static Mark in(Answer answer) {
        return ((Answer.Edges) answer)
                .edges().stream()
                        .findFirst()
                        .map(edge -> read(new ByteReader(edge.data())))
                        .orElse(NONE);
    }

    public void write(ByteWriter out) {
        new TaggedWriter(out)
                .varint(GENERATION, generation)
                .varint(SEQUENCE, sequence)
                .varint(PREVIOUS_STORED, previousStoredNanos)
                .bool(IS_RELEASED, isReleased)
                .nested(PROGRESS, progress::write)
                .end();
    }

    public static Mark read(ByteReader in) {
        var tags = new TaggedReader(in, PROGRESS);
        return new Mark(
                tags.natural(GENERATION),
                tags.natural(SEQUENCE),
                tags.natural(PREVIOUS_STORED),
                tags.bool(IS_RELEASED),
                Progress.read(new ByteReader(tags.blob(PROGRESS))));
    }
}
