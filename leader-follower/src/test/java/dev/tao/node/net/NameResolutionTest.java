package dev.tao.node.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.netty.resolver.dns.DnsNameResolver;
import io.netty.resolver.dns.SingletonDnsServerAddressStreamProvider;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class NameResolutionTest {
    private static final int TTL_SECONDS = 600;

    @Test
    void aNameIsFollowedToItsNewAddressLongBeforeItsRecordExpires() throws IOException {
        var lastByte = new AtomicInteger(2);
        try (var dns = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            new Thread(() -> answerAll(dns, lastByte)).start();
            var threads = new EventLoops("test", 1);
            DnsNameResolver resolver = EventLoops.newResolver()
                    .eventLoop(threads.next().thread())
                    .nameServerProvider(new SingletonDnsServerAddressStreamProvider(
                            (InetSocketAddress) dns.getLocalSocketAddress()))
                    .searchDomains(List.of())
                    .build();
            Callable<String> resolve =
                    () -> resolver.resolve("leader.tao.test").get().getHostAddress();

            await().until(resolve, "127.0.0.2"::equals);
            lastByte.set(3);
            await().atMost(Duration.ofSeconds(TTL_SECONDS / 10)).until(resolve, "127.0.0.3"::equals);
            threads.close();
        }
    }

    /** Answers every question with one A record, until the socket is closed. */
    private static void answerAll(DatagramSocket dns, AtomicInteger lastByte) {
        try {
            while (true) {
                var question = new DatagramPacket(new byte[512], 512);
                dns.receive(question);
                byte[] asked = question.getData();
                int nameEnd = 12;
                while (asked[nameEnd] != 0) {
                    nameEnd += asked[nameEnd] + 1;
                }
                ByteBuffer answer = ByteBuffer.allocate(512)
                        .put(asked, 0, 2)
                        .put(HexFormat.of().parseHex("81800001000100000000"))
                        .put(asked, 12, nameEnd + 5 - 12)
                        .put(HexFormat.of().parseHex("c00c00010001"))
                        .putInt(TTL_SECONDS)
                        .put(new byte[] {0, 4, 127, 0, 0, (byte) lastByte.get()});
                dns.send(new DatagramPacket(answer.array(), answer.position(), question.getSocketAddress()));
            }
        } catch (IOException e) {
            assertThat(dns.isClosed()).as(e.toString()).isTrue();
        }
    }
}
