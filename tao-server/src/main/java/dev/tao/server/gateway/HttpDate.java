package dev.tao.server.gateway;

import io.netty.handler.codec.DateFormatter;
import io.netty.util.AsciiString;
import java.time.Instant;
import java.util.Date;

/** The value of the {@code Date} header, formatted once a second. Safe on any thread. */
final class HttpDate {
    private record Second(long epochSecond, AsciiString text) {}

    private static volatile Second latest = new Second(Long.MIN_VALUE, AsciiString.EMPTY_STRING);

    private HttpDate() {}

    static AsciiString at(long epochMillis) {
        Second known = latest;
        long second = epochMillis / 1000;
        if (known.epochSecond() != second) {
            known = new Second(
                    second, AsciiString.cached(DateFormatter.format(Date.from(Instant.ofEpochSecond(second)))));
            latest = known;
        }
        return known.text();
    }
}
