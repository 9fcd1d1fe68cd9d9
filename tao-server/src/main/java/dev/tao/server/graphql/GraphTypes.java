package dev.tao.server.graphql;

import static dev.tao.server.graphql.TypeDefinition.field;
import static graphql.schema.GraphQLNonNull.nonNull;

import dev.tao.schema.GraphQlNames;
import dev.tao.schema.Schema;
import graphql.Directives;
import graphql.introspection.Introspection;
import graphql.schema.DataFetcher;
import graphql.schema.DataFetchingEnvironment;
import graphql.schema.FieldCoordinates;
import graphql.schema.GraphQLArgument;
import graphql.schema.GraphQLCodeRegistry;
import graphql.schema.GraphQLDirective;
import graphql.schema.GraphQLFieldDefinition;
import graphql.schema.GraphQLFieldsContainer;
import graphql.schema.GraphQLInterfaceType;
import graphql.schema.GraphQLNamedType;
import graphql.schema.GraphQLObjectType;
import graphql.schema.GraphQLSchema;
import graphql.schema.GraphQLTypeReference;
import graphql.schema.GraphQLTypeUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The GraphQL schema of one version of tao's. It does not change once it is made. */
final class GraphTypes {
    /** graphql-java adds these to every schema, but only its own engine acts on them. */
    private static final Set<String> UNSUPPORTED_DIRECTIVES = Set.of(
            Directives.DeferDirective.getName(), Directives.ExperimentalDisableErrorPropagationDirective.getName());

    private final Schema schema;
    private final GraphQlNames names;
    private final List<TypeDefinition<?, ?>> definitions = new ArrayList<>();
    private final List<GraphQLInterfaceType> interfaces = new ArrayList<>();
    private final TypeDefinition<Paged<?>, Paged<?>> pageInfo;
    private final TypeDefinition<Bindings, Bindings> query;
    private final GraphQLSchema graphQlSchema;

    GraphTypes(Schema schema, Workers workers) {
        this.schema = schema;
        this.names = GraphQlNames.of(schema);
        this.pageInfo = this.<Paged<?>, Paged<?>>add(
                        "PageInfo", "Where a page ends. Page on while hasNextPage, even after a short or empty one.")
                .scalar(field("hasNextPage", nonNull(ScalarTypes.BOOLEAN), null), Paged::hasNextPage)
                .scalar(field("endCursor", ScalarTypes.STRING, "For after."), Paged::endCursor)
                .scalar(
                        field(
                                "hasPreviousPage",
                                nonNull(ScalarTypes.BOOLEAN),
                                "Always false, since paging only goes forward."),
                        page -> false)
                .scalar(field("startCursor", ScalarTypes.STRING, null), Paged::startCursor);
        var objects = new ObjectTypes(this);
        var lists = new ListTypes(this, objects, new EdgeTypes(this, objects));
        objects.defineFields(lists);
        this.query = new RootFields(this, objects, lists, workers).define();
        this.graphQlSchema = build();
    }

    Schema schema() {
        return schema;
    }

    GraphQlNames names() {
        return names;
    }

    TypeDefinition<Bindings, Bindings> query() {
        return query;
    }

    GraphQLSchema graphQlSchema() {
        return graphQlSchema;
    }

    <K, V> TypeDefinition<K, V> add(String name, String description) {
        var definition = new TypeDefinition<K, V>(name, description);
        definitions.add(definition);
        return definition;
    }

    /** Adds a type that has {@code pageInfo}. */
    <K, T> TypeDefinition<K, Paged<T>> addConnection(String name, String description) {
        return this.<K, Paged<T>>add(name, description)
                .late(
                        field("pageInfo", nonNull(pageInfo.type()), null),
                        selected ->
                                selected.select(pageInfo).resolver(page -> page).from(page -> page));
    }

    void addInterface(String name, String description, List<GraphQLFieldDefinition> fields) {
        interfaces.add(GraphQLInterfaceType.newInterface()
                .name(name)
                .description(description)
                .fields(fields)
                .build());
    }

    /** The usual builder follows references depth first and copies its path at each step, which takes quadratic memory. */
    private GraphQLSchema build() {
        GraphQLCodeRegistry.Builder registry = GraphQLCodeRegistry.newCodeRegistry();
        // graphql-java insists on one, though it resolves nothing here but introspection.
        interfaces.forEach(each -> registry.typeResolver(each, value -> null));
        DataFetcher<?> directives = GraphTypes::supportedDirectives;
        registry.dataFetcher(FieldCoordinates.coordinates(Introspection.__Schema, "directives"), directives);
        GraphQLObjectType root = query.build();
        List<GraphQLObjectType> objects = definitions.stream()
                .map(definition -> definition.equals(query) ? root : definition.build())
                .toList();
        return new GraphQLSchema.FastBuilder(registry, root, null, null)
                .addTypes(interfaces)
                .addTypes(objects)
                .addTypes(leafTypesIn(Stream.concat(interfaces.stream(), objects.stream())))
                .withValidation(false)
                .build();
    }

    /** Returns the scalars, enums and input types that fields and their arguments use. Other types are named by reference. */
    private static List<GraphQLNamedType> leafTypesIn(Stream<GraphQLFieldsContainer> types) {
        return types.flatMap(type -> type.getFieldDefinitions().stream())
                .flatMap(field -> Stream.concat(
                        Stream.of(field.getType()),
                        field.getArguments().stream().map(GraphQLArgument::getType)))
                .map(type -> GraphQLTypeUtil.<GraphQLNamedType>unwrapAllAs(type))
                .filter(type -> !(type instanceof GraphQLTypeReference))
                .distinct()
                .toList();
    }

    private static List<GraphQLDirective> supportedDirectives(DataFetchingEnvironment introspection) {
        return introspection.getGraphQLSchema().getDirectives().stream()
                .filter(directive -> !UNSUPPORTED_DIRECTIVES.contains(directive.getName()))
                .toList();
    }
}
