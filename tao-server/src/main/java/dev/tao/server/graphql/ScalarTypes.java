package dev.tao.server.graphql;

import static graphql.schema.GraphQLNonNull.nonNull;
import static java.util.Objects.requireNonNull;

import dev.tao.schema.Field;
import dev.tao.schema.FieldType;
import dev.tao.schema.TaoException;
import graphql.GraphQLContext;
import graphql.Scalars;
import graphql.execution.CoercedVariables;
import graphql.language.AstPrinter;
import graphql.language.StringValue;
import graphql.language.Value;
import graphql.schema.Coercing;
import graphql.schema.CoercingParseLiteralException;
import graphql.schema.CoercingParseValueException;
import graphql.schema.GraphQLEnumType;
import graphql.schema.GraphQLInputObjectField;
import graphql.schema.GraphQLInputObjectType;
import graphql.schema.GraphQLScalarType;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The scalars and other input types, and how tao's values map to them. */
final class ScalarTypes {
    static final GraphQLScalarType ID = Scalars.GraphQLID;
    static final GraphQLScalarType STRING = Scalars.GraphQLString;
    static final GraphQLScalarType BOOLEAN = Scalars.GraphQLBoolean;
    static final GraphQLScalarType LONG = scalar(
            "Long",
            FieldType.INT,
            "A whole number of 64 bits. It is a JSON number in results, and may also be given as a string.");
    private static final GraphQLScalarType TIME =
            scalar("Time", FieldType.TIME, "An instant, as a JSON number of milliseconds since 1970.");
    private static final GraphQLScalarType BYTES = scalar("Bytes", FieldType.BYTES, "Bytes, as a base64 string.");

    static final GraphQLEnumType ORDER = GraphQLEnumType.newEnum()
            .name("Order")
            .value("DESC", false, "The greatest time first.")
            .value("ASC", true, "The least time first.")
            .build();

    static final GraphQLInputObjectType LIST_NAME = GraphQLInputObjectType.newInputObject()
            .name("ListName")
            .description(
                    "One list: the id that owns it, and its association type or declared list. A list with no per is at id 0.")
            .field(GraphQLInputObjectField.newInputObjectField().name("id").type(nonNull(ID)))
            .field(GraphQLInputObjectField.newInputObjectField().name("list").type(nonNull(STRING)))
            .build();

    private ScalarTypes() {}

    static GraphQLScalarType of(FieldType type) {
        return switch (type) {
            case STRING -> STRING;
            case INT -> LONG;
            case FLOAT -> Scalars.GraphQLFloat;
            case BOOL -> BOOLEAN;
            case BYTES -> BYTES;
            case ID -> ID;
            case TIME -> TIME;
        };
    }

    /** Returns a field's value as a result has it. */
    static @Nullable Object toResult(Field field, @Nullable Object value) {
        if (value instanceof Instant time) {
            return time.toEpochMilli();
        }
        return value != null && field.type() == FieldType.ID ? value.toString() : value;
    }

    /** Results do not pass through graphql-java, so it only reads values. */
    private static GraphQLScalarType scalar(String name, FieldType type, String description) {
        Coercing<Object, Object> coercing = new Coercing<>() {
            @Override
            public Object parseValue(Object input, GraphQLContext context, Locale locale) {
                try {
                    return type.parse("of type " + name, input.toString());
                } catch (TaoException e) {
                    throw new CoercingParseValueException("a " + e.getMessage());
                }
            }

            @Override
            public Object parseLiteral(
                    Value<?> input, CoercedVariables variables, GraphQLContext context, Locale locale) {
                try {
                    return parseValue(
                            input instanceof StringValue text
                                    ? requireNonNull(text.getValue())
                                    : AstPrinter.printAstCompact(input),
                            context,
                            locale);
                } catch (CoercingParseValueException e) {
                    throw new CoercingParseLiteralException(e.getMessage());
                }
            }
        };
        return GraphQLScalarType.newScalar()
                .name(name)
                .description(description)
                .coercing(coercing)
                .build();
    }
}
