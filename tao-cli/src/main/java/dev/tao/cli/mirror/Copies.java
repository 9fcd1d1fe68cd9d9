package dev.tao.cli.mirror;

import dev.tao.protocol.mirror.Moment;
import dev.tao.schema.Schema;
import dev.tao.schema.TableMapping;
import dev.tao.schema.Tables;
import dev.tao.schema.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The types whose tables are being copied, or wait to be, in the order that they were asked for. */
final class Copies {
    private final Map<Integer, TableCopy> byType = new LinkedHashMap<>();

    /** The passes that have finished since the last round, whose events may be from before that. */
    private final List<TableCopy> justFinished = new ArrayList<>();

    Copies(List<TableCopy> stored) {
        stored.forEach(copy -> byType.put(copy.type, copy));
    }

    Collection<TableCopy> all() {
        return byType.values();
    }

    /**
     * Asks for a pass that begins after now, and returns whether that is news. One that has begun is finished first if the type
     * is behind, or else a table that is asked for often would never catch up.
     *
     * @param behindSince null if the type counts as current meanwhile
     */
    boolean request(int type, @Nullable Moment behindSince) {
        return request(new TableCopy(type, behindSince));
    }

    /** As {@link #request}, for a type that may have missed a cascade. Such a pass leads to no further one, so the copying ends. */
    boolean requestAfterCascade(int type, @Nullable Moment behindSince) {
        var wanted = new TableCopy(type, behindSince);
        wanted.isListed = true;
        return request(wanted);
    }

    /** Returns the passes that may have left some of a type's rows out of tao's lists during this round. */
    List<TableCopy> unlisted(int type) {
        return Stream.concat(justFinished.stream(), passesOf(type))
                .filter(copy -> copy.type == type && !copy.isListed)
                .toList();
    }

    void endRound() {
        justFinished.clear();
    }

    /** Drops any pass that has begun, since what it has done no longer counts. */
    void restart(int type, Moment behindSince) {
        TableCopy present = byType.get(type);
        byType.put(
                type,
                new TableCopy(
                        type, present == null || present.behindSince == null ? behindSince : present.behindSince));
    }

    void finish(TableCopy copy) {
        byType.remove(copy.type);
        justFinished.add(copy);
        if (copy.next != null) {
            byType.put(copy.type, copy.next);
        }
    }

    /** Asks for what the changes of the schema since a version call for. {@code asOf} is when the types of that version were whole. */
    void follow(Schema schema, int sinceVersion, Moment asOf) {
        Tables tables = schema.tables();
        byType.keySet().removeIf(type -> tables.of(type) == null);
        for (Type type : tables.mirroredTypes()) {
            TableMapping.Versions versions = tables.of(type).versions();
            if (versions.first() > sinceVersion) {
                byType.put(type.number(), new TableCopy(type.number(), Moment.NEVER));
            } else if (versions.changed() > sinceVersion) {
                restart(type.number(), asOf);
            } else if (versions.extended() > sinceVersion) {
                request(type.number(), null);
            }
        }
    }

    private boolean request(TableCopy wanted) {
        TableCopy present = byType.get(wanted.type);
        if (present == null || (present.behindSince == null && wanted.behindSince != null)) {
            wanted.isListed &= passesOf(wanted.type).allMatch(copy -> copy.isListed);
            byType.put(wanted.type, wanted);
            return true;
        }
        if (present.phase == TableCopy.Phase.WAITING) {
            present.isListed &= wanted.isListed;
        } else if (present.next == null) {
            present.next = wanted;
        } else {
            present.next.isListed &= wanted.isListed;
            if (present.next.behindSince == null) {
                present.next.behindSince = wanted.behindSince;
            }
        }
        return false;
    }

    private Stream<TableCopy> passesOf(int type) {
        return Stream.iterate(byType.get(type), Objects::nonNull, copy -> copy.next);
    }
}
