package dev.tao.sql.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/**
 * PEM files made with the JDK's keytool: a server's certificate for one name, and authorities.
 *
 * @param bundle an authority that signed nothing, and then the one that signed the certificate
 * @param stranger the first of those alone
 */
public record PrivateCa(Path certificate, Path key, Path bundle, Path stranger) {
    private static final String PASSWORD = "password";

    public static PrivateCa create(Path folder, String name) throws IOException, GeneralSecurityException {
        Path file = folder.resolve("keys.p12");
        generate(file, "signer", "-ext", "bc:c");
        generate(file, "stranger", "-ext", "bc:c");
        generate(file, "server", "-ext", "san=dns:" + name, "-signer", "signer");
        KeyStore keys = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
        return new PrivateCa(
                Files.writeString(folder.resolve("server.pem"), certificate(keys, "server")),
                Files.writeString(
                        folder.resolve("server.key"),
                        pem(
                                "PRIVATE KEY",
                                keys.getKey("server", PASSWORD.toCharArray()).getEncoded())),
                Files.writeString(
                        folder.resolve("ca bundle.pem"), certificate(keys, "stranger") + certificate(keys, "signer")),
                Files.writeString(folder.resolve("stranger.pem"), certificate(keys, "stranger")));
    }

    private static void generate(Path file, String alias, String... options) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-J-XX:TieredStopAtLevel=1",
                "-genkeypair",
                "-keyalg",
                "EC",
                "-keystore",
                file.toString(),
                "-storepass",
                PASSWORD,
                "-alias",
                alias,
                "-dname",
                // So that the authorities of two folders differ in name, as real ones do.
                "CN=" + alias + ",O=" + file.getParent().getFileName()));
        command.addAll(List.of(options));
        Path log = file.resolveSibling("keytool.log");
        Process keytool = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        if (keytool.onExit().join().exitValue() != 0) {
            throw new IOException(Files.readString(log));
        }
    }

    private static String certificate(KeyStore keys, String alias) throws GeneralSecurityException {
        return pem("CERTIFICATE", keys.getCertificate(alias).getEncoded());
    }

    private static String pem(String kind, byte[] der) {
        return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                .formatted(kind, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der));
    }
}
