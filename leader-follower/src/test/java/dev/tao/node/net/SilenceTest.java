package dev.tao.node.net;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.node.access.Keyring;
import dev.tao.node.placement.Databases;
import dev.tao.node.role.RoleLoop;
import dev.tao.node.service.CallDispatcher;
import dev.tao.node.service.CallMeters;
import dev.tao.node.service.NodeRoles;
import dev.tao.node.service.NodeSettings;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.Address;
import dev.tao.protocol.net.SocketDialer;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.Frames;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.sql.Node;
import dev.tao.sql.jdbc.JdbcDatabases;
import dev.tao.sql.testing.Engine;
import dev.tao.sql.testing.TestDatabases;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.OptionalInt;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A real socket to a node whose clock the test moves. */
class SilenceTest {
    private final EventLoops threads = new EventLoops("test", 1);
    private final NettyLoop real = threads.next();
    private final AtomicLong nanos = new AtomicLong();
    private final RoleLoop loop = new RoleLoop() {
        @Override
        public boolean isCurrent() {
            return real.isCurrent();
        }

        @Override
        public void execute(Runnable task) {
            real.execute(task);
        }

        @Override
        public void schedule(long delayMs, Runnable task) {
            real.schedule(delayMs, task);
        }

        @Override
        public long nanoTime() {
            return nanos.get();
        }
    };

    @AfterEach
    void stop() {
        threads.close();
    }

    @Test
    void bytesThatComeAfterAMinuteOfSilenceCloseTheConnectionUnanswered() throws IOException {
        try (TestDatabases files = TestDatabases.create(Engine.SQLITE, 1)) {
            JdbcDatabases.init(files.urls(), SchemaFile.parse("objects: {user: {}}"), OptionalInt.of(1));
            try (Databases databases = Databases.of(JdbcDatabases.open(files.urls()));
                    var socket = new Socket(InetAddress.getLoopbackAddress(), listen(databases))) {
                socket.setSoTimeout(60_000);
                var in = new DataInputStream(socket.getInputStream());
                for (Call<?> call : List.of(new ClientCall.Hello(""), new ClientCall.Ping(), new ClientCall.Ping())) {
                    send(call, socket);
                    assertThat(in.readNBytes(in.readInt())).startsWith(Frames.REPLY);
                    nanos.addAndGet(TimeUnit.SECONDS.toNanos(59));
                }
                nanos.addAndGet(TimeUnit.SECONDS.toNanos(2));
                send(new ClientCall.Ping(), socket);
                assertThat(in.read()).isEqualTo(-1);
            }
        }
    }

    private int listen(Databases databases) {
        var settings = new NodeSettings(
                Node.Role.LEADER,
                0,
                new Address("", 0),
                "",
                "",
                1 << 20,
                FreshnessBound.UNLIMITED_MS,
                1,
                false,
                Timings.DEFAULT);
        var host = new NodeRoles.Host(
                loop,
                new SocketDialer(
                        new NettyConnector(real, ConnectionSettings.NONE),
                        databases.cluster().current()));
        var roles = new NodeRoles(settings, "127.0.0.1:1", databases, () -> host, new Random(1));
        var service = new CallDispatcher(roles, databases, settings.staleMsMax(), settings.timings(), CallMeters.NONE);
        var keyring = new Keyring("secret", true, new Keyring.Valid(List.of(), List.of(), List.of()));
        Channel port = threads.newServer()
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel accepted) {
                        new ServerConnection(
                                accepted,
                                loop,
                                service,
                                new HitBatch(service, loop),
                                MemoryBudgets.besideCache(0),
                                keyring);
                    }
                })
                .bind("127.0.0.1", 0)
                .syncUninterruptibly()
                .channel();
        return ((InetSocketAddress) port.localAddress()).getPort();
    }

    private static void send(Call<?> call, Socket socket) throws IOException {
        socket.getOutputStream()
                .write(ByteWriter.encode(out -> Frames.writeCall(1, call, out)).array());
    }
}
