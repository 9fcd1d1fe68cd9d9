package dev.tao.system.model;

import dev.tao.client.Assoc;
import dev.tao.client.TaoObject;
import dev.tao.schema.AssocType;
import dev.tao.schema.Field;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** What the API promises, as plainly as it can be said: maps, and a sort for every question. */
final class Model {
    record ObjectId(String type, long id) {}

    private record ListId(long id1, String atype) {}

    private final Schema schema;
    private final Map<ObjectId, TaoObject> objects = new HashMap<>();
    private final Map<ListId, Map<Long, Assoc>> lists = new HashMap<>();

    Model(Schema schema) {
        this.schema = schema;
    }

    /** The object as stored, without defaults. */
    Optional<TaoObject> stored(String type, long id) {
        return Optional.ofNullable(objects.get(new ObjectId(type, id)));
    }

    Optional<TaoObject> object(String type, long id) {
        return stored(type, id).map(object -> {
            Fields fields = object.fields();
            for (Field field : schema.objectType(type).fields()) {
                if (!fields.has(field.name()) && field.defaultValue() != null) {
                    fields = fields.with(field.name(), field.defaultValue());
                }
            }
            return new TaoObject(id, type, object.version(), fields);
        });
    }

    List<TaoObject> objects(long id) {
        return schema.objectTypes().stream()
                .flatMap(type -> object(type.name(), id).stream())
                .toList();
    }

    void putObject(String type, long id, long version, Fields fields) {
        objects.put(new ObjectId(type, id), new TaoObject(id, type, version, only(fields, name -> true)));
    }

    boolean deleteObject(String type, long id) {
        return objects.remove(new ObjectId(type, id)) != null;
    }

    Optional<Assoc> edge(long id1, String atype, long id2) {
        return Optional.ofNullable(list(id1, atype).get(id2));
    }

    List<Assoc> newestFirst(long id1, String atype) {
        return list(id1, atype).values().stream()
                .sorted(Comparator.comparingLong(Assoc::time)
                        .thenComparingLong(Assoc::id2)
                        .reversed())
                .toList();
    }

    void putEdge(long id1, String atype, long id2, long time, long version, Fields given) {
        Fields fields =
                only(given, name -> schema.assocType(atype).findField(name).isPresent());
        list(id1, atype).put(id2, new Assoc(id1, atype, id2, time, version, fields));
        inverseOf(atype)
                .ifPresent(inverse -> list(id2, inverse).put(id1, new Assoc(id2, inverse, id1, time, version, fields)));
    }

    boolean deleteEdge(long id1, String atype, long id2) {
        boolean existed = list(id1, atype).remove(id2) != null;
        inverseOf(atype).ifPresent(inverse -> list(id2, inverse).remove(id1));
        return existed;
    }

    private Optional<String> inverseOf(String atype) {
        AssocType type = schema.assocType(atype);
        return type.hasInverse() ? Optional.of(schema.type(type.inverse()).name()) : Optional.empty();
    }

    private Map<Long, Assoc> list(long id1, String atype) {
        return lists.computeIfAbsent(new ListId(id1, atype), id -> new HashMap<>());
    }

    private static Fields only(Fields fields, Predicate<String> kept) {
        return Fields.of(fields.names().stream()
                .filter(fields::has)
                .filter(kept)
                .collect(Collectors.toMap(name -> name, fields::get)));
    }
}
