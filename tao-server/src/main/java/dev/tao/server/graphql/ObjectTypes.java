package dev.tao.server.graphql;

import static dev.tao.server.graphql.TypeDefinition.field;
import static graphql.schema.GraphQLNonNull.nonNull;
import static graphql.schema.GraphQLTypeReference.typeRef;
import static java.util.Objects.requireNonNull;

import dev.tao.client.Op;
import dev.tao.client.ReadOp;
import dev.tao.client.TaoObject;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.StoredObject;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.schema.AssocType;
import dev.tao.schema.Field;
import dev.tao.schema.GraphQlNames;
import dev.tao.schema.GraphQlNames.Kind;
import dev.tao.schema.ObjectType;
import dev.tao.schema.Reference;
import dev.tao.schema.Type;
import graphql.schema.GraphQLFieldDefinition;
import graphql.schema.GraphQLOutputType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** The GraphQL types of tao's objects, and the ways of getting to one. */
final class ObjectTypes {
    static final String ANY = "AnyObject";

    private static final GraphQLFieldDefinition ID = field("id", nonNull(ScalarTypes.ID), null);
    private static final GraphQLFieldDefinition VERSION = field("version", nonNull(ScalarTypes.ID), "For if_version.");

    private final GraphTypes types;
    private final Map<String, TypeDefinition<Long, StoredValues>> byName = new HashMap<>();

    /** Names the types, so that others can refer to them. {@link #defineFields} completes them. */
    ObjectTypes(GraphTypes types) {
        this.types = types;
        types.addInterface(ANY, "An object of any type.", List.of(ID, VERSION));
        for (ObjectType type : types.schema().objectTypes()) {
            byName.put(
                    type.name(),
                    types.<Long, StoredValues>add(
                                    types.names().of(Kind.TYPE, type), "An object of the type " + type.name() + ".")
                            .implementing(ANY));
        }
    }

    void defineFields(ListTypes lists) {
        for (ObjectType type : types.schema().objectTypes()) {
            TypeDefinition<Long, StoredValues> definition = definitionOf(type.name());
            definition
                    .early(ID, selected -> Resolver.scalar(Object::toString))
                    .scalar(VERSION, values -> Long.toString(values.version()));
            addDeclaredFields(type, Kind.OBJECT_FIELD, Kind.OBJECT_REF_ID, definition, values -> values);
            for (AssocType owned : GraphQlNames.listsOf(type, types.schema())) {
                definition.early(
                        lists.declare(types.names().of(Kind.OBJECT_LIST, type, owned.name()), owned),
                        selected -> lists.byOwner(owned, selected));
            }
        }
    }

    /** Adds the fields that the schema declares for an object or an edge. A {@code ref} gives its object, and its id under a second name. */
    <V> void addDeclaredFields(
            Type type, Kind ofField, Kind ofId, TypeDefinition<?, V> definition, Function<V, StoredValues> valuesOf) {
        for (Field field : type.fields()) {
            String name = types.names().of(ofField, type, field.name());
            Optional<String> target = types.schema().referenceIn(type, field).map(Reference::target);
            if (target.isPresent()) {
                definition.late(
                        field(name, typeOf(target.get()), null),
                        selected -> byId(target.get(), selected)
                                .from(row -> valuesOf.apply(row).get(field) instanceof Long id ? id : null));
            }
            GraphQLOutputType scalar = ScalarTypes.of(field.type());
            definition.scalar(
                    field(
                            target.isPresent() ? types.names().of(ofId, type, field.name()) : name,
                            field.defaultValue() == null ? scalar : nonNull(scalar),
                            null),
                    row -> ScalarTypes.toResult(field, valuesOf.apply(row).get(field)));
        }
    }

    /** {@code type} may be {@link AssocType#ANY}, here and in {@link #byId}. */
    GraphQLOutputType typeOf(String type) {
        return type.equals(AssocType.ANY) ? typeRef(ANY) : definitionOf(type).type();
    }

    /** Plans a field that gives the object with an id, or null if there is none. */
    Resolver<Long> byId(String type, SelectedField selected) {
        if (type.equals(AssocType.ANY)) {
            Resolver<TaoObject> found = new Alternatives<>(
                            types.schema().objectTypes(), each -> alreadyRead(each, selected), TaoObject::type)
                    .resolver();
            return readBy(Op::objGet, found);
        }
        ObjectType declared = types.schema().objectType(type);
        Selection<Long, StoredValues> selection = selected.select(definitionOf(type));
        String[] fields = fieldsUsed(declared, selected);
        return new Resolver<>(
                (id, run) -> {
                    var key = new ObjectKey(id, declared.number());
                    Answer.Objects hit = run.tryHit(cache -> cache.object(key));
                    if (hit != null) {
                        StoredObject stored =
                                hit.found().isEmpty() ? null : hit.found().get(0);
                        return stored == null
                                ? null
                                : selection.complete(
                                        selection.open(id, run),
                                        new StoredValues.Encoded(stored.version(), stored.data()),
                                        run);
                    }
                    Values.Row row = selection.open(id, run);
                    return run.read(
                            Op.objGet(type, id).fields(fields),
                            found -> found.map(object -> selection.complete(row, valuesOf(object), run))
                                    .orElse(null));
                },
                (bindings, pageSize) -> selection.cost(bindings, pageSize).plus(Cost.READ));
    }

    /** Plans a field that gives the object which an operation finds. */
    static <S> Resolver<S> readBy(Function<S, ReadOp<Optional<TaoObject>>> op, Resolver<TaoObject> then) {
        return new Resolver<>(
                (source, run) -> run.read(
                        op.apply(source),
                        found -> found.isEmpty() ? null : then.value().apply(found.get(), run)),
                (bindings, pageSize) -> then.cost().of(bindings, pageSize).plus(Cost.READ));
    }

    Resolver<TaoObject> alreadyRead(ObjectType type, SelectedField selected) {
        Selection<Long, StoredValues> selection = selected.select(definitionOf(type.name()));
        return new Resolver<>(
                (object, run) -> selection.complete(selection.open(object.id(), run), valuesOf(object), run),
                selection::cost);
    }

    /** Returns the declared fields that a selection needs, so that a level does not hold the others while it waits. */
    private String[] fieldsUsed(ObjectType type, SelectedField selected) {
        Set<String> names = selected.namesSelected(definitionOf(type.name()));
        return type.fields().stream()
                .filter(field -> names.contains(types.names().of(Kind.OBJECT_FIELD, type, field.name()))
                        || (types.schema().referenceIn(type, field).isPresent()
                                && names.contains(types.names().of(Kind.OBJECT_REF_ID, type, field.name()))))
                .map(Field::name)
                .toArray(String[]::new);
    }

    private static StoredValues valuesOf(TaoObject object) {
        return new StoredValues.Decoded(object.version(), object.fields());
    }

    private TypeDefinition<Long, StoredValues> definitionOf(String type) {
        return requireNonNull(byName.get(type));
    }
}
