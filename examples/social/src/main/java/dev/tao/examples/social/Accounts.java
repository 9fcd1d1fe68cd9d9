package dev.tao.examples.social;

import dev.tao.client.Job;
import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.WriteOp;
import dev.tao.schema.Fields;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;

/** Signing up, signing in, and leaving for good. */
public final class Accounts {
    private static final Duration SESSION_LIFETIME = Duration.ofDays(30);

    /** The {@code token} goes in a cookie. */
    public record Session(String token, long user, Instant until) {}

    private final Tao tao;

    public Accounts(Tao tao) {
        this.tao = tao;
    }

    /**
     * Makes an account and its first session, or neither.
     *
     * @throws dev.tao.schema.TaoException {@code NOT_UNIQUE}, whose {@code field()} says whether the name or the address is taken
     */
    public Session signUp(String name, String email, boolean isPrivate) {
        var user = Op.objAdd("user", Fields.of("name", name, "email", email, "private", isPrivate));
        var session = newSession(Op.newId(0));
        return tao.transaction(user, session).get(session).as(Session.class);
    }

    /** Call it once the visitor has proved that the address is theirs. Empty if no account has it. */
    public Optional<Session> signIn(String email) {
        return tao.objFind("user", "email", email)
                .map(user -> tao.call(newSession(user.id())).as(Session.class));
    }

    /** Empty once the session has expired, or its account is deleted. */
    public Optional<Session> session(String token) {
        return tao.objFind("session", "token", token).map(session -> session.as(Session.class));
    }

    public Optional<User> find(String name) {
        return tao.objFind("user", "name", name).map(User::of);
    }

    /** The account is gone at once. The job takes all that it owns, and finishes by itself. */
    public Job delete(long user) {
        return tao.erase("user", user);
    }

    public boolean isDone(Job deletion) {
        return tao.job(deletion.id()).orElseThrow().done();
    }

    private static WriteOp<TaoObject> newSession(long user) {
        var session =
                new Session(UUID.randomUUID().toString(), user, Instant.now().plus(SESSION_LIFETIME));
        return Op.objAdd("session", Fields.from(session));
    }
}
