package dev.tao.server.access;

import dev.tao.schema.TaoException;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.PemKeyCertOptions;
import java.security.GeneralSecurityException;
import java.security.Signature;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.security.cert.X509Certificate;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.X509KeyManager;

/** A certificate chain and its private key, both as PEM text. */
record Certificate(String chain, String key) {
    /** Parses the pair, and refuses one with which every handshake would fail. */
    KeyManagerFactory toKeyManagers(Vertx vertx) {
        var pair = new PemKeyCertOptions().setCertValue(Buffer.buffer(chain)).setKeyValue(Buffer.buffer(key));
        KeyManagerFactory keys;
        boolean belongTogether;
        try {
            keys = pair.getKeyManagerFactory(vertx);
            belongTogether = belongTogether((X509KeyManager) keys.getKeyManagers()[0]);
        } catch (CertificateExpiredException | CertificateNotYetValidException e) {
            throw TaoException.invalid(
                    "the certificate in --tls-cert is not valid at present (" + e.getMessage() + "); get a new one");
        } catch (Exception unreadable) {
            // The library's message may quote the key.
            throw TaoException.invalid(
                    "--tls-cert and --tls-key must be a certificate and its RSA or EC key, in PEM form and with no passphrase");
        }
        if (!belongTogether) {
            throw TaoException.invalid("--tls-key is not the key of the first certificate in --tls-cert");
        }
        return keys;
    }

    @Override
    public String toString() {
        return "a certificate";
    }

    private static boolean belongTogether(X509KeyManager keys) throws GeneralSecurityException {
        String rsa = keys.chooseServerAlias("RSA", null, null);
        String alias = rsa == null ? keys.chooseServerAlias("EC", null, null) : rsa;
        Signature signature = Signature.getInstance(rsa == null ? "SHA256withECDSA" : "SHA256withRSA");
        signature.initSign(keys.getPrivateKey(alias));
        byte[] signed = signature.sign();
        X509Certificate own = keys.getCertificateChain(alias)[0];
        own.checkValidity();
        signature.initVerify(own.getPublicKey());
        return signature.verify(signed);
    }
}
