package dev.tao.schema;

import dev.tao.schema.bytes.Numbered;
import java.util.Locale;

/**
 * An {@code id} field that names an object of a given type.
 *
 * @param type the number of the type that has the field
 * @param field the field's number
 * @param target the name of the type that it refers to
 */
public record Reference(int type, int field, String target, OnErase onErase) {
    /** What erasing the named object does to the one that refers to it. */
    public enum OnErase implements Numbered {
        KEEP(0),
        UNSET(1),
        ERASE(2);

        private final int number;

        OnErase(int number) {
            this.number = number;
        }

        @Override
        public int number() {
            return number;
        }

        /** Returns the name in the schema file. */
        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
