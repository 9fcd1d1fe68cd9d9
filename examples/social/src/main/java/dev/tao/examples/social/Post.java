package dev.tao.examples.social;

import dev.tao.client.TaoObject;
import dev.tao.schema.FieldName;
import dev.tao.schema.Metadata;

/** A post. None of this ever changes, so a cached copy is as good as any. */
public record Post(
        @Metadata long id,
        long author,
        String text,
        @FieldName("private") boolean isPrivate) {
    static Post of(TaoObject post) {
        return post.as(Post.class);
    }
}
