package dev.tao.client;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An edge with the object at its far end.
 *
 * @param assoc the edge
 * @param object null if there is none
 */
public record Expanded(Assoc assoc, @Nullable TaoObject object) {
    /** {@return the object, if there is one} */
    public Optional<TaoObject> findObject() {
        return Optional.ofNullable(object);
    }
}
