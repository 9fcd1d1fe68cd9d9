package dev.tao.client;

import static java.util.Objects.requireNonNull;

import dev.tao.client.access.Access;
import dev.tao.client.internal.route.RemoteTransport;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a client, from {@link Tao#builder(String...)}. Each is checked as it is set. Not thread-safe.
 *
 * <pre>{@code
 * Tao tao = Tao.builder("cache-1:7071", "cache-2:7071")
 *         .deadline(Duration.ofSeconds(2))
 *         .connectLazily();
 * }</pre>
 */
public final class TaoBuilder {
    private final List<String> followers;
    private Duration deadline = Tao.DEFAULT_DEADLINE;
    private Access access = Access.NONE;
    private @Nullable CallListener listener;

    TaoBuilder(List<String> followers) {
        this.followers = List.copyOf(followers);
        RemoteTransport.checkAddresses(this.followers);
    }

    /**
     * Sets how long a call may take, retries included, unless it has {@linkplain Op#deadline its own deadline}.
     *
     * @param deadline positive; 10 s by default
     * @return this builder
     */
    public TaoBuilder deadline(Duration deadline) {
        this.deadline = CallScope.checkDeadline(deadline);
        return this;
    }

    /**
     * Sets the token and TLS.
     *
     * @param access {@link Access#NONE} by default
     * @return this builder
     */
    public TaoBuilder access(Access access) {
        this.access = requireNonNull(access, "access");
        return this;
    }

    /**
     * Sets what observes each operation.
     *
     * @param listener replaces any that was set before
     * @return this builder
     */
    public TaoBuilder listener(CallListener listener) {
        this.listener = requireNonNull(listener, "listener");
        return this;
    }

    /**
     * Connects now.
     *
     * @return a connected client, which the caller must close
     * @throws dev.tao.schema.TaoException {@code unavailable} if no follower answers, or {@code unauthorized}
     */
    public Tao connect() {
        return observed(Session.over(RemoteTransport.connect(followers, access), deadline));
    }

    /**
     * Returns at once, and keeps trying to connect in the background, so that an application can start while tao is down.
     * Until then, calls wait for the connection up to their deadline.
     *
     * @return a client, which the caller must close
     */
    public Tao connectLazily() {
        return observed(LazyTao.start(followers, access, deadline));
    }

    private Tao observed(Tao tao) {
        return listener == null ? tao : new ObservedTao(tao, listener);
    }
}
