package dev.tao.sql.jdbc;

import com.mysql.cj.exceptions.CJException;
import com.mysql.cj.exceptions.SSLParamsException;
import com.mysql.cj.jdbc.NonRegisteringDriver;
import dev.tao.schema.TaoException;
import java.io.EOFException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLInvalidAuthorizationSpecException;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;

/**
 * Logs in to MySQL, and tells a server that is out of reach from a login that will never work. The driver reports most
 * failures of TLS as failures of the network.
 */
public final class MysqlLogin {
    static final String SLOW_CAUSES =
            "the server is frozen or overloaded, or is slow to look up its clients' names, which skip_name_resolve stops";

    /** The server, or the account, has as many connections as it may. */
    private static final Set<Integer> BUSY = Set.of(1040, 1203, 1226);

    private static final int PLUGIN_NOT_LOADED = 1524;

    private MysqlLogin() {}

    /** Connects with these driver settings and those for TLS. No exception holds the password. */
    public static Connection connect(DatabaseUrl url, Properties settings) throws SQLException {
        try {
            Properties all = MysqlTls.settings(url.withSecrets(), url.ca().orElse(null));
            all.putAll(settings);
            return new NonRegisteringDriver().connect(url.withSecrets(), all);
        } catch (CJException e) {
            throw new SQLException(url.explain(e));
        } catch (SQLException e) {
            Optional<String> refusal = refusal(url, e);
            if (refusal.isPresent()) {
                throw new SQLInvalidAuthorizationSpecException(refusal.get(), "28000");
            }
            String cause = url.explain(e);
            throw new SQLException(
                    cause.equals("Read timed out") ? "the login timed out: " + SLOW_CAUSES : cause,
                    e.getSQLState(),
                    e.getErrorCode());
        }
    }

    /**
     * Converts what {@link #connect} threw: {@code unavailable} if waiting may cure it, and otherwise {@code invalid}.
     */
    public static TaoException failure(DatabaseUrl url, SQLException e) {
        if (e instanceof SQLInvalidAuthorizationSpecException) {
            return TaoException.invalid("cannot open " + url + ": " + e.getMessage());
        }
        if (BUSY.contains(e.getErrorCode())) {
            return TaoException.unavailable(
                    "cannot reach " + url + " (" + e.getMessage() + "); close other connections or raise the limit");
        }
        // 08004 means that the server answered and refused, for example the authentication method.
        String state = String.valueOf(e.getSQLState());
        return url.dialect().isClosed(e) && !state.equals("08004")
                ? TaoException.unavailable("cannot reach " + url + " (" + e.getMessage()
                        + "); check the URL and that the server is running")
                : TaoException.invalid(
                        "cannot open " + url + " (" + e.getMessage() + "); check the URL and its permissions");
    }

    /**
     * Returns why a login was refused and what to do about it. The driver has no codes for these, so some are matched
     * by text.
     */
    private static Optional<String> refusal(DatabaseUrl url, SQLException e) {
        String cause = url.explain(e);
        if (has(e, SocketTimeoutException.class) || has(e, SocketException.class) || has(e, EOFException.class)) {
            return Optional.empty();
        }
        if (cause.contains("Public Key Retrieval")) {
            return Optional.of("this account's login needs TLS, or else serverRSAPublicKeyFile in the URL,"
                    + " or on a network that you trust allowPublicKeyRetrieval=true");
        }
        // MySQL 8.4 answers for an account that does not exist as if it had some plugin, even one that is not loaded.
        if (e.getErrorCode() == PLUGIN_NOT_LOADED) {
            return Optional.of(
                    "Access denied: there is no such account, or it logs in with a plugin that the server lacks ("
                            + cause + ")");
        }
        if (cause.contains("SSL Connection required")) {
            return Optional.of("the server offers no TLS, so nothing shows who answers; give it a certificate and tao"
                    + " --mysql-ca FILE, or on a network that you trust put sslMode=DISABLED in the URL");
        }
        if (cause.contains("Server identity verification failed")) {
            return Optional.of("its certificate is for another name (" + cause + "); use a name that the certificate"
                    + " has, or put sslMode=VERIFY_CA in the URL to check only its signer against --mysql-ca");
        }
        if (has(e, CertificateExpiredException.class) || has(e, CertificateNotYetValidException.class)) {
            return Optional.of("its certificate has expired or is not valid yet (" + cause
                    + "); renew it and any in --mysql-ca, or correct this machine's clock");
        }
        if (has(e, CertificateException.class)) {
            return Optional.of("its certificate is not signed by an authority "
                    + url.ca().map(ca -> "in --mysql-ca " + ca.file()).orElse("that Java trusts")
                    + " (" + cause + "); give --mysql-ca the PEM file of the authority that signed it,"
                    + " or on a network that you trust put sslMode=REQUIRED in the URL");
        }
        if (has(e, SSLException.class) || has(e, SSLParamsException.class) || cause.contains("truststore")) {
            return Optional.of("TLS failed (" + cause + "); check the URL's TLS options, --mysql-ca and the server's");
        }
        return Optional.empty();
    }

    private static boolean has(Throwable failure, Class<? extends Throwable> kind) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).anyMatch(kind::isInstance);
    }
}
