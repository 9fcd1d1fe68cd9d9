package dev.tao.examples.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.schema.SchemaFile;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.testing.Heavy;
import dev.tao.server.graphql.GraphQlRequest;
import dev.tao.server.graphql.PlanCache;
import dev.tao.server.graphql.QueryResult;
import dev.tao.server.testing.BareQueryContext;
import dev.tao.server.testing.CollidingSchemas;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds tao's GraphQL schemas against the reference implementation. It is here because examples/node has that package. */
@Heavy
class IntrospectionTest {
    private static final String SCRIPT = "test/introspection.js";
    private static final int SEEDS = 48;
    private static final List<String> BY_HAND =
            List.of("associations: {knows: {from: any, to: any}}", "objects: {_: {}}", """
            objects:
              user: {fields: {id: string, id_: int, follows: bool, boss: {type: id, ref: user}, boss_id: float, __x: {type: bytes, unique: true}}}
              Query: {}
              __Type: {}
              userEdge: {}
            associations:
              follows: {from: user, to: user, fields: {__n: int, node: int}, sum: [__n, node]}
              user: {from: Query, to: any, fields: {time: time}}
            lists:
              boss_id: {of: user, per: boss}
              all_user: {of: user}
            """);

    @TempDir
    private Path scratch;

    @Test
    void theReferencePackageAcceptsEverySchemaAndRefusesABrokenOne() throws Exception {
        var request = new GraphQlRequest(NodeExample.run(scratch, "node", SCRIPT), null, Map.of());
        List<String> schemas = new ArrayList<>(BY_HAND);
        LongStream.range(0, SEEDS).mapToObj(CollidingSchemas::file).forEach(schemas::add);
        List<String> line = new ArrayList<>(List.of("node", SCRIPT));
        for (String schema : schemas) {
            line.add(save(introspect(request, schema)));
        }
        line.add(save(introspect(request, BY_HAND.get(0)).replace("knowsEdge", "__knowsEdge")));

        List<String> verdicts =
                NodeExample.run(scratch, line.toArray(String[]::new)).lines().toList();

        assertThat(verdicts).hasSize(schemas.size() + 1);
        for (int i = 0; i < schemas.size(); i++) {
            assertThat(verdicts.get(i)).as(schemas.get(i)).endsWith(": valid");
        }
        assertThat(verdicts.get(schemas.size())).contains("must not begin with \"__\"");
    }

    private String save(String reply) throws IOException {
        return Files.writeString(Files.createTempFile(scratch, "reply", ".json"), reply)
                .toString();
    }

    private static String introspect(GraphQlRequest request, String schema) throws IOException {
        QueryResult result = new PlanCache()
                .planOf(request, SchemaFile.parse(schema))
                .join()
                .run(request, new BareQueryContext())
                .join();
        var body = new ByteWriter();
        result.toJson().forEach(body::raw);
        return new String(body.toArray(), UTF_8);
    }
}
