package dev.tao.cli.mirror;

import dev.tao.cli.source.SourceCatalog;
import dev.tao.cli.source.SourceSession;
import dev.tao.cli.source.SourceTable;
import dev.tao.cli.source.SourceTable.ForeignKey;
import dev.tao.cli.source.SourceTable.Name;
import dev.tao.protocol.mirror.MirrorStatus;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.TableMapping;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The mirrored tables as the source's catalog had them at one time, with all the tables whose changes InnoDB can cascade to them. */
final class SourceModel {
    private final Schema schema;
    private final SourceCatalog catalog;
    private final Map<Name, Optional<SourceTable>> described = new HashMap<>();
    private final Map<Name, SourceTable> tables = new HashMap<>();
    private final Set<Name> names = new HashSet<>();
    private final Map<Integer, MirroredTable> byType = new TreeMap<>();
    private final Map<Name, List<MirroredTable>> byTable = new HashMap<>();
    private final Map<Type, String> problems = new LinkedHashMap<>();

    SourceModel(Schema schema, SourceSession session, MirrorSettings settings) {
        this.schema = schema;
        this.catalog = new SourceCatalog(session);
        for (Type type : schema.tables().mirroredTypes()) {
            try {
                MirroredTable table = bind(type, session.database());
                if (table.hasLocalTimes() && settings.zone() == null && !session.isInUtc()) {
                    throw TaoException.invalid(
                            "its times name no zone, and the server's own is not UTC; give --time-zone "
                                    + session.serverZone().map(ZoneId::getId).orElse("ZONE")
                                    + ", or UTC if the application writes that");
                }
                byType.put(type.number(), table);
                byTable.computeIfAbsent(table.name(), first -> new ArrayList<>())
                        .add(table);
            } catch (TaoException e) {
                if (e.code() == ErrorCode.UNAVAILABLE) {
                    throw e;
                }
                problems.put(type, MirrorStatus.cannotMirror(type.name()) + e.getMessage());
            }
        }
    }

    Schema schema() {
        return schema;
    }

    /** Returns the types that can be mirrored. */
    Collection<MirroredTable> mirrored() {
        return byType.values();
    }

    /** Returns null if the type cannot be mirrored, or has no table. */
    @Nullable
    MirroredTable of(int type) {
        return byType.get(type);
    }

    List<MirroredTable> mirrorsOf(Name table) {
        return byTable.getOrDefault(table, List.of());
    }

    /** Returns, by their folded names, the tables whose changes matter. */
    Map<Name, SourceTable> tables() {
        return tables;
    }

    /** Returns those names, and those of the tables that were looked for in vain. */
    Set<Name> names() {
        return names;
    }

    /** Says why each of the other types cannot be mirrored. */
    Map<Type, String> problems() {
        return problems;
    }

    private MirroredTable bind(Type type, String database) {
        TableMapping mapping = schema.tables().of(type);
        return MirroredTable.of(type, mapping, withParents(new Name(database, mapping.name()), new HashSet<>()));
    }

    private SourceTable withParents(Name name, Set<Name> visited) {
        names.add(name.folded());
        SourceTable table = described
                .computeIfAbsent(name, catalog::table)
                .orElseThrow(() -> TaoException.invalid(
                        "there is no table %s in %s that the account may read; correct the schema file, or GRANT SELECT on it"
                                .formatted(name, TaoException.quote(name.database()))));
        tables.put(name.folded(), table);
        if (visited.add(name)) {
            table.foreignKeys().stream()
                    .filter(ForeignKey::hasAction)
                    .forEach(key -> withParents(key.parent(), visited));
        }
        return table;
    }
}
