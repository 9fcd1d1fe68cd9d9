package dev.tao.server.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tao.client.ChangeFeed;
import dev.tao.client.GraphChange;
import dev.tao.client.Op;
import dev.tao.client.Range;
import dev.tao.client.Tao;
import dev.tao.client.TaoObject;
import dev.tao.client.Totals;
import dev.tao.client.internal.admin.Admin;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaChange;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.TaoException;
import dev.tao.server.testing.Http;
import dev.tao.server.testing.TestCluster;
import dev.tao.sql.Store;
import dev.tao.sql.testing.Engine;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Reads while the rows are not yet what the schema says. Changes go straight to the catalog, so that no job settles them. */
class UnsettledSchemaTest {
    private static final String SCHEMA = """
            objects:
              %s
              post: {fields: {slug: {type: string%s}}}
              page:
            associations:
              pins: {from: post, to: any, fields: {size: int, rank: int}, sum: [%s]}
            """;
    private static final String OLD_TYPES = "draft:\n  note:";

    private TestCluster cluster;
    private Tao tao;
    private Http http;

    @BeforeEach
    void start() {
        cluster = TestCluster.start(Engine.SQLITE, SCHEMA.formatted(OLD_TYPES, ", unique: true", "size"), 1, 1 << 20);
        tao = cluster.tao();
        http = new Http(cluster.httpUrl());
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void objectsOfARemovedTypeNeitherShowNorHideOthers() {
        ChangeFeed feed = tao.changes(ChangeFeed.NOW);
        List<List<String>> typesById = List.of(
                List.of("draft"),
                List.of("draft", "post"),
                List.of("draft", "note", "page"),
                List.of("note", "post", "page"));
        for (int id = 0; id < typesById.size(); id++) {
            for (String type : typesById.get(id)) {
                tao.objPut(type, id, Fields.NONE);
            }
            tao.assocAdd(9, "pins", id, id, Fields.NONE);
        }
        http.get("/v1/objects/draft/0").expect(200);
        assertThat(http.get("/metrics").text()).contains("type=\"draft\"");

        change(SCHEMA.formatted("", ", unique: true", "size"), "draft", "note");
        await().until(() -> tao.schema().objectTypes().size() == 2);

        // The second round is of hits.
        for (int round = 0; round < 2; round++) {
            http.get("/v1/objects/0").expect(404);
            assertThat(http.get("/v1/objects/1").expect(200).get("type").textValue())
                    .isEqualTo("post");
            assertThat(http.get("/v1/objects/2").expect(200).get("type").textValue())
                    .isEqualTo("page");
            http.get("/v1/objects/3").expectProblem(409, "ambiguous_id", "both a post and a page");
        }
        assertThat(tao.expand(Op.assocRange(9, "pins", Range.ALL.high(2))))
                .map(edge -> edge.findObject().map(TaoObject::type).orElse("none"))
                .containsExactly("page", "post", "none");
        assertThat(feed)
                .toIterable()
                .filteredOn(GraphChange.ObjPut.class::isInstance)
                .map(change -> ((GraphChange.ObjPut) change).object().type())
                .containsExactlyInAnyOrder("post", "post", "page", "page");
        assertThat(http.get("/metrics").text()).doesNotContain("draft");
    }

    @Test
    void aSumWithoutItsRowsIsUnavailableAndAClientThatIsBehindCatchesUp() {
        tao.assocAdd(9, "pins", 1, Fields.of("size", 4, "rank", 5));
        tao.objPut("post", 1, Fields.of("slug", "a"));

        change(SCHEMA.formatted(OLD_TYPES, "", "size, rank"));

        TaoException gone = assertThrows(TaoException.class, () -> tao.objFind("post", "slug", "a"));
        assertThat(gone).hasMessageContaining("post has no unique field");
        assertThat(gone.code()).isEqualTo(ErrorCode.UNKNOWN_TYPE);
        assertThat(assertThrows(
                                TaoException.class,
                                () -> tao.call(Op.assocTotals(9, "pins").deadline(Duration.ofMillis(100))))
                        .code())
                .isEqualTo(ErrorCode.UNAVAILABLE);
        assertThat(http.get("/v1/assocs/9/pins/count?sums=false").expect(200)).isEqualTo(Http.json("{'count': 1}"));

        change(SCHEMA.formatted(OLD_TYPES, "", "size"));

        assertThat(tao.assocTotals(9, "pins")).isEqualTo(new Totals(1, Map.of("size", 4L)));
    }

    /** Only the follower surely knows of it afterwards, and not the client. */
    private void change(String file, String... toDelete) {
        try (Admin admin = Admin.connect(cluster.address());
                Store catalog =
                        cluster.databases().open(cluster.databases().urls().get(0))) {
            Schema stored = admin.schema();
            Schema next = SchemaChange.between(stored, SchemaFile.parse(file), Set.of(toDelete))
                    .result();
            for (int type = 1; type <= next.lastNumber(); type++) {
                next = next.filled(type).cleared(type);
            }
            assertThat(catalog.replaceSchema(stored.version(), next).join()).isTrue();
            assertThat(admin.schema().version()).isEqualTo(next.version());
        }
    }
}
