package dev.tao.cli.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.cli.draft.SchemaDraft;
import dev.tao.cli.source.SourceSession;
import dev.tao.schema.SchemaFile;
import dev.tao.sql.jdbc.DatabaseUrl;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A drafted schema mirrors its database with no edit. */
class DraftMirrorTest {
    private static final String[] TABLES = {
        "CREATE TABLE users (id INT PRIMARY KEY, name VARCHAR(20) COLLATE utf8mb4_general_ci UNIQUE)",
        "CREATE TABLE profiles (user_id INT PRIMARY KEY, FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE)",
        """
        CREATE TABLE posts (id INT PRIMARY KEY, user_id INT, editor_id INT, created_at DATETIME NOT NULL, is_deleted TINYINT(1),
          FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE, FOREIGN KEY (editor_id) REFERENCES users (id) ON DELETE SET NULL)""",
        """
        CREATE TABLE likes (user_id INT, post_id INT, created_unix BIGINT, time INT, PRIMARY KEY (user_id, post_id),
          FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE, FOREIGN KEY (post_id) REFERENCES posts (id) ON DELETE CASCADE)""",
        """
        CREATE TABLE samples (k INT PRIMARY KEY, id TINYINT(1), big BIGINT UNSIGNED, price DECIMAL(30,10), whole DECIMAL(18,0), padded DECIMAL(6,2) ZEROFILL,
          wide BIGINT ZEROFILL, bit1 BIT(1), bit63 BIT(63), bit64 BIT(64), span TIME(3), yr YEAR, day DATE, doc JSON, size ENUM('s', 'm'), tags SET('a', 'b'),
          raw VARBINARY(4), place POINT, ratio FLOAT)""",
        "SET sql_mode = ''",
        "INSERT INTO users VALUES (1, 'Straße'), (2, 'STRASSE')",
        "INSERT INTO profiles VALUES (1)",
        "INSERT INTO posts VALUES (1, 1, 2, '2024-01-01', 1), (2, 1, 2, '0000-00-00', 0), (3, 2, 1, '2024-01-01', 0)",
        "INSERT INTO likes VALUES (2, 1, 1700000000, 5), (1, 3, 0, 5), (2, 3, 1700000000, 5)",
        """
        INSERT INTO samples VALUES (1, 2, 18446744073709551615, 12345678901234567890.0123456789, 999999999999999999, 1.5, 7, 1, 9223372036854775807,
          18446744073709551615, '-838:59:58.500', 2155, '9999-12-31', '{"a": 1}', 'm', 'a,b', x'ff00', POINT(1, 2), 0.25)"""
    };

    @Test
    void losesNoValueAndFollowsEveryCascadeWithoutACopy() throws SQLException {
        String schema;
        try (var source = new SourceDatabase(TABLES);
                SourceSession session = open(source)) {
            schema = SchemaDraft.of(session);
            var model = new SourceModel(
                    SchemaFile.parse(schema), session, new MirrorSettings(session.url(), null, false, 0));
            assertThat(model.problems()).isEmpty();
            assertThat(model.mirrored()).hasSize(5);
            assertThat(new Cascades(model).copiedOnDelete()).isEmpty();
        }
        try (var rig = new MirrorRig(schema, TABLES)) {
            rig.startMirror();
            assertThat(rig.object("sample", 1))
                    .contains(
                            "id_value=2",
                            "big=18446744073709551615",
                            "price=12345678901234567890.0123456789",
                            "whole=999999999999999999",
                            "padded=1.5",
                            "bit1=true",
                            "bit63=9223372036854775807",
                            "span=-838:59:58.500",
                            "yr=2155",
                            "day=9999-12-31",
                            "size=m",
                            "tags=a,b",
                            "ratio=0.25");
            assertThat(rig.list(1, "user_posts")).containsExactly(2L);
            rig.assertVerified();

            rig.sql("DELETE FROM users WHERE id = 1");
            assertThat(rig.object("post", 1)).isEqualTo("none");
            assertThat(rig.list(2, "likes")).containsExactly(3L);
            rig.assertVerified();
        }
    }

    private static SourceSession open(SourceDatabase source) {
        return SourceSession.open(
                DatabaseUrl.parseAll(List.of(source.url()), null).get(0));
    }
}
