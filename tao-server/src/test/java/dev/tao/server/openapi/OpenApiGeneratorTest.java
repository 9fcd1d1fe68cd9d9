package dev.tao.server.openapi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.testing.Slow;
import dev.tao.server.testing.CollidingSchemas;
import dev.tao.server.testing.Http;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.openapi.contract.OpenAPIContract;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OpenApiGeneratorTest {
    private static final String ODD = """
            objects:
              user: {fields: {type: {type: string, unique: true}, Type: {type: id, unique: true}, required: {type: int, default: 1}}}
              User: {}
              Any: {}
              _: {fields: {properties: bool}}
            associations:
              user: {from: user, to: User, fields: {n: int}, sum: [n]}
              count: {from: any, to: any}
            lists:
              Page: {of: _}
            """;

    @Test
    @Slow
    void aValidatorAcceptsItAndRefusesTwoPathsThatDifferOnlyInTheirNames() {
        Vertx vertx = Vertx.vertx();
        try {
            for (OpenApi document : List.of(
                    new OpenApi(OpenApiGenerator.generate(null)),
                    of("associations: {knows: {from: any, to: any}}"),
                    of(ODD))) {
                assertThat(OpenAPIContract.from(vertx, forVertx(document))
                                .await()
                                .operations())
                        .hasSize(document.operations().size());
            }
            JsonObject clashing = forVertx(of("associations: {knows: {from: any, to: any}}"));
            JsonObject paths = clashing.getJsonObject("paths");
            String objects = paths.getJsonObject("/v1/objects/{type_or_id}").encode();
            paths.put(
                    "/v1/objects/{other}",
                    new JsonObject(objects.replace("type_or_id", "other").replace("\"obj_", "\"other_")));
            assertThatThrownBy(() -> OpenAPIContract.from(vertx, clashing).await())
                    .hasStackTraceContaining("same hierarchy");
        } finally {
            vertx.close().await();
        }
    }

    @Test
    void collidingNamesStayApartEvenOnceAGeneratorHasChangedTheirCase() {
        assertWellFormed(ODD);
        for (long seed = 0; seed < 8; seed++) {
            assertWellFormed(CollidingSchemas.file(seed));
        }
    }

    @Test
    void aBuiltInNameWinsAndThenTheOlderType() {
        JsonNode schemas = of(ODD).json().at("/components/schemas");

        assertThat(schemas.at("/AnyObject/discriminator/mapping").toString().replace("#/components/schemas/", ""))
                .isEqualTo(Http.json(
                                "{'user': 'user_Object', 'User': 'User_Object_2', 'Any': 'Any_Object_3', '_': '__Object_4'}")
                        .toString());
    }

    @Test
    void aReplyHasItsDefaultsAndARequestDoesNot() {
        JsonNode schemas = of("""
                objects: {user: {fields: {karma: {type: int, default: 3}}}}
                associations: {rated: {from: user, to: user, fields: {stars: {type: int, default: 5}, note: string}}}
                """).json().at("/components/schemas");

        assertThat(schemas.at("/user_Fields/properties/karma/default").intValue())
                .isEqualTo(3);
        assertThat(schemas.at("/rated_AssocFields/required")).isEqualTo(Http.json("['stars']"));
        assertThat(schemas.at("/user_NewFields/properties/karma"))
                .isEqualTo(Http.json("{'type': 'integer', 'format': 'int64'}"));
    }

    @Test
    void aClientRefusesUnknownFieldsOnlyInItsRequests() {
        OpenApi document = of(ODD);
        JsonNode schemas = document.json().at("/components/schemas");
        JsonNode later = Http.json("{'later': 1}");

        assertThat(document.faultsOf(later, schemas.get("user_Fields"))).isEmpty();
        assertThat(List.of("user_NewFields", "user_ChangedFields", "user_Amounts"))
                .noneMatch(name -> document.faultsOf(later, schemas.get(name)).isEmpty());
    }

    @Test
    void aDeclaredListIsOnlyRead() {
        assertThat(of(ODD).operations().keySet().stream().filter(line -> line.contains("/Page")))
                .hasSize(4)
                .allMatch(line -> line.startsWith("GET "));
    }

    @Test
    void itGrowsLinearly() {
        int few = sizeWith(1);
        int more = sizeWith(11);

        assertThat(sizeWith(21) - more).isEqualTo(more - few);
    }

    /** Each of these has as many fields as the next, and a name of the same length. */
    private static int sizeWith(int types) {
        var objects = new StringBuilder("objects:\n");
        var associations = new StringBuilder("associations:\n");
        for (int i = 10; i < 10 + types; i++) {
            objects.append("  t%d: {fields: {name: {type: string, unique: true}}}\n".formatted(i));
            associations.append("  a%d: {from: any, to: any}\n  b%<d: {from: t10, to: t%<d}\n".formatted(i));
        }
        return of(objects.toString() + associations).json().toString().length();
    }

    private static void assertWellFormed(String file) {
        OpenApi document = of(file);
        JsonNode json = document.json();
        assertThat(Pattern.compile("#(/components/[^\"]*)")
                        .matcher(json.toString())
                        .results()
                        .map(ref -> ref.group(1))
                        .distinct())
                .as(file)
                .allMatch(pointer -> json.at(pointer).isObject());
        json.get("components")
                .forEach(section -> assertDistinct(section.propertyStream().map(Map.Entry::getKey), file));
        assertDistinct(
                document.operations().values().stream()
                        .map(operation -> operation.get("operationId").asText()),
                file);
        document.operations().forEach((line, operation) -> {
            assertThat(document.parameters(operation, "path"))
                    .as(line)
                    .isEqualTo(Pattern.compile("\\{(\\w+)}")
                            .matcher(line)
                            .results()
                            .map(name -> name.group(1))
                            .toList());
            assertThat(document.parameters(operation, "query")).as(line).doesNotHaveDuplicates();
        });
    }

    private static void assertDistinct(Stream<String> names, String file) {
        assertThat(names.map(name -> name.replace("_", "").toLowerCase(Locale.ROOT)))
                .as(file)
                .allMatch(name -> name.matches("[a-z0-9-]+"))
                .doesNotHaveDuplicates();
    }

    /** The validator also checks that Vert.x could serve the document, and does not know these media types. */
    private static JsonObject forVertx(OpenApi document) {
        return new JsonObject(document.json().toString().replaceAll("application/[a-z-]+\\+json", "application/json"));
    }

    private static OpenApi of(String file) {
        return new OpenApi(OpenApiGenerator.generate(SchemaFile.parse(file)));
    }
}
