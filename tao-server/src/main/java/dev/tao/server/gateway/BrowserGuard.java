package dev.tao.server.gateway;

import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import io.netty.util.NetUtil;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import java.util.List;

/** Refuses requests made by web pages. Listening on loopback is not enough, since a local browser connects on behalf of any page. */
final class BrowserGuard {
    private static final CharSequence FETCH_SITE = HttpHeaders.createOptimized("sec-fetch-site");

    private BrowserGuard() {}

    static void check(HttpServerRequest request) {
        MultiMap headers = request.headers();
        List<String> hosts = headers.getAll(HttpHeaders.HOST);
        // Health checkers still send HTTP/1.0 with no Host; no browser does.
        if (hosts.size() > 1 || (hosts.isEmpty() && request.version() != HttpVersion.HTTP_1_0)) {
            throw TaoException.invalid("a request must have one Host header, not " + hosts.size());
        }
        String host = hosts.isEmpty() ? "localhost" : hosts.get(0);
        // A page can point its own name at 127.0.0.1, so the name is never resolved. Any port will do, for tunnels.
        if (!isLoopback(withoutPort(host))) {
            throw forbidden("the Host " + TaoException.quote(host)
                    + " is not this node's; call it as localhost, 127.0.0.1 or [::1]");
        }
        // Here the port counts: a page from another port of localhost belongs to another program.
        for (String origin : headers.getAll(HttpHeaders.ORIGIN)) {
            if (!origin.equalsIgnoreCase((request.isSSL() ? "https://" : "http://") + host)) {
                throw forbidden("the Origin " + TaoException.quote(origin)
                        + " is not this node's; call it from a server, not from a web page");
            }
        }
        checkSite(request);
    }

    /** Whether the headers are surely no web page's, and name this node. If not, {@link #check} decides. */
    static boolean isPlainCall(io.netty.handler.codec.http.HttpHeaders headers) {
        List<String> hosts = headers.getAll(HttpHeaders.HOST);
        return hosts.size() == 1
                && isLoopback(withoutPort(hosts.get(0)))
                && !headers.contains(HttpHeaders.ORIGIN)
                && !headers.contains(FETCH_SITE);
    }

    /** Refuses cross-site images and scripts, which have no Origin. A followed link is allowed, since the page cannot read the reply. */
    static void checkSite(HttpServerRequest request) {
        MultiMap headers = request.headers();
        String site = headers.get(FETCH_SITE);
        if (site != null
                && !site.equals("same-origin")
                && !site.equals("none")
                && !"document".equals(headers.get("sec-fetch-dest"))) {
            throw forbidden("another site's page made this request; call this node from a server, not from a web page");
        }
    }

    private static String withoutPort(String host) {
        int end = host.length();
        while (end > 0 && host.charAt(end - 1) >= '0' && host.charAt(end - 1) <= '9') {
            end--;
        }
        return end > 0 && host.charAt(end - 1) == ':' ? host.substring(0, end - 1) : host;
    }

    private static boolean isLoopback(String name) {
        return name.startsWith("127.")
                ? NetUtil.isValidIpV4Address(name)
                : name.equalsIgnoreCase("localhost") || name.equals("[::1]");
    }

    private static TaoException forbidden(String message) {
        return new TaoException(ErrorCode.FORBIDDEN, message);
    }
}
