package dev.tao.loadtest.compare.stores;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.workload.SyntheticGraph;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Fills a table with {@code LOAD DATA}, from files that it writes a piece at a time, on every core. */
final class BulkLoad {
    /** Nodes in a piece. */
    private static final int PIECE = 10_000;

    private final ByteWriter text = new ByteWriter();

    /** Adds one node's rows. */
    interface Rows {
        void addTo(BulkLoad load, int node);
    }

    private BulkLoad() {}

    /**
     * Loads the rows of some nodes, which goes fastest in the order of the table's key.
     *
     * @param columns as in {@code (id, data)}
     */
    static void load(MysqlServer server, String table, String columns, int[] nodes, Rows rows) throws IOException {
        try {
            IntStream.range(0, (nodes.length + PIECE - 1) / PIECE).parallel().forEach(piece -> {
                var load = new BulkLoad();
                Arrays.stream(nodes, piece * PIECE, Math.min(nodes.length, (piece + 1) * PIECE))
                        .forEach(node -> rows.addTo(load, node));
                load.send(server, table, columns);
            });
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** Returns a graph's nodes in some order of their ids. */
    static int[] nodesBy(SyntheticGraph graph, Comparator<Long> order) {
        return IntStream.range(0, graph.nodes())
                .boxed()
                .sorted(Comparator.comparing(node -> graph.id(node), order))
                .mapToInt(node -> node)
                .toArray();
    }

    /** Adds a row of numbers. */
    void row(long... numbers) {
        cells(numbers);
        text.truncate(text.size() - 1);
        text.u8('\n');
    }

    /** Adds a row of numbers, and then bytes. */
    void row(Blob last, long... numbers) {
        cells(numbers);
        for (byte each : last.array()) {
            if (each == '\t' || each == '\n' || each == '\\') {
                text.u8('\\');
            }
            text.u8(each);
        }
        text.u8('\n');
    }

    private void cells(long[] numbers) {
        for (long number : numbers) {
            text.raw(Long.toString(number).getBytes(UTF_8)).u8('\t');
        }
    }

    private void send(MysqlServer server, String table, String columns) {
        try {
            Path file = Files.write(Files.createTempFile(server.readableFolder(), "rows", ".tsv"), text.toArray());
            server.execute("LOAD DATA INFILE '" + file + "' INTO TABLE " + table + " CHARACTER SET binary " + columns);
            Files.delete(file);
        } catch (IOException | SQLException e) {
            throw new UncheckedIOException(new IOException(table + " was not loaded: " + e.getMessage(), e));
        }
    }
}
