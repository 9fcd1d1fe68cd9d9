package dev.tao.examples.social;

import dev.tao.client.TaoObject;
import dev.tao.schema.FieldName;
import dev.tao.schema.Metadata;

/** An account. The posts of a private one are shown only to the followers that it has approved. */
public record User(
        @Metadata long id,
        String name,
        @FieldName("private") boolean isPrivate,
        long karma) {
    static User of(TaoObject user) {
        return user.as(User.class);
    }
}
