package dev.tao.cli.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tao.schema.Fields;
import dev.tao.schema.testing.Heavy;
import dev.tao.server.testing.Http;
import dev.tao.system.testing.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows docs/migrating.md, with the page's own tables, schema and reads. */
@Heavy
class MirrorGuideTest {
    private static final String[] ROWS = {
        "INSERT INTO users VALUES (7, 'Ada', 'secret'), (8, 'Bo', 'secret')",
        "INSERT INTO stories VALUES (41, 7, 'Old', '2024-01-01', 0), (42, 7, 'New', '2024-01-02', 0), (43, 8, 'Gone', '2024-01-03', 1)",
        "INSERT INTO comments VALUES (1, 42, 'Later', '2024-01-05'), (2, 42, 'Sooner', '2024-01-04')",
        "INSERT INTO votes VALUES (8, 42, 1, '2024-01-06'), (7, 41, -1, '2024-01-06')"
    };

    @Test
    void anApplicationIsMirroredReadAndCutOver(@TempDir Path folder) throws IOException, SQLException {
        String guide = Files.readString(Path.of(System.getProperty("tao.checkout"), "docs", "migrating.md"));
        String schema = all(guide, "(?s)```yaml\n(.*?)```").get(0);
        try (var rig = new MirrorRig(
                schema, all(guide, "(?s)```sql\n(.*?)```").get(0).strip().split(";"))) {
            rig.sql(ROWS);
            String draft = rig.run("schema", "draft").out();
            assertThat(draft).contains("# password_digest:", "#   settings:");
            assertThat(withoutCommentedLines(draft)).isEqualTo(withoutCommentedLines(schema));

            rig.startMirror();
            assertThat(rig.object("user", 7)).isEqualTo("{username=Ada}");
            rig.sql("INSERT INTO votes VALUES (7, 42, 1, '2024-01-07')");
            assertThat(rig.list(7, "votes")).containsExactly(42L, 41L);
            rig.assertVerified();

            var http = new Http(rig.cluster.httpUrl());
            List<JsonNode> replies = all(guide, "`GET (\\S+)`").stream()
                    .map(path -> http.get(path + (path.contains("?") ? "&" : "?") + "consistency=latest")
                            .expect(200))
                    .toList();
            assertThat(replies).hasSize(6);
            assertThat(replies.get(0).at("/fields/title").asText()).isEqualTo("New");
            assertThat(replies.get(1).findValuesAsText("id")).containsExactly("7");
            assertThat(replies.get(2).findValuesAsText("id2")).containsExactly("1", "2");
            assertThat(replies.get(3)).isEqualTo(Http.json("{'count': 2, 'sums': {'vote': 2}}"));
            assertThat(replies.get(4).at("/fields/vote").asInt()).isEqualTo(1);
            assertThat(replies.get(5).findValuesAsText("id2")).containsExactly("42", "41");

            rig.sql("DELETE FROM votes WHERE user_id = 8");
            Cli cutOver = rig.apply(folder, schema.replaceAll("(?m)^ +table: .*\n", ""));
            assertThat(cutOver.exit()).as(cutOver.err()).isZero();
            rig.stopMirrors();
            rig.cluster.tao().assocAdd(8, "votes", 41, 1, Fields.of("vote", 5));
            assertThat(rig.list(42, "voted_by")).containsExactly(7L);
            assertThat(rig.list(0, "top")).containsExactly(41L, 42L);
        }
    }

    private static List<String> withoutCommentedLines(String yaml) {
        return yaml.lines()
                .filter(line -> !line.isBlank() && !line.contains("#"))
                .toList();
    }

    private static List<String> all(String text, String regex) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(found -> found.group(1))
                .toList();
    }
}
