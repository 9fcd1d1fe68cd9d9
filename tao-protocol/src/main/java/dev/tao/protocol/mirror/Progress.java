package dev.tao.protocol.mirror;

import dev.tao.schema.TableMapping;
import dev.tao.schema.Type;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.TaggedReader;
import dev.tao.schema.bytes.TaggedWriter;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How far a mirror has come.
 *
 * @param schemaVersion the schema whose tables it covers
 * @param asOf what the source had committed by then is applied, but for the types that {@code copies} says are behind
 * @param problems sentences for an operator
 * @param checkpoint where in the source's log and tables to go on from, which only a mirror reads
 */
public record Progress(int schemaVersion, Moment asOf, List<Copy> copies, List<String> problems, Blob checkpoint) {
    public static final Progress NONE = new Progress(0, Moment.NEVER, List.of(), List.of(), Blob.EMPTY);

    private static final int SCHEMA_VERSION = 1;
    private static final int AS_OF = 2;
    private static final int COPIES = 3;
    private static final int PROBLEMS = 4;
    private static final int CHECKPOINT = 5;

    /**
     * A type whose table is being copied, or waits to be.
     *
     * @param behindSince when it was last whole; null if it is as current as the other types meanwhile
     * @param rowsExpected the source's own estimate
     */
    public record Copy(int type, @Nullable Moment behindSince, long rows, long rowsExpected) {
        private void write(ByteWriter out) {
            out.varint(type).bool(behindSince != null);
            if (behindSince != null) {
                behindSince.write(out);
            }
            out.varint(rows).varint(rowsExpected);
        }

        private static Copy read(ByteReader in) {
            return new Copy(in.small(), in.bool() ? Moment.read(in) : null, in.natural(), in.natural());
        }
    }

    public Optional<Copy> copyOf(Type type) {
        return copies.stream().filter(copy -> copy.type() == type.number()).findFirst();
    }

    /** Whether a type's table is being copied, or will be once the mirror has seen the schema that it is in. */
    public boolean isCopying(Type type, TableMapping table) {
        return copyOf(type).isPresent() || table.versions().extended() > schemaVersion;
    }

    /** Returns the moment up to which a mirrored type has its table's commits, or empty if its table has changed since this schema. */
    public Optional<Moment> asOf(Type type, TableMapping table) {
        if (table.versions().first() > schemaVersion) {
            return Optional.of(Moment.NEVER);
        }
        return table.versions().changed() > schemaVersion
                ? Optional.empty()
                : Optional.of(copyOf(type).map(Copy::behindSince).orElse(asOf));
    }

    public Progress withProblems(List<String> others) {
        return new Progress(schemaVersion, asOf, copies, others, checkpoint);
    }

    void write(ByteWriter out) {
        new TaggedWriter(out)
                .varint(SCHEMA_VERSION, schemaVersion)
                .nested(AS_OF, asOf::write)
                .list(COPIES, copies, Copy::write)
                .list(PROBLEMS, problems, (problem, to) -> to.string(problem))
                .blob(CHECKPOINT, checkpoint)
                .end();
    }

    static Progress read(ByteReader in) {
        var tags = new TaggedReader(in, CHECKPOINT);
        return new Progress(
                tags.small(SCHEMA_VERSION),
                Moment.read(new ByteReader(tags.blob(AS_OF))),
                tags.list(COPIES, Copy::read),
                tags.list(PROBLEMS, ByteReader::string),
                tags.blob(CHECKPOINT));
    }
}
