package dev.tao.cli.mirror;

import dev.tao.cli.binlog.BinlogStream;
import dev.tao.cli.bulk.Batches;
import dev.tao.cli.importer.QueryValues;
import dev.tao.cli.source.LogHead;
import dev.tao.cli.source.SourceServer;
import dev.tao.protocol.shard.Key;
import dev.tao.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The source as one session sees it: its server, and its tables under one version of the schema. */
final class SourceView {
    private static final long VISIBILITY_POLL_MS = 1;

    private final SourceServer server;
    private final MirrorSettings settings;
    private final Misfits misfits;
    private final QueryValues values;
    private final Consumer<SourceModel> onModel;
    private SourceModel model;
    private Cascades cascades;
    private LogHead headBeforeModel;
    private LogHead headOfModel;
    private LogHead lastHead;

    /** {@code onModel} gets each reading of the catalog, the first included. */
    SourceView(
            SourceServer server,
            Schema schema,
            MirrorSettings settings,
            Misfits misfits,
            Consumer<SourceModel> onModel) {
        this.server = server;
        this.settings = settings;
        this.misfits = misfits;
        this.values = new QueryValues(settings.zoneOrUtc());
        this.onModel = onModel;
        readCatalog(schema);
    }

    /** Reads the catalog again, once queries see all that has been read from the log. A table that joins the model had its events passed over. */
    void reload(Schema schema, BinlogStream log) {
        awaitVisible(log);
        readCatalog(schema);
    }

    private void readCatalog(Schema schema) {
        headBeforeModel = head();
        model = new SourceModel(schema, server.session(), settings);
        cascades = new Cascades(model);
        headOfModel = head();
        lastHead = headOfModel;
        onModel.accept(model);
    }

    SourceServer server() {
        return server;
    }

    SourceModel model() {
        return model;
    }

    Cascades cascades() {
        return cascades;
    }

    /** Returns a head before which the model shows every definition. Of one that ran while the catalog was read, it may or may not. */
    LogHead headBeforeModel() {
        return headBeforeModel;
    }

    /** Returns a head that is past every definition which the model shows. */
    LogHead headOfModel() {
        return headOfModel;
    }

    LogHead head() {
        lastHead = server.head();
        return lastHead;
    }

    /** Waits until queries see all that has been read from the log, which a server sends before it commits. */
    void awaitVisible(BinlogStream log) {
        while (!log.isWithin(lastHead) && !log.isWithin(head())) {
            Pause.millis(VISIBILITY_POLL_MS);
        }
    }

    TableReader readerOf(MirroredTable table) {
        return readerOf(table, misfits);
    }

    TableReader readerOf(MirroredTable table, Misfits own) {
        return new TableReader(table, server.session(), values, own);
    }

    /** Returns those of some stored keys that their tables lack, as the keys that a mirror writes. */
    List<Key> missing(List<Key> stored) {
        List<Key> missing = new ArrayList<>();
        stored.stream().collect(Collectors.groupingBy(Key::type)).forEach((type, keys) -> {
            MirroredTable table = model.of(type);
            if (table != null) {
                List<Key> written = keys.stream()
                        .filter(key -> table.keyOf(key).equals(key))
                        .toList();
                Batches.of(written, TableReader.KEYS_MAX)
                        .forEach(part -> missing.addAll(readerOf(table).missing(part)));
            }
        });
        return missing;
    }
}
