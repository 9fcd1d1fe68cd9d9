package dev.tao.sql.jdbc;

import com.mysql.cj.conf.ConnectionUrl;
import com.mysql.cj.conf.HostInfo;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides whether the driver checks a server's certificate. Left to itself, it accepts any certificate or none. */
final class MysqlTls {
    /** Matched by spelling and not resolved, since whoever can impersonate the server may also control its DNS. */
    private static final Pattern LOOPBACK = Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|\\[(::|(0:){7})1]");

    private MysqlTls() {}

    /** The driver's settings to add to those in the URL. */
    static Properties settings(String url, @Nullable CaBundle ca) {
        HostInfo server =
                ConnectionUrl.getConnectionUrlInstance(url, new Properties()).getMainHost();
        Map<String, String> given = server.getHostProperties();
        var settings = new Properties();
        if (!choosesMode(given)
                && (ca != null || !LOOPBACK.matcher(server.getHost()).matches())) {
            settings.put("sslMode", "VERIFY_IDENTITY");
        }
        if (ca != null && !given.containsKey("trustCertificateKeyStoreUrl")) {
            settings.put("trustManagerFactoryProvider", ca.getName());
        }
        return settings;
    }

    /** Of the older spellings, {@code useSSL=true} and {@code requireSSL} ask for TLS and do not waive the check. */
    private static boolean choosesMode(Map<String, String> given) {
        return !given.getOrDefault("sslMode", "").isEmpty()
                || !given.getOrDefault("verifyServerCertificate", "").isEmpty()
                || Set.of("false", "no")
                        .contains(given.getOrDefault("useSSL", "").toLowerCase(Locale.ROOT));
    }
}
