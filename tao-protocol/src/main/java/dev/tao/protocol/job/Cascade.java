package dev.tao.protocol.job;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.TaggedReader;
import dev.tao.schema.bytes.TaggedWriter;
import java.util.List;

/**
 * A batch of the objects that referred to erased ones by one field, which an erasure's job is working on.
 *
 * @param list the number of the hidden list that they were found in
 * @param pending those that have not been erased or changed yet
 * @param erased those that are gone, and whose edges and referrers the job must deal with
 * @param caller the id2 of the edge of {@code SystemTypes.SUSPENDED_JOBS} that holds the state to return to
 * @param gathered the objects of earlier batches, at any level, whose one-way edges wait for a scan. They go with the job
 *     into each cascade and back.
 */
public record Cascade(int list, List<Referrer> pending, List<Erased> erased, long caller, List<Target> gathered) {
    public static final Cascade NONE = of(0, List.of());

    private static final int LIST = 1;
    private static final int PENDING = 2;
    private static final int ERASED = 3;
    private static final int CALLER = 4;
    private static final int GATHERED = 5;

    /** An object, and the erased one that it was found to refer to. */
    public record Referrer(long id, long parent) {}

    /** An erased object, whose edges up to a version are to be deleted. */
    public record Erased(long id, long upToVersion, boolean keepsSharedEdges) {
        private void write(ByteWriter out) {
            out.varint(id).varint(upToVersion).bool(keepsSharedEdges);
        }

        private static Erased read(ByteReader in) {
            return new Erased(in.natural(), in.natural(), in.bool());
        }
    }

    /** An erased object with its type, at which one-way edges may point. */
    public record Target(int type, Erased object) {}

    public static Cascade of(int list, List<Referrer> pending) {
        return new Cascade(list, pending, List.of(), 0, List.of());
    }

    public Cascade with(List<Referrer> stillPending, List<Erased> nowErased) {
        return new Cascade(list, List.copyOf(stillPending), List.copyOf(nowErased), caller, gathered);
    }

    public Cascade calledBy(long suspended) {
        return new Cascade(list, pending, erased, suspended, gathered);
    }

    Cascade withGathered(List<Target> targets) {
        return new Cascade(list, pending, erased, caller, List.copyOf(targets));
    }

    void write(ByteWriter out) {
        if (!equals(NONE)) {
            new TaggedWriter(out)
                    .varint(LIST, list)
                    .list(PENDING, pending, (each, to) -> to.varint(each.id()).varint(each.parent()))
                    .list(ERASED, erased, Erased::write)
                    .varint(CALLER, caller)
                    .list(GATHERED, gathered, (each, to) -> each.object().write(to.varint(each.type())))
                    .end();
        }
    }

    static Cascade read(ByteReader in) {
        var tags = new TaggedReader(in, GATHERED);
        return new Cascade(
                tags.small(LIST),
                tags.list(PENDING, each -> new Referrer(each.natural(), each.natural())),
                tags.list(ERASED, Erased::read),
                tags.natural(CALLER),
                tags.list(GATHERED, each -> new Target(each.small(), Erased.read(each))));
    }
}
