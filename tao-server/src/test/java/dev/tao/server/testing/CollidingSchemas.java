package dev.tao.server.testing;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;

/** Seeded schema files whose names collide with each other, with GraphQL's own, and with those that tao derives. */
public final class CollidingSchemas {
    private static final List<String> NAMES = List.of(
            ("a a_ a__ A a_id a_id_ all_a aEdge aConnection aSums aIntersection all_aEdge all_aConnection _ __ __a x__ x__a"
                            + " id id_ version cursor id1 id2 atype time node node1 object edges count __typename __schema"
                            + " Query Mutation Subscription String Int Float Boolean ID Long Time Bytes Order ListName PageInfo AnyObject AnyEdge Feed FeedConnection Any")
                    .split(" "));
    private static final List<String> FIELD_TYPES =
            List.of("string", "int", "float", "bool", "bytes", "id", "id", "time");
    private static final int VERSIONS = 4;

    /** Decides what the schema can declare. */
    private final Random shape;

    /** Decides which of that one version does. */
    private final Random presence;

    private final int version;
    private final List<String> pool;
    private final List<String> objects = new ArrayList<>();

    private CollidingSchemas(long seed, int version) {
        this.shape = new Random(new Random(seed).nextLong());
        this.presence = new Random(shape.nextLong() + version);
        this.version = version;
        // Few names for each schema, and the first of them often, so that they do meet.
        List<String> names = new ArrayList<>(NAMES);
        Collections.shuffle(names.subList(shape.nextBoolean() ? 0 : 3, names.size()), shape);
        this.pool = names.subList(0, 12);
    }

    public static String file(long seed) {
        return file(seed, VERSIONS - 1);
    }

    /** Each version from 0 to 3 can follow the one before: types come, and fields and lists come and go. */
    public static String file(long seed, int version) {
        return new CollidingSchemas(seed, version).write();
    }

    private String write() {
        List<String> objectNames = take(shape.nextInt(4));
        objects.addAll(objectNames.subList(0, Math.min(objectNames.size(), 1 + version)));
        List<String> entries = new ArrayList<>();
        for (String name : objectNames) {
            String fields = fields(true);
            if (objects.contains(name)) {
                entries.add("'%s': {fields: {%s}}".formatted(name, fields));
            }
        }
        List<String> listNames = take(8);
        List<String> associations = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            String entry = "'%s': {from: '%s', to: '%s', inverse: '%s', fields: {%s}%s}";
            String fields = fields(false);
            String summed = fields.contains("{type: int}")
                    ? ", sum: [%s]".formatted(fields.replaceAll(".*('\\w+'): \\{type: int}.*", "$1"))
                    : "";
            String declared =
                    entry.formatted(listNames.get(2 * i), end(), end(), listNames.get(2 * i + 1), fields, summed);
            if (i <= version) {
                associations.add(declared);
            }
        }
        String lists = listNames.subList(6, 8).stream()
                .filter(name -> !objectNames.isEmpty() && !objectNames.contains(name) && presence.nextBoolean())
                .map(name -> "'%s': {of: '%s'}".formatted(name, objects.get(0)))
                .collect(Collectors.joining(", "));
        return "objects: {%s}\nassociations: {%s}\nlists: {%s}\n"
                .formatted(String.join(", ", entries), String.join(", ", associations), lists);
    }

    private String fields(boolean mayBeUnique) {
        List<String> fields = new ArrayList<>();
        for (String name : take(shape.nextInt(8))) {
            String type = FIELD_TYPES.get(shape.nextInt(FIELD_TYPES.size()));
            String more = type.equals("id") && !objects.isEmpty() && presence.nextBoolean()
                    ? ", ref: '%s'".formatted(objects.get(0))
                    : type.equals("string") && mayBeUnique && presence.nextBoolean() ? ", unique: true" : "";
            if (presence.nextInt(3) > 0) {
                fields.add("'%s': {type: %s%s}".formatted(name, type, more));
            }
        }
        return String.join(", ", fields);
    }

    private String end() {
        return shape.nextBoolean() || objects.isEmpty() ? "any" : objects.get(0);
    }

    private List<String> take(int count) {
        List<String> names = new ArrayList<>(pool);
        Collections.shuffle(names, shape);
        return names.subList(0, count);
    }
}
