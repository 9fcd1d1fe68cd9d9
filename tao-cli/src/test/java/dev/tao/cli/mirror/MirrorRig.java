package dev.tao.cli.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Assoc;
import dev.tao.client.Op;
import dev.tao.client.Range;
import dev.tao.client.ReadOp;
import dev.tao.client.TaoObject;
import dev.tao.client.access.Access;
import dev.tao.client.internal.route.RemoteTransport;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.jdbc.DatabaseUrl;
import dev.tao.sql.testing.Engine;
import dev.tao.system.testing.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A source, a real cluster and a mirror between them, in this process. */
final class MirrorRig implements AutoCloseable {
    final SourceDatabase source;
    final TestCluster cluster;
    final Destination destination;
    private final RemoteTransport transport;
    private final List<Mirror> mirrors = new ArrayList<>();

    MirrorRig(String schema, String... statements) throws SQLException {
        source = new SourceDatabase(statements);
        cluster = TestCluster.start(Engine.SQLITE, schema, 5, 16 << 20);
        transport = RemoteTransport.connect(List.of(cluster.address()), Access.NONE);
        destination = new Destination(transport.cluster(), transport);
    }

    Mirror startMirror() {
        return startMirror(0);
    }

    Mirror startMirror(long rowsPerSecond) {
        Mirror mirror = Mirror.start(
                destination,
                new MirrorSettings(
                        DatabaseUrl.parseAll(List.of(source.url()), null).get(0), null, false, rowsPerSecond),
                null);
        mirrors.add(mirror);
        return mirror;
    }

    void stopMirrors() {
        mirrors.forEach(Mirror::close);
        mirrors.forEach(mirror -> assertThat(mirror.crash()).isNotDone());
        mirrors.clear();
    }

    void sql(String... statements) {
        source.execute(statements);
    }

    /** Makes a latest read. One that the mirror is too far behind for is refused, and is made again. */
    <T> T latest(ReadOp<T> read) {
        for (int refusals = 0; ; refusals++) {
            mirrors.forEach(mirror -> assertThat(mirror.crash()).isNotDone());
            try {
                return cluster.tao().call(read.latest());
            } catch (TaoException e) {
                if (e.code() != ErrorCode.TOO_STALE || refusals == 10) {
                    throw e;
                }
            }
        }
    }

    /** Returns an object's fields, or "none". */
    String object(String type, long id) {
        return latest(Op.objGet(type, id))
                .map(object -> object.fields().toString())
                .orElse("none");
    }

    List<Long> list(long id, String type) {
        return latest(Op.assocRange(id, type, Range.newest(1000))).items().stream()
                .map(Assoc::id2)
                .toList();
    }

    /** Returns the owner of a unique value, or -1. */
    long find(String type, String field, Object value) {
        return latest(Op.objFind(type, field, value)).map(TaoObject::id).orElse(-1L);
    }

    Cli run(String... args) {
        return Cli.run(Map.of("TAO_SERVER", cluster.address(), "TAO_JDBC", source.url()), args);
    }

    Cli apply(Path folder, String schema, String... flags) throws IOException {
        String file = Files.writeString(folder.resolve("schema.yaml"), schema).toString();
        return run(Stream.concat(Stream.of("schema", "apply", file), Stream.of(flags))
                .toArray(String[]::new));
    }

    /** Every row equals its table's, and every derived row its source's. */
    void assertVerified() {
        for (Cli proof : List.of(run("mirror", "--verify"), run("check"))) {
            assertThat(proof.exit()).as(proof.out() + proof.err()).isZero();
        }
    }

    @Override
    public void close() throws SQLException {
        try (source;
                cluster;
                transport) {
            stopMirrors();
        }
    }
}
