package dev.tao.cli.binlog;

import com.github.shyiko.mysql.binlog.event.EventType;
import dev.tao.cli.source.SourceTable;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.system.fuzz.Parsing;
import dev.tao.system.fuzz.Target;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A byte for the kind of event, a table's map with its length, and then an event with rows. Whatever cannot be decoded must be
 * reported as unreadable, and a row must have a value for each column that it claims.
 */
public final class RowEventsTarget implements Target {
    private static final List<EventType> KINDS = List.of(
            EventType.WRITE_ROWS,
            EventType.UPDATE_ROWS,
            EventType.DELETE_ROWS,
            EventType.EXT_WRITE_ROWS,
            EventType.EXT_UPDATE_ROWS,
            EventType.EXT_DELETE_ROWS);

    private static final String TABLE = "070000000000 0100";
    /** The table a.t of BIGINT, VARCHAR(20), BLOB, DATETIME, DECIMAL(4,2) and JSON, with its columns' signs. */
    private static final String MAP = TABLE + "016100 017400 06 080ffc12f6f5 08 1400 02 00 0402 04 3e 010100";

    private static final String ROW = "00 0900000000000000 026869 010078 99b27e9780 8105 020000000401";

    @Override
    public List<Blob> seeds() {
        return List.of(
                input(0, TABLE + "06 3f" + ROW + ROW),
                input(4, TABLE + "0200 06 01 3f 00 0900000000000000" + ROW),
                input(5, TABLE + "0200 06 3f 3e 0900000000000000"));
    }

    @Override
    public int everydayInputs() {
        return 1000;
    }

    @Override
    public boolean check(byte[] input) {
        if (input.length < 2 || 2 + (input[1] & 0xff) > input.length) {
            return false;
        }
        int rowsAt = 2 + (input[1] & 0xff);
        return Parsing.attempt(Parsing.Budget.TEXT, input.length, UncheckedIOException.class, () -> {
                    var decoder = new RowDecoder();
                    var listener = new RowCounter();
                    try {
                        decoder.onTableMap(Arrays.copyOfRange(input, 2, rowsAt), listener);
                        decoder.onRows(
                                KINDS.get(Math.floorMod(input[0], KINDS.size())),
                                Arrays.copyOfRange(input, rowsAt, input.length),
                                listener);
                    } catch (IOException unreadable) {
                        throw new UncheckedIOException(unreadable);
                    }
                    Parsing.require(listener.rows <= input.length, "it made up %s rows", listener.rows);
                    return listener.rows > 0;
                })
                .orElse(false);
    }

    private static Blob input(int kind, String rows) {
        byte[] map = bytes(MAP);
        return ByteWriter.encode(out -> out.u8(kind).u8(map.length).raw(map).raw(bytes(rows)));
    }

    private static byte[] bytes(String hex) {
        return HexFormat.of().parseHex(hex.replace(" ", ""));
    }

    private static final class RowCounter implements LogListener {
        private int columns;
        private int rows;

        @Override
        public boolean wants(SourceTable.Name table) {
            return true;
        }

        @Override
        public void onLayout(SourceTable.Name table, Blob columnTypes) {
            columns = columnTypes.size();
        }

        @Override
        public void onRow(SourceTable.Name table, RowImage before, RowImage after) {
            rows++;
            Stream.of(before, after)
                    .filter(Objects::nonNull)
                    .forEach(image ->
                            IntStream.range(0, columns).filter(image::has).forEach(image::get));
        }

        @Override
        public void onUnreadable(SourceTable.Name table) {}

        @Override
        public void onStatement(String database, String sql) {}

        @Override
        public void onXaStart() {}

        @Override
        public void onXaPrepared(String xid) {}

        @Override
        public void onXaEnded(String xid, boolean isCommitted) {}
    }
}
