package dev.tao.schema;

import java.util.List;
import java.util.Optional;

/** An object type or an association type. The two kinds share one range of 16-bit numbers. */
public sealed interface Type permits ObjectType, AssocType {
    /** Returns what identifies the type in stored data; it never changes. */
    int number();

    /** Returns the name in the schema file. */
    String name();

    /** Returns the declared fields, in order of their numbers. */
    List<Field> fields();

    /** Returns the highest number that any of its fields has ever had. Lower ones that no field has now are retired. */
    int lastField();

    /** Returns the most bytes that one row's encoded fields may take. */
    int bytesMax();

    /** Returns the field of that name, if the type declares one. */
    default Optional<Field> findField(String name) {
        for (Field field : fields()) {
            if (field.name().equals(name)) {
                return Optional.of(field);
            }
        }
        return Optional.empty();
    }

    /** Returns the field of that number, if the type declares one. */
    default Optional<Field> findField(int number) {
        return fields().stream().filter(field -> field.number() == number).findFirst();
    }

    /** Returns the field of that name, or throws an error that lists the declared ones. */
    default Field field(String name) {
        return findField(name).orElseThrow(() -> Schema.noSuchField(this, name));
    }
}
