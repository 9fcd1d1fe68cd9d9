package dev.tao.server.access;

import dev.tao.node.access.Keyring;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.net.ssl.KeyManagerFactory;
import org.jspecify.annotations.Nullable;

/** A running process's tokens and certificate, reloaded when their files change. */
public final class Credentials implements AutoCloseable {
    private static final long RELOAD_MS = 500;

    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("tao-reload", true));

    private final List<Runnable> reloaders = new ArrayList<>();
    private final Keyring keyring;
    private final @Nullable KeyManagerFactory tls;
    private Consumer<KeyManagerFactory> ports = certificate -> {};

    public Credentials(Vertx vertx, AccessSettings settings, String secret) {
        Keyring.Valid tokens = settings.readTokens();
        keyring = new Keyring(secret, !settings.asksForTokens(), tokens);
        if (settings.asksForTokens()) {
            reloaders.add(new FileReloader<>("tokens", tokens, settings::readTokens, keyring::replace));
        }
        if (settings.usesTls()) {
            Certificate certificate = settings.readCertificate();
            tls = certificate.toKeyManagers(vertx);
            reloaders.add(new FileReloader<>(
                    "certificate",
                    certificate,
                    settings::readCertificate,
                    next -> ports.accept(next.toKeyManagers(vertx))));
        } else {
            tls = null;
        }
    }

    public Keyring keyring() {
        return keyring;
    }

    /** Returns the first certificate; null for plain text. */
    public @Nullable KeyManagerFactory tls() {
        return tls;
    }

    /** Starts reloading the files, and passes each new certificate to the ports. */
    public void follow(Consumer<KeyManagerFactory> listening) {
        ports = listening;
        reloaders.forEach(reloader -> {
            var unused = timer.scheduleWithFixedDelay(reloader, RELOAD_MS, RELOAD_MS, TimeUnit.MILLISECONDS);
        });
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
