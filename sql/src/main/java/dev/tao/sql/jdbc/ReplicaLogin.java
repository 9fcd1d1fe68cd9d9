package dev.tao.sql.jdbc;

import com.mysql.cj.conf.HostInfo;
import com.mysql.cj.conf.PropertyDefinitions.SslMode;
import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.jdbc.JdbcConnection;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/** What another MySQL client than the JDBC driver needs to log in as that did, with the same protection. */
public final class ReplicaLogin {
    private final HostInfo server;
    private final SslMode mode;
    private final boolean isEncrypted;
    private final @Nullable CaBundle ca;

    private ReplicaLogin(HostInfo server, SslMode mode, boolean isEncrypted, @Nullable CaBundle ca) {
        this.server = server;
        this.mode = mode;
        this.isEncrypted = isEncrypted;
        this.ca = ca;
    }

    /** {@code connection} is one that {@link MysqlLogin} made from the URL. */
    public static ReplicaLogin of(DatabaseUrl url, Connection connection) throws SQLException {
        JdbcConnection driver = connection.unwrap(JdbcConnection.class);
        return new ReplicaLogin(
                driver.getSession().getHostInfo(),
                driver.getPropertySet()
                        .<SslMode>getEnumProperty(PropertyKey.sslMode)
                        .getValue(),
                driver.getSession().isSSLEstablished(),
                url.ca().orElse(null));
    }

    public String host() {
        return server.getHost();
    }

    public int port() {
        return server.getPort();
    }

    public String user() {
        return Objects.requireNonNullElse(server.getUser(), "");
    }

    public String password() {
        return Objects.requireNonNullElse(server.getPassword(), "");
    }

    public boolean isEncrypted() {
        return isEncrypted;
    }

    /** Whether the server's certificate must be checked, which {@link #verifying} does. */
    public boolean verifies() {
        return mode == SslMode.VERIFY_CA || mode == SslMode.VERIFY_IDENTITY;
    }

    /** Wraps a connected socket in TLS whose handshake checks the certificate's signer and, if the mode asks for it, its name. */
    public SSLSocket verifying(Socket plain) throws IOException, GeneralSecurityException {
        SSLContext context = SSLContext.getDefault();
        if (ca != null) {
            context = SSLContext.getInstance("TLS");
            context.init(null, ca.trustManagers(), null);
        }
        var socket = (SSLSocket) context.getSocketFactory().createSocket(plain, host(), port(), true);
        if (mode == SslMode.VERIFY_IDENTITY) {
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            socket.setSSLParameters(parameters);
        }
        return socket;
    }
}
