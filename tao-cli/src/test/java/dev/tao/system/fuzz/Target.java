package dev.tao.system.fuzz;

import dev.tao.cli.binlog.PlacesTarget;
import dev.tao.cli.binlog.RowEventsTarget;
import dev.tao.cli.command.ConfigFilesTarget;
import dev.tao.cli.command.SettingsTarget;
import dev.tao.cli.draft.ColumnsTarget;
import dev.tao.cli.importer.FilesTarget;
import dev.tao.cli.importer.ValuesTarget;
import dev.tao.cli.mirror.StatementsTarget;
import dev.tao.client.CursorsTarget;
import dev.tao.schema.bytes.Blob;
import dev.tao.server.gateway.GraphQlRequestsTarget;
import dev.tao.server.gateway.HeadersTarget;
import dev.tao.server.gateway.RequestsTarget;
import dev.tao.server.graphql.QueriesTarget;
import dev.tao.sql.jdbc.Format1Target;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Supplier;

/** A parser, and what must hold for it whatever the input. */
public interface Target extends AutoCloseable {
    /** Valid inputs, from which the others are made. */
    List<Blob> seeds();

    /** Returns whether the parser took the input, and throws if it did anything that it must not. */
    boolean check(byte[] input);

    /** How many damaged inputs the everyday suite gives it. */
    default int everydayInputs() {
        return 5000;
    }

    /** The loopback port of the server that it started, if it did. */
    default OptionalInt port() {
        return OptionalInt.empty();
    }

    /** Stops that server. */
    @Override
    default void close() {}

    static Map<String, Supplier<Target>> all() {
        return new TreeMap<String, Supplier<Target>>(Map.ofEntries(
                Map.entry("frames", FramesTarget::new),
                Map.entry("calls", CallsTarget::new),
                Map.entry("replies", RepliesTarget::new),
                Map.entry("edges", EdgesTarget::new),
                Map.entry("fields", FieldsTarget::new),
                Map.entry("cursors", CursorsTarget::new),
                Map.entry("tickets", TicketsTarget::new),
                Map.entry("schema-files", SchemaFilesTarget::new),
                Map.entry("stored-schemas", StoredSchemasTarget::new),
                Map.entry("stored-rows", StoredRowsTarget::new),
                Map.entry("format-1-rows", Format1Target::new),
                Map.entry("gateway-headers", HeadersTarget::withoutTokens),
                Map.entry("gateway-tokens", HeadersTarget::withTokens),
                Map.entry("gateway-graphql", GraphQlRequestsTarget::new),
                Map.entry("http-urls", RequestsTarget::ofUrls),
                Map.entry("http-bodies", RequestsTarget::ofBodies),
                Map.entry("graphql", QueriesTarget::new),
                Map.entry("import-files", FilesTarget::new),
                Map.entry("import-values", ValuesTarget::new),
                Map.entry("logged-statements", StatementsTarget::new),
                Map.entry("binlog-places", PlacesTarget::new),
                Map.entry("binlog-rows", RowEventsTarget::new),
                Map.entry("draft-columns", ColumnsTarget::new),
                Map.entry("settings", SettingsTarget::new),
                Map.entry("config-files", ConfigFilesTarget::new)));
    }

    static Target named(String name) {
        return all().get(name).get();
    }

    /** Where the inputs that once broke a target are kept. */
    static Path findings(String name) {
        return Path.of("src", "test", "fuzz", name);
    }
}
