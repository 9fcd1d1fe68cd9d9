package dev.tao.cli.importer;

import dev.tao.client.Op;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.testing.Engine;
import dev.tao.system.testing.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** A real cluster, and the commands that import into it and export from it. */
record ImportRig(TestCluster cluster, Path folder) implements AutoCloseable {
    static ImportRig start(String schema, Path folder) {
        return new ImportRig(TestCluster.start(Engine.SQLITE, schema, 7, 16 << 20), folder);
    }

    /** {@code command} is what follows {@code tao import}, without the file. */
    Cli load(String command, String text) throws IOException {
        return run(
                "import " + command,
                Files.writeString(folder.resolve("rows"), text).toString());
    }

    Cli run(String command, String... more) {
        return Cli.run(
                Map.of("TAO_SERVER", cluster.address()),
                Stream.concat(Stream.of(command.split(" ")), Stream.of(more)).toArray(String[]::new));
    }

    /** Returns an object's fields, or "none". */
    String object(String type, long id) {
        return cluster.tao()
                .call(Op.objGet(type, id).latest())
                .map(object -> object.fields().toString())
                .orElse("none");
    }

    /** Returns an edge's time and fields, or "none". */
    String edge(long id1, String atype, long id2) {
        return cluster.tao()
                .call(Op.assocGet(id1, atype, id2).latest())
                .map(edge -> edge.time() + " " + edge.fields())
                .orElse("none");
    }

    @Override
    public void close() {
        cluster.close();
    }
}
