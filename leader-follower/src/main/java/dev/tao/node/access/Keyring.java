package dev.tao.node.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.schema.TaoException;
import java.security.MessageDigest;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tokens that a process takes. Safe on any thread. */
public final class Keyring {
    /** The tokens that are valid at one time. */
    public record Valid(List<String> application, List<String> admin) {
        public Valid {
            if (!Collections.disjoint(application, admin)) {
                throw TaoException.invalid(
                        "a token is given both as an application's and as an admin's; give each kind its own");
            }
        }

        public boolean isEmpty() {
            return application.isEmpty() && admin.isEmpty();
        }

        @Override
        public String toString() {
            return application.size() + " application and " + admin.size() + " admin tokens";
        }
    }

    private final List<String> secret;
    private final boolean open;
    private volatile Valid valid;

    /** If it is {@code open}, anyone is an admin. Having no valid token never makes it so. */
    public Keyring(String secret, boolean open, Valid first) {
        this.secret = List.of(secret);
        this.open = open;
        this.valid = first;
    }

    public boolean isOpen() {
        return open;
    }

    public void replace(Valid next) {
        valid = next;
    }

    public Grade gradeOf(String token) {
        Valid now = valid;
        if (isAmong(token, secret)) {
            return Grade.NODE;
        }
        if (open || isAmong(token, now.admin())) {
            return Grade.ADMIN;
        }
        return isAmong(token, now.application()) ? Grade.APPLICATION : Grade.STRANGER;
    }

    /** What a connection holds, so that its token is compared again only after the valid ones have changed. */
    public Pass passFor(String token) {
        return new Pass(token);
    }

    /** One connection's standing, for its own thread. */
    public final class Pass {
        private final String token;
        private @Nullable Valid judgedBy;
        private Grade grade = Grade.STRANGER;

        private Pass(String token) {
            this.token = token;
        }

        @SuppressWarnings("ReferenceEquality") // Comparing the tokens is what this saves.
        public Grade grade() {
            Valid now = valid;
            if (now != judgedBy) {
                judgedBy = now;
                grade = gradeOf(token);
            }
            return grade;
        }
    }

    /** The time that it takes says nothing of how near a guess is. */
    private static boolean isAmong(String token, List<String> known) {
        byte[] given = token.getBytes(UTF_8);
        for (String each : known) {
            if (MessageDigest.isEqual(given, each.getBytes(UTF_8))) {
                return true;
            }
        }
        return false;
    }
}
