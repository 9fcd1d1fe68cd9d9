package dev.tao.protocol;

import dev.tao.schema.TaoException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a node's binary port is. */
public record Address(String host, int port) {
    private static final int DEFAULT_PORT = 7071;
    private static final Pattern FORM = Pattern.compile("(?:\\[([0-9A-Fa-f:.]+)]|([\\w.-]+))(?::([0-9]{1,5}))?");

    public static Address parse(String text) {
        return parse(text, DEFAULT_PORT);
    }

    /** Reads {@code host:port}, or a host alone, which gets the given port. */
    public static Address parse(String text, int defaultPort) {
        Matcher parts = FORM.matcher(text);
        if (parts.matches()) {
            String host = parts.group(1) == null ? parts.group(2) : parts.group(1);
            if (parts.group(3) == null) {
                return new Address(host, defaultPort);
            }
            int port = Integer.parseInt(parts.group(3));
            if (port >= 1 && port <= 0xffff) {
                return new Address(host, port);
            }
        }
        throw TaoException.invalid(
                TaoException.quote(text) + " is not an address; give host:port, such as 127.0.0.1:" + DEFAULT_PORT);
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
