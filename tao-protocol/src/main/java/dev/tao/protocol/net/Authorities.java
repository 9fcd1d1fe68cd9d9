package dev.tao.protocol.net;

import dev.tao.schema.TaoException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;

/** Reads the PEM file of the certificate authorities that a connection trusts. */
public final class Authorities {
    private static final Pattern CERTIFICATE =
            Pattern.compile("-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----");

    private Authorities() {}

    /** Returns the file's certificates in PEM form, without any key that it also holds. */
    public static String read(Path file) {
        String pem = CERTIFICATE
                .matcher(Tokens.text(file))
                .results()
                .map(MatchResult::group)
                .collect(Collectors.joining("\n"));
        if (pem.isEmpty()) {
            throw TaoException.invalid(
                    TaoException.quote(file.toString()) + " has no certificate; give the authority's, in PEM form");
        }
        return pem;
    }

    /** Returns managers that trust only the certificates in some PEM text, which must have one. */
    public static TrustManager[] trustManagers(byte[] pem) throws GeneralSecurityException, IOException {
        KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
        trusted.load(null, null);
        for (Certificate authority :
                CertificateFactory.getInstance("X.509").generateCertificates(new ByteArrayInputStream(pem))) {
            trusted.setCertificateEntry("authority-" + trusted.size(), authority);
        }
        if (trusted.size() == 0) {
            throw new CertificateException("there is no certificate");
        }
        var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(trusted);
        return factory.getTrustManagers();
    }
}
