package dev.tao.schema.bytes;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An enum that is stored or sent. Each constant declares its number, which never changes and is never reused. */
public interface Numbered {
    /** From 0 to 255. */
    int number();

    /** Returns the constant with this number, or null if only a later release knows it. */
    static <E extends Numbered> @Nullable E find(List<E> all, int number) {
        for (int i = 0; i < all.size(); i++) {
            if (all.get(i).number() == number) {
                return all.get(i);
            }
        }
        return null;
    }
}
