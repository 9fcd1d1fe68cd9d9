package dev.tao.server.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;

/** The files that the gateway serves from its jar: those of the console. */
final class Assets {
    /** Nothing but the jar's own files runs, and no script can turn text into markup. */
    static final String POLICY =
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
                    + " base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

    private static final Pattern NAME = Pattern.compile("[a-z0-9]+\\.(js|css|svg)");
    private static final Map<String, String> TYPES =
            Map.of("js", "text/javascript; charset=utf-8", "css", "text/css; charset=utf-8", "svg", "image/svg+xml");

    /** These are in their WebJars, at the versions in the pom. */
    private static final Map<String, String> LIBRARIES = Map.of(
            "preact.js", "preact/10.28.0/dist/preact.umd.js",
            "hooks.js", "preact/10.28.0/hooks/dist/hooks.umd.js",
            "d3.js", "d3/7.9.0/dist/d3.min.js");

    record Asset(String contentType, String text) {}

    private Assets() {}

    static Asset consolePage() {
        return new Asset("text/html; charset=utf-8", read("console/index.html"));
    }

    static Asset consoleFile(String name) {
        Matcher parts = NAME.matcher(name);
        String path =
                LIBRARIES.containsKey(name) ? "/META-INF/resources/webjars/" + LIBRARIES.get(name) : "console/" + name;
        if (!parts.matches() || Assets.class.getResource(path) == null) {
            throw new TaoException(ErrorCode.NOT_FOUND, "the console has no file " + TaoException.quote(name));
        }
        return new Asset(requireNonNull(TYPES.get(parts.group(1))), read(path));
    }

    private static String read(String name) {
        try {
            return IOUtils.toString(requireNonNull(Assets.class.getResource(name)), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
