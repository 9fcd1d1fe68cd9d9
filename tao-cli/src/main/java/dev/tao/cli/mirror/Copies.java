package dev.tao.cli.mirror;

import dev.tao.protocol.mirror.Moment;
import dev.tao.schema.Schema;
import dev.tao.schema.TableMapping;
import dev.tao.schema.Tables;
import dev.tao.schema.Type;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The types whose tables are being copied, or wait to be, in the order that they were asked for. */
final class Copies {
    private final Map<Integer, TableCopy> byType = new LinkedHashMap<>();

    Copies(List<TableCopy> stored) {
        stored.forEach(copy -> byType.put(copy.type, copy));
    }

    Collection<TableCopy> all() {
        return byType.values();
    }

    @Nullable
    TableCopy of(int type) {
        return byType.get(type);
    }

    /**
     * Asks for a pass that begins after now, and returns whether that changed anything. One that has begun is finished first if the type
     * is behind, or else a table that is asked for often would never catch up.
     *
     * @param behindSince null if the type counts as current meanwhile
     */
    boolean request(int type, TableCopy.Cause cause, @Nullable Moment behindSince) {
        var wanted = new TableCopy(type, cause, behindSince);
        TableCopy present = byType.putIfAbsent(type, wanted);
        if (present == null) {
            return true;
        }
        if (present.phase == TableCopy.Phase.WAITING) {
            return present.absorb(wanted);
        }
        if (present.behindSince == null && behindSince != null) {
            restart(type, behindSince);
            return true;
        }
        if (present.next != null) {
            return present.next.absorb(wanted);
        }
        present.next = wanted;
        return true;
    }

    /** Drops any pass that has begun, since what it has done no longer counts. */
    void restart(int type, Moment behindSince) {
        TableCopy present = byType.get(type);
        byType.put(
                type,
                new TableCopy(
                        type,
                        TableCopy.Cause.UNKNOWN,
                        present == null || present.behindSince == null ? behindSince : present.behindSince));
    }

    void finish(TableCopy copy) {
        byType.remove(copy.type);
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
                byType.put(
                        type.number(),
                        new TableCopy(
                                type.number(),
                                versions.beganEmpty() ? TableCopy.Cause.EMPTY : TableCopy.Cause.UNKNOWN,
                                Moment.NEVER));
            } else if (versions.changed() > sinceVersion) {
                restart(type.number(), asOf);
            } else if (versions.extended() > sinceVersion) {
                request(type.number(), TableCopy.Cause.UNKNOWN, null);
            }
        }
    }
}
