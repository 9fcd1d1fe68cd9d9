package dev.tao.cli.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.event.DeleteRowsEventData;
import com.github.shyiko.mysql.binlog.event.EventData;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.UpdateRowsEventData;
import com.github.shyiko.mysql.binlog.event.WriteRowsEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.DeleteRowsEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.TableMapEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.UpdateRowsEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.WriteRowsEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import dev.tao.cli.source.SourceTable;
import dev.tao.schema.bytes.Blob;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decodes the events that hold rows, for the tables that are wanted. */
final class RowDecoder {
    private static final int TABLE_ID_BYTES = 6;
    private static final int FLAGS_BYTES = 2;

    /** The tables of the present transaction, by the numbers that its events use. One that is not wanted has no layout. */
    private final Map<Long, SourceTable.Name> names = new HashMap<>();

    private final Map<Long, TableMapEventData> layouts = new HashMap<>();
    private final EventDeserializer decoders = BinlogConnection.deserializerOf(Map.of(
            EventType.WRITE_ROWS,
            new WriteRowsEventDataDeserializer(layouts),
            EventType.UPDATE_ROWS,
            new UpdateRowsEventDataDeserializer(layouts),
            EventType.DELETE_ROWS,
            new DeleteRowsEventDataDeserializer(layouts),
            EventType.EXT_WRITE_ROWS,
            new WriteRowsEventDataDeserializer(layouts).setMayContainExtraInformation(true),
            EventType.EXT_UPDATE_ROWS,
            new UpdateRowsEventDataDeserializer(layouts).setMayContainExtraInformation(true),
            EventType.EXT_DELETE_ROWS,
            new DeleteRowsEventDataDeserializer(layouts).setMayContainExtraInformation(true)));

    RowDecoder() {
        decoders.setCompatibilityMode(
                EventDeserializer.CompatibilityMode.CHAR_AND_BINARY_AS_BYTE_ARRAY,
                EventDeserializer.CompatibilityMode.DATE_AND_TIME_AS_LONG_MICRO);
    }

    void forgetTables() {
        names.clear();
        layouts.clear();
    }

    /** Only the names are read here at first, so that a column which the library cannot decode matters only in a table that is wanted. */
    void onTableMap(byte[] body, LogListener listener) throws IOException {
        var in = new ByteArrayInputStream(body);
        long id = in.readLong(TABLE_ID_BYTES);
        in.read(FLAGS_BYTES);
        SourceTable.Name name = new SourceTable.Name(readName(in), readName(in)).folded();
        names.put(id, name);
        layouts.remove(id);
        if (listener.wants(name)) {
            TableMapEventData layout;
            try {
                layout = new TableMapEventDataDeserializer().deserialize(EventBody.ofTableMap(body));
            } catch (IOException | RuntimeException unknownColumnType) {
                listener.onUnreadable(name);
                return;
            }
            layouts.put(id, layout);
            listener.onLayout(name, Blob.wrap(layout.getColumnTypes()));
        }
    }

    void onRows(EventType type, byte[] body, LogListener listener) throws IOException {
        SourceTable.Name table = names.get(new ByteArrayInputStream(body).readLong(TABLE_ID_BYTES));
        if (table == null) {
            listener.onUnreadable(null);
        } else if (listener.wants(table)) {
            report(table, decode(type, body), listener);
        }
    }

    private @Nullable EventData decode(EventType type, byte[] body) {
        try {
            return decoders.getEventDataDeserializer(type).deserialize(new EventBody(body));
        } catch (IOException | RuntimeException unknownColumnType) {
            return null;
        }
    }

    private static void report(SourceTable.Name table, @Nullable EventData rows, LogListener listener) {
        if (rows instanceof WriteRowsEventData added) {
            added.getRows().forEach(row -> listener.onRow(table, null, new RowImage(added.getIncludedColumns(), row)));
        } else if (rows instanceof DeleteRowsEventData deleted) {
            deleted.getRows()
                    .forEach(row -> listener.onRow(table, new RowImage(deleted.getIncludedColumns(), row), null));
        } else if (rows instanceof UpdateRowsEventData updated) {
            updated.getRows()
                    .forEach(row -> listener.onRow(
                            table,
                            new RowImage(updated.getIncludedColumnsBeforeUpdate(), row.getKey()),
                            new RowImage(updated.getIncludedColumns(), row.getValue())));
        } else {
            listener.onUnreadable(table);
        }
    }

    private static String readName(ByteArrayInputStream in) throws IOException {
        String name = new String(in.read(in.readInteger(1)), UTF_8);
        in.read(1);
        return name;
    }
}
