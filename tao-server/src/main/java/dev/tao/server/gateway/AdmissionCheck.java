package dev.tao.server.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.tao.node.access.Keyring;
import dev.tao.protocol.AccessLevel;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import io.netty.handler.codec.http.HttpRequest;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.util.Base64;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Accepts or refuses a request from its head, before its body is read. */
final class AdmissionCheck {
    private static final Set<String> PROBES = Set.of("/healthz", "/readyz");
    private static final String BEARER = "Bearer ";
    private static final String BASIC = "Basic ";

    private AdmissionCheck() {}

    /** Returns what the caller may do. */
    static AccessLevel check(HttpServerRequest request, Keyring keyring) {
        if (keyring.isOpen()) {
            BrowserGuard.check(request);
            return AccessLevel.ADMIN;
        }
        if (isProbe(request)) {
            return AccessLevel.STRANGER;
        }
        AccessLevel level = keyring.levelOf(tokenOf(request));
        if (level == AccessLevel.STRANGER) {
            request.response()
                    .putHeader(
                            "WWW-Authenticate",
                            wantsPage(request)
                                    ? "Basic realm=\"tao: any name, and a token as the password\""
                                    : "Bearer");
            throw new TaoException(
                    ErrorCode.UNAUTHORIZED,
                    AccessLevel.unauthorized().getMessage() + "; send it as Authorization: Bearer TOKEN");
        }
        return level;
    }

    /** Whether a request of the API is surely accepted. If not, {@link #check} decides. */
    static boolean admitsAtOnce(HttpRequest request, Keyring keyring) {
        if (keyring.isOpen()) {
            return BrowserGuard.isPlainCall(request.headers());
        }
        String token = bearerToken(requireNonNullElse(request.headers().get(HttpHeaders.AUTHORIZATION), ""));
        return token != null && keyring.levelOf(token) != AccessLevel.STRANGER;
    }

    static boolean opensConsoleInBrowser(HttpServerRequest request) {
        return wantsPage(request)
                && !BodyReader.hasBody(request)
                && requireNonNullElse(request.getHeader(HttpHeaders.ACCEPT), "").contains("text/html");
    }

    private static @Nullable String bearerToken(String header) {
        return header.regionMatches(true, 0, BEARER, 0, BEARER.length())
                ? header.substring(BEARER.length()).strip()
                : null;
    }

    private static boolean isProbe(HttpServerRequest request) {
        return reads(request) && PROBES.contains(request.path()) && !BodyReader.hasBody(request);
    }

    private static boolean wantsPage(HttpServerRequest request) {
        return reads(request) && "/".equals(request.path());
    }

    private static boolean reads(HttpServerRequest request) {
        return request.method().equals(HttpMethod.GET) || request.method().equals(HttpMethod.HEAD);
    }

    /** A browser sends a Basic password with any page's requests to this node, so such a password allows only the console's reads. */
    private static String tokenOf(HttpServerRequest request) {
        String header = requireNonNullElse(request.getHeader(HttpHeaders.AUTHORIZATION), "");
        String bearer = bearerToken(header);
        if (bearer != null) {
            return bearer;
        }
        if (!reads(request) || !header.regionMatches(true, 0, BASIC, 0, BASIC.length())) {
            return "";
        }
        BrowserGuard.checkSite(request);
        try {
            String pair = new String(
                    Base64.getDecoder().decode(header.substring(BASIC.length()).strip()), UTF_8);
            return pair.substring(pair.indexOf(':') + 1);
        } catch (IllegalArgumentException notBase64) {
            return "";
        }
    }
}
