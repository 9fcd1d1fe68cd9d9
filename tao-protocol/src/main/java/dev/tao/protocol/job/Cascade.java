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
 * @param caller the id2 of the edge of {@link SystemTypes#SUSPENDED_JOBS} that holds the state to return to
 */
public record Cascade(int list, List<Referrer> pending, List<Erased> erased, long caller) {
    public static final Cascade NONE = new Cascade(0, List.of(), List.of(), 0);

    private static final int LIST = 1;
    private static final int PENDING = 2;
    private static final int ERASED = 3;
    private static final int CALLER = 4;

    /** An object, and the erased one that it was found to refer to. */
    public record Referrer(long id, long parent) {}

    /** An erased object, whose edges up to a version are to be deleted. */
    public record Erased(long id, long upToVersion, boolean keepsSharedEdges) {}

    public Cascade with(List<Referrer> stillPending, List<Erased> nowErased) {
        return new Cascade(list, List.copyOf(stillPending), List.copyOf(nowErased), caller);
    }

    public Cascade calledBy(long suspended) {
        return new Cascade(list, pending, erased, suspended);
    }

    void write(ByteWriter out) {
        if (!equals(NONE)) {
            new TaggedWriter(out)
                    .varint(LIST, list)
                    .list(PENDING, pending, (each, to) -> to.varint(each.id()).varint(each.parent()))
                    .list(
                            ERASED,
                            erased,
                            (each, to) -> to.varint(each.id())
                                    .varint(each.upToVersion())
                                    .bool(each.keepsSharedEdges()))
                    .varint(CALLER, caller)
                    .end();
        }
    }

    static Cascade read(ByteReader in) {
        var tags = new TaggedReader(in, CALLER);
        return new Cascade(
                tags.small(LIST),
                tags.list(PENDING, each -> new Referrer(each.natural(), each.natural())),
                tags.list(ERASED, each -> new Erased(each.natural(), each.natural(), each.bool())),
                tags.natural(CALLER));
    }
}
