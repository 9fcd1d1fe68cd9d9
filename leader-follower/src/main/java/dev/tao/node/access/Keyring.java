package dev.tao.node.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.protocol.AccessLevel;
import dev.tao.schema.TaoException;
import java.security.MessageDigest;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tokens that a process accepts. Safe on any thread. */
public final class Keyring {
    /** The tokens that are valid at one time. */
    public record Valid(List<String> read, List<String> application, List<String> admin) {
        public Valid {
            if (!Collections.disjoint(application, admin)
                    || !Collections.disjoint(read, application)
                    || !Collections.disjoint(read, admin)) {
                throw TaoException.invalid(
                        "a token is given as two of a reader's, an application's and an admin's; give each kind its own");
            }
        }

        public boolean isEmpty() {
            return read.isEmpty() && application.isEmpty() && admin.isEmpty();
        }

        @Override
        public String toString() {
            return read.size() + " read, " + application.size() + " application and " + admin.size() + " admin tokens";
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

    public AccessLevel levelOf(String token) {
        Valid now = valid;
        if (isAmong(token, secret)) {
            return AccessLevel.NODE;
        }
        if (open || isAmong(token, now.admin())) {
            return AccessLevel.ADMIN;
        }
        if (isAmong(token, now.application())) {
            return AccessLevel.APPLICATION;
        }
        return isAmong(token, now.read()) ? AccessLevel.READER : AccessLevel.STRANGER;
    }

    public Principal principalOf(String token) {
        return new Principal(token);
    }

    /** One connection's caller, confined to its thread. Its token is compared again only after the valid ones have changed. */
    public final class Principal {
        private final String token;
        private @Nullable Valid checkedAgainst;
        private AccessLevel accessLevel = AccessLevel.STRANGER;

        private Principal(String token) {
            this.token = token;
        }

        @SuppressWarnings("ReferenceEquality") // Comparing the tokens is what this saves.
        public AccessLevel accessLevel() {
            Valid now = valid;
            if (now != checkedAgainst) {
                checkedAgainst = now;
                accessLevel = levelOf(token);
            }
            return accessLevel;
        }
    }

    /** Compares in constant time, so that timing does not reveal how near a guess is. */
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
