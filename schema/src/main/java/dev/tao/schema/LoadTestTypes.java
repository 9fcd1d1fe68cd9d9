package dev.tao.schema;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Types that every cluster has beside its own, so that a load test has somewhere to write. They are not listed with
 * the schema, and their objects are never found by an id without a type.
 */
public final class LoadTestTypes {
    /** No declared type's name may start with this. */
    public static final String PREFIX = "loadtest_";

    public static final int FIRST_NUMBER = Schema.TYPES_MAX + 1;

    /** The one field, of bytes, that each of these types has. */
    public static final String DATA = "data";

    public static final String NODE = PREFIX + "node";
    /** One-way. */
    public static final String LINK = PREFIX + "link";
    /** One-way. */
    public static final String OTHER_LINK = PREFIX + "other_link";

    public static final String FOLLOWS = PREFIX + "follows";
    public static final String FOLLOWED_BY = PREFIX + "followed_by";

    private static final List<Field> FIELDS = List.of(new Field(1, DATA, FieldType.BYTES, null));

    static final List<Type> TYPES = List.of(
            new ObjectType(FIRST_NUMBER, NODE, FIELDS),
            assoc(1, LINK, AssocType.ONE_WAY),
            assoc(2, OTHER_LINK, AssocType.ONE_WAY),
            assoc(3, FOLLOWS, FIRST_NUMBER + 4),
            assoc(4, FOLLOWED_BY, FIRST_NUMBER + 3));

    static final Map<String, Type> BY_NAME = TYPES.stream().collect(Collectors.toMap(Type::name, type -> type));

    private LoadTestTypes() {}

    /** Returns one of these types. */
    public static Type named(String name) {
        return requireNonNull(BY_NAME.get(name), name);
    }

    private static AssocType assoc(int index, String name, int inverse) {
        return new AssocType(FIRST_NUMBER + index, name, NODE, NODE, inverse, AssocType.DEFAULT_LIMIT, FIELDS);
    }
}
