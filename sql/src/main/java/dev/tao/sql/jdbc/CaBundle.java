package dev.tao.sql.jdbc;

import dev.tao.protocol.net.Authorities;
import dev.tao.schema.TaoException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.Provider;
import java.security.Security;
import java.util.UUID;
import javax.net.ssl.ManagerFactoryParameters;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.TrustManagerFactorySpi;
import org.jspecify.annotations.Nullable;

/**
 * The certificates of {@code --mysql-ca}. Connector/J reads no PEM: it takes a key store's file or a security provider's
 * name. This is a provider, because a temporary file may be cleaned away under a node that runs for months.
 */
@SuppressWarnings("serial")
final class CaBundle extends Provider {
    private final Path file;
    private final TrustManager[] managers;

    private CaBundle(Path file, TrustManager[] managers) {
        super("tao-mysql-ca-" + UUID.randomUUID(), "1", "Trusts the certificates in " + file);
        this.file = file;
        this.managers = managers;
        putService(
                new Service(
                        this,
                        "TrustManagerFactory",
                        TrustManagerFactory.getDefaultAlgorithm(),
                        Fixed.class.getName(),
                        null,
                        null) {
                    @Override
                    public Object newInstance(@Nullable Object parameter) {
                        return new Fixed(managers);
                    }
                });
    }

    /** Registers the provider last, so that it is used only by those who name it. */
    static CaBundle load(Path file) {
        try {
            var bundle = new CaBundle(file, Authorities.trustManagers(Files.readAllBytes(file)));
            Security.addProvider(bundle);
            return bundle;
        } catch (IOException e) {
            throw TaoException.invalid("cannot read --mysql-ca " + file + "; check the path and its permissions");
        } catch (GeneralSecurityException e) {
            throw TaoException.invalid("--mysql-ca " + file
                    + " is not a file of certificates; give one in PEM, with BEGIN CERTIFICATE blocks and no key");
        }
    }

    TrustManager[] trustManagers() {
        return managers.clone();
    }

    Path file() {
        return file;
    }

    private static final class Fixed extends TrustManagerFactorySpi {
        private final TrustManager[] managers;

        Fixed(TrustManager[] managers) {
            this.managers = managers;
        }

        @Override
        protected void engineInit(@Nullable KeyStore ignored) {}

        @Override
        protected void engineInit(ManagerFactoryParameters ignored) {}

        @Override
        protected TrustManager[] engineGetTrustManagers() {
            return managers.clone();
        }
    }
}
