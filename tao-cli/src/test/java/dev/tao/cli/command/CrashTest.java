package dev.tao.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.cli.Main;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.testing.Light;
import dev.tao.schema.testing.Slow;
import dev.tao.server.Server;
import dev.tao.server.ServerSettings;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.Node;
import dev.tao.sql.jdbc.JdbcDatabases;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestDatabases;
import dev.tao.system.testing.BrokenStores;
import dev.tao.system.testing.CliProcess;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A node's process ends when its role meets a bug, so that whatever supervises it starts another. */
@Slow
@Light
class CrashTest {
    @Test
    void aBrokenInvariantEndsTheProcessLoudly() throws Exception {
        try (var databases = TestDatabases.create(Engine.SQLITE, 1)) {
            JdbcDatabases.init(databases.urls(), SchemaFile.parse(TestCluster.SMALL_SCHEMA), OptionalInt.of(2));
            ProcessBuilder command = CliProcess.of(databases.urls().get(0)).redirectErrorStream(true);
            command.command()
                    .replaceAll(word -> word.equals(Main.class.getName()) ? BrokenLeader.class.getName() : word);

            Process leader = command.start();

            assertThat(new String(leader.getInputStream().readAllBytes(), UTF_8))
                    .contains("the leader has met a bug", "IllegalStateException: a broken invariant");
            assertThat(leader.waitFor()).isEqualTo(70);
        }
    }

    /** Runs a leader that throws at its first transaction. */
    static final class BrokenLeader {
        private BrokenLeader() {}

        public static void main(String[] urls) throws InterruptedException {
            var server = new Server(
                    BrokenStores.open(List.of(urls), () -> true),
                    new ServerSettings(Set.of(Node.Role.LEADER), "127.0.0.1", 0, 0, "", 1 << 20, 0, false));
            Foreground.serve(server, () -> {}, Duration.ZERO, () -> {}, () -> {});
        }
    }
}
