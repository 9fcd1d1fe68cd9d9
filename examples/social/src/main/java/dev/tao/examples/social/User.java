package dev.tao.examples.social;

import dev.tao.client.TaoObject;

/** An account. The posts of a private one are shown only to the followers that it has approved. */
public record User(long id, String name, boolean isPrivate) {
    static User of(TaoObject user) {
        return new User(
                user.id(), user.fields().getString("name"), user.fields().getBoolean("private"));
    }
}
