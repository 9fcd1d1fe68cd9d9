package dev.tao.cli.mirror;

import static java.util.Objects.requireNonNull;

import dev.tao.cli.binlog.BinlogStream;
import dev.tao.cli.binlog.LogListener;
import dev.tao.cli.binlog.RowImage;
import dev.tao.cli.source.SourceTable;
import dev.tao.cli.source.SourceTable.Column;
import dev.tao.cli.source.SourceTable.Name;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns the binary log's events into the rows to read again, and the tables to copy again. */
final class ChangeCollector implements LogListener {
    /** A larger XA transaction is not held in memory until it commits. */
    private static final int XA_ROWS_MAX = 50_000;

    private static final long XA_POLL_MS = 5;
    private static final int XA_POLLS_MAX = 1000;

    private final SourceView source;
    private final BinlogStream log;
    private Changes changes = new Changes();
    private @Nullable Changes inXa;
    private final Map<String, Changes> prepared = new HashMap<>();

    /** The tables that a delete's cascade can have reached, in this round and in the last. Null stands for any, as after a start. */
    private Set<Name> cascadedTo = new HashSet<>();

    private @Nullable Set<Name> cascadedToBefore;
    private final Map<Name, Blob> layouts = new HashMap<>();
    private final Set<Name> deletedFrom = new HashSet<>();

    ChangeCollector(SourceView source, BinlogStream log) {
        this.source = source;
        this.log = log;
    }

    Changes pending() {
        return changes;
    }

    Changes take() {
        Changes taken = changes;
        changes = new Changes();
        return taken;
    }

    /** Notes that this round follows a cascade from some of a table's rows. */
    void onCascadeFrom(Name table) {
        if (deletedFrom.add(table)) {
            cascadedTo.addAll(source.cascades().descendantsOf(table));
        }
    }

    void endRound() {
        cascadedToBefore = cascadedTo;
        cascadedTo = new HashSet<>();
        deletedFrom.clear();
    }

    @Override
    public boolean wants(Name table) {
        return source.model().tables().containsKey(table);
    }

    /** A table can also be altered with the log turned off, which shows only here. */
    @Override
    public void onLayout(Name table, Blob columnTypes) {
        Blob before = layouts.put(table, columnTypes);
        List<Column> columns =
                requireNonNull(source.model().tables().get(table)).columns();
        if (before == null ? columnTypes.size() != columns.size() : !before.equals(columnTypes)) {
            source.reload(source.model().schema(), log);
            if (!Optional.ofNullable(source.model().tables().get(table))
                    .map(SourceTable::columns)
                    .equals(Optional.of(columns))) {
                changes.addCopies(withDependents(table), "its table was altered with no statement in the log");
            }
        }
    }

    @Override
    public void onRow(Name table, @Nullable RowImage before, @Nullable RowImage after) {
        if (inXa != null && inXa.size() > XA_ROWS_MAX) {
            inXa.addCopies(withDependents(table), "a large XA transaction changed it");
            return;
        }
        for (MirroredTable mirrored : source.model().mirrorsOf(table)) {
            Key old = before == null ? null : addRow(mirrored, before, before);
            if (after != null) {
                Key key = addRow(mirrored, after, before == null ? after : before);
                // A row that takes another id is as good as inserted.
                if (key instanceof ObjectKey && !key.equals(old) && mayHaveBeenCascadedTo(table)) {
                    current().reinserted.add(key);
                }
            }
        }
        if (before != null && after != null) {
            onUpdate(table, before, after);
        } else if (before != null && source.cascades().followDeletesOf(table)) {
            onDelete(table, before);
        }
    }

    @Override
    public void onUnreadable(@Nullable Name table) {
        current()
                .addCopies(
                        table == null ? source.model().mirrored() : withDependents(table),
                        "the binary log has changes that cannot be read");
    }

    @Override
    public void onStatement(String database, String sql) {
        var statement = new LoggedStatement(database, sql);
        SourceModel model = source.model();
        if (statement.isHarmless()) {
            return;
        }
        if (!statement.isDefinition()) {
            if (model.names().stream().map(Name::database).distinct().anyMatch(statement::canReach)) {
                current()
                        .addCopies(
                                model.mirrored(),
                                "a session logged a statement in place of its rows; its binlog_format must be ROW");
            }
            return;
        }
        List<Name> concerned =
                model.names().stream().filter(statement::concerns).toList();
        // The catalog may have been read after this statement, and then did not describe the events before it.
        boolean wasMisread = log.isWithin(source.headOfModel()) && statement.mayChangeLayout();
        for (Name table : concerned) {
            changes.addCopies(
                    wasMisread
                            ? withDependents(table)
                            : model.mirrorsOf(table).stream()
                                    .filter(statement::mayChangeRowsOf)
                                    .toList(),
                    "its table was altered, emptied or replaced");
        }
        concerned.forEach(layouts::remove);
        if (!concerned.isEmpty() && !log.isWithin(source.headBeforeModel())) {
            if (statement.mayChangeLayout()) {
                // The foreign keys that these deletes cascaded through may be gone from the next model.
                changes.deleted
                        .keySet()
                        .forEach(table -> changes.addCopies(
                                source.cascades().dependentsOf(table),
                                "a table was altered just after a delete from " + table));
            }
            source.reload(source.model().schema(), log);
        }
    }

    @Override
    public void onXaStart() {
        inXa = new Changes();
    }

    @Override
    public void onXaPrepared(String xid) {
        if (inXa != null) {
            prepared.put(xid, inXa);
        }
        inXa = null;
    }

    @Override
    public void onXaEnded(String xid, boolean isCommitted) {
        Changes made = prepared.remove(xid);
        if (!isCommitted) {
            return;
        }
        for (int polls = 0; source.server().isStillPrepared(xid); polls++) {
            if (polls == XA_POLLS_MAX) {
                throw TaoException.unavailable(
                        "an XA transaction is still prepared, although its commit is in the log");
            }
            Pause.millis(XA_POLL_MS);
        }
        if (made == null) {
            changes.addCopies(
                    source.model().mirrored(),
                    "an XA transaction committed that was prepared before the mirror connected");
        } else {
            changes.addAll(made);
        }
    }

    /** Returns the row's key, if it has one. An update's new image may have only the columns that it changed, and {@code rest} then has the others. */
    private @Nullable Key addRow(MirroredTable table, RowImage image, RowImage rest) {
        long[] ids = new long[2];
        for (int i = 0; i < table.ids().size(); i++) {
            Column column = table.ids().get(i);
            RowImage holder = image.has(column.position()) ? image : rest;
            Object value = holder.has(column.position()) ? holder.get(column.position()) : Optional.empty();
            if (value == null) {
                return null;
            }
            if (!(value instanceof Number number)) {
                current()
                        .addCopies(
                                List.of(table),
                                "the binary log left out a row's ids; with binlog_row_image = FULL it has them");
                return null;
            }
            ids[i] = column.fromLog(number.longValue());
        }
        Key key = table.keyOf(ids[0], ids[1]);
        current().addRow(key);
        return key;
    }

    /**
     * Say that a story is deleted, with its comment and the comment's votes, and the comment is then inserted under another story.
     * The mirror finds the comment alive, and keeps the votes. So it takes the insert for a delete too, and looks for them again.
     * A row is read at most one round ahead of its events, so only an insert in the delete's round or the next needs that.
     */
    private boolean mayHaveBeenCascadedTo(Name table) {
        return source.cascades().followDeletesOf(table)
                && (cascadedToBefore == null || cascadedToBefore.contains(table) || cascadedTo.contains(table));
    }

    private void onDelete(Name table, RowImage row) {
        onCascadeFrom(table);
        Column id =
                requireNonNull(source.model().tables().get(table)).integerKey().orElse(null);
        if (id != null
                && row.has(id.position())
                && row.get(id.position()) instanceof Number number
                && id.fromLog(number.longValue()) >= 0) {
            current().addDeleted(table, id.fromLog(number.longValue()));
        } else {
            current()
                    .addCopies(
                            source.cascades().dependentsOf(table),
                            "a row of " + table + " was deleted, and its key is no id");
        }
    }

    private void onUpdate(Name table, RowImage before, RowImage after) {
        for (Cascades.Referenced key : source.cascades().referencedIn(table)) {
            if (key.columns().stream()
                    .mapToInt(Column::position)
                    .anyMatch(at ->
                            after.has(at) && !(before.has(at) && Objects.deepEquals(before.get(at), after.get(at))))) {
                current().addCopies(key.dependents(), "a key of " + table + " changed, which InnoDB cascades");
            }
        }
    }

    private Set<MirroredTable> withDependents(Name table) {
        Set<MirroredTable> all = new HashSet<>(source.model().mirrorsOf(table));
        all.addAll(source.cascades().dependentsOf(table));
        return all;
    }

    private Changes current() {
        return inXa == null ? changes : inXa;
    }
}
