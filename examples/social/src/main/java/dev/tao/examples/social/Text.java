package dev.tao.examples.social;

import dev.tao.client.Expanded;
import dev.tao.client.Page;
import dev.tao.client.TaoObject;
import dev.tao.schema.Metadata;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A post or a comment. */
public record Text(@Metadata long id, long author, String text) {
    /** Empty for one that is gone, or whose id {@link Posts} has only reserved. */
    static Optional<Text> of(@Nullable TaoObject object) {
        return Optional.ofNullable(object)
                .filter(found -> found.fields().has("text"))
                .map(found -> found.as(Text.class));
    }

    static List<Text> allOf(Page<Expanded> page) {
        return page.items().stream().flatMap(edge -> of(edge.object()).stream()).toList();
    }
}
