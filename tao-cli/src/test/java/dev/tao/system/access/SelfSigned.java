package dev.tao.system.access;

import dev.tao.server.testing.Tool;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A certificate that is its own authority, as PEM files. */
record SelfSigned(Path cert, Path key, KeyStore store) {
    private static final String PASSWORD = "unimportant";

    /** For 127.0.0.1, and no name. */
    static SelfSigned create(Path folder, String name, String algorithm, String startDate)
            throws IOException, InterruptedException, GeneralSecurityException {
        Path file = folder.resolve(name + ".p12");
        Tool.run(
                        folder,
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        algorithm,
                        "-startdate",
                        startDate,
                        "-dname",
                        "CN=" + name,
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-keystore",
                        file.toString(),
                        "-storepass",
                        PASSWORD)
                .succeeded();
        KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
        return new SelfSigned(
                Files.writeString(
                        folder.resolve(name + ".crt"),
                        pem("CERTIFICATE", store.getCertificate("mykey").getEncoded())),
                Files.writeString(
                        folder.resolve(name + ".key"),
                        pem(
                                "PRIVATE KEY",
                                store.getKey("mykey", PASSWORD.toCharArray()).getEncoded())),
                store);
    }

    /** With a client that trusts only this. */
    HttpResponse<String> get(String url, String token)
            throws IOException, InterruptedException, GeneralSecurityException {
        var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return HttpClient.newBuilder()
                .sslContext(context)
                .build()
                .send(
                        HttpRequest.newBuilder(URI.create(url))
                                .header("Authorization", "Bearer " + token)
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
    }

    /** As Windows saves it. */
    private static String pem(String kind, byte[] content) {
        return "-----BEGIN %s-----\r\n%s\r\n-----END %s-----\r\n"
                .formatted(kind, Base64.getMimeEncoder().encodeToString(content), kind);
    }
}
