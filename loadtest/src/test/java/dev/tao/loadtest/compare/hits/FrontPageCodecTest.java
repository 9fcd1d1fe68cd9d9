package dev.tao.loadtest.compare.hits;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.loadtest.workload.Aggregator;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The check of front pages, on replies written out here; {@code CompareTest} has it check the real servers'. */
class FrontPageCodecTest {
    private static final Aggregator SITE = new Aggregator(40, 40, 1);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "id":"       | "id":"1
            "title":"    | "title":"x
            "username":" | "username":"x
            "count":     | "count":-1,"was":
            "has":false  | "has":true
            "has":false  | "has":null
            "nodes"      | "edges"
            "data"       | "errors":[{"message":"no leader"}],"data"
            """)
    void aWrongPageFailsEvenAfterTheRightOne(String right, String wrong) throws IOException {
        var pages = new PageCheck(SITE);
        String body = body(SITE.frontPage(0));
        pages.check(0, received(body));

        ReceiveBuffer in = received(body.replaceFirst(right, wrong));

        assertThatThrownBy(() -> pages.check(0, in)).isInstanceOf(WrongReply.class);
    }

    private static String body(List<Aggregator.Row> page) {
        return page.stream()
                .map(row -> """
                        {"id":"%s","title":"%s","author":{"username":"%s"},"voted_by":{"count":%s,"has":%s}}""".formatted(row.id(), row.title(), row.author(), row.votes(), row.voted()))
                .collect(Collectors.joining(",", "{\"data\":{\"hottest\":{\"nodes\":[", "]}}}"));
    }

    private static ReceiveBuffer received(String body) {
        var in = new ReceiveBuffer();
        String reply = "HTTP/1.1 200 OK\r\nContent-Length: " + body.getBytes(UTF_8).length + "\r\n\r\n" + body;
        in.append(ByteBuffer.wrap(reply.getBytes(UTF_8)));
        assertThat(new FrontPageCodec(80).next(in, 0, 1)).isTrue();
        return in;
    }
}
