package dev.tao.cli.draft;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.cli.mirror.SourceDatabase;
import dev.tao.schema.Field;
import dev.tao.schema.ObjectType;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.Type;
import dev.tao.system.testing.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SchemaDraftTest {
    private static final String READER = "reader@'127.0.0.1'";

    @Test
    void draftsAnApplication() throws SQLException {
        assertThat(draftOf(
                        """
            CREATE TABLE users (id BIGINT PRIMARY KEY, login VARCHAR(40) COLLATE utf8mb4_unicode_ci UNIQUE,
              email VARCHAR(90) COLLATE utf8mb4_general_ci UNIQUE, password_digest CHAR(60), is_admin TINYINT(1), level TINYINT(1))""",
                        """
            CREATE TABLE stories (id INT PRIMARY KEY, author_id BIGINT, created_at DATETIME NOT NULL, deleted_at DATETIME,
              FOREIGN KEY (author_id) REFERENCES users (id) ON DELETE CASCADE)""",
                        "CREATE TABLE comments (id INT PRIMARY KEY, user_id BIGINT, story_id INT, parent_id INT, body TEXT, created_at DATETIME)",
                        "CREATE TABLE tags (id INT PRIMARY KEY)",
                        "CREATE TABLE stories_tags (tag_id INT, story_id INT, KEY (story_id))",
                        "CREATE TABLE votes (id INT PRIMARY KEY, story_id INT NOT NULL, user_id BIGINT NOT NULL, score INT, created_at DATETIME, UNIQUE (story_id, user_id))",
                        "CREATE TABLE follows (user_id BIGINT, target_user_id BIGINT, deleted_at DATETIME, PRIMARY KEY (user_id, target_user_id))",
                        "CREATE TABLE countries (code CHAR(2) PRIMARY KEY)",
                        "CREATE TABLE sessions (id INT PRIMARY KEY, data TEXT)",
                        "CREATE TABLE schema_migrations (version INT PRIMARY KEY)",
                        "CREATE TABLE tao_shards (id INT PRIMARY KEY)",
                        "CREATE VIEW admins AS SELECT id FROM users"))
                .endsWith("""

            objects:
              comment:
                table: comments
                fields:
                  user: {type: id, ref: user, column: user_id}
                  story: {type: id, ref: story, column: story_id}
                  parent: {type: id, ref: comment, column: parent_id}
                  body: string
                  created_at: time
              story:
                table: stories
                fields:
                  author: {type: id, ref: user, column: author_id}
                  created_at: {type: time, default: 0}
                  deleted_at: time
              tag:
                table: tags
              user:
                table: users
                fields:
                  login: {type: string, unique: ignore_case}
                  email: {type: string, unique: true}  # ignore_case would equate some values that utf8mb4_general_ci tells apart
                  # password_digest: string  # looks like a secret
                  is_admin: bool
                  level: int

            associations:
              follows:
                from: user
                to: user
                inverse: followed_by
                table: {name: follows, id1: user_id, id2: target_user_id, unless: deleted_at}
              story_tags:
                # No unique index keeps a pair from repeating. Such rows make one edge, with the values of one of them.
                from: story
                to: tag
                inverse: tag_stories
                table: {name: stories_tags, id1: story_id, id2: tag_id}
              votes:
                from: user
                to: story
                inverse: voted_by
                table: {name: votes, id1: user_id, id2: story_id, time: created_at}
                fields:
                  score: int

            lists:
              user_comments: {of: comment, per: user}
              story_comments: {of: comment, per: story}
              child_comments: {of: comment, per: parent}
              stories: {of: story, per: author, by: created_at, unless: deleted_at}
              stories_with_deleted: {of: story, per: author}  # lets the mirror follow ON DELETE

            # Tables that are left out:
            #   admins: it is a view, and the binary log has only the changes to tables
            #   countries: its key (code) is not one integer; make that a unique index, and add an integer primary key
            #   schema_migrations: it records migrations
            #   sessions: it looks like a table of secrets; if it is not, declare a type for it
            #   tao_shards: it is one of tao's own
            """);
    }

    @Test
    void valuesThatAnIdOrABoolWouldLoseKeepAColumnAnInt() throws SQLException {
        assertThat(draftOf(
                        "CREATE TABLE users (id INT PRIMARY KEY)",
                        "INSERT INTO users VALUES (-1)",
                        """
            CREATE TABLE notes (id INT PRIMARY KEY, user_id INT, last_user_id INT, next_user_id INT DEFAULT -1, is_shown TINYINT(1), deleted TINYINT(1),
              owner_id INT, owner_type VARCHAR(9), external_user_id INT, KEY (user_id))""",
                        "INSERT INTO notes VALUES (1, -1, -1, 1, 2, 1, 1, 'Team', 1)"))
                .contains(
                        "# Its rows whose ids are not from 0",
                        " user_id: int  # no ref: it holds",
                        "last_user_id: int  # no ref",
                        "next_user_id: int  # no ref",
                        "is_shown: int\n",
                        "deleted: bool\n",
                        "owner_id: int  # no ref: its type depends on owner_type",
                        "external_user_id: int\n")
                .doesNotContain("lists:");
    }

    @Test
    void findsReferencesUnderOtherConventions() throws SQLException {
        assertThat(
                        draftOf(
                                "CREATE TABLE Users (uid INT PRIMARY KEY)",
                                "CREATE TABLE followers (id INT PRIMARY KEY, followed_id INT, follower_id INT, UNIQUE (followed_id, follower_id))",
                                "CREATE TABLE user_groups (id INT PRIMARY KEY)",
                                "CREATE TABLE members (user_id INT, user_group_id INT, PRIMARY KEY (user_id, user_group_id))",
                                "CREATE TABLE shop_orders (id INT PRIMARY KEY, uid INT, created_by INT, paid INT)",
                                "CREATE TABLE shop_payments (id INT PRIMARY KEY, orderId INT, id_user INT, owner_uid INT)",
                                "CREATE TABLE post (post_id INT PRIMARY KEY, post_user INT, post_users INT, post_deleted TINYINT, KEY (post_user), KEY (post_users))"))
                .contains(
                        "user: {type: id, ref: user, column: uid}",
                        "created_by: {type: id, ref: user}  # the ref is a guess",
                        "owner: {type: id, ref: user, column: owner_uid}",
                        "{name: members, id1: user_id, id2: user_group_id}",
                        "{name: followers, id1: follower_id, id2: followed_id}",
                        "paid: int\n",
                        "order: {type: id, ref: shop_order, column: orderId}",
                        "user: {type: id, ref: user, column: id_user}",
                        "user: {type: id, ref: user, column: post_user}",
                        "post_users: int\n",
                        "post_deleted: int  # no list has it as unless",
                        "posts: {of: post, per: user}");
    }

    @Test
    void aPairStaysAnObjectWhereEdgesWouldLoseSomething() throws SQLException {
        String pair = "id INT PRIMARY KEY, user_id INT NOT NULL, page_id INT NOT NULL";
        assertThat(draftOf(
                        "CREATE TABLE app_users (id INT PRIMARY KEY)",
                        "CREATE TABLE app_pages (id INT PRIMARY KEY)",
                        "CREATE TABLE app_visits (" + pair + ", created_at DATETIME, KEY (user_id))",
                        "CREATE TABLE app_reviews (" + pair + ", body TEXT, UNIQUE (user_id, page_id))",
                        "CREATE TABLE app_loans (" + pair + ", UNIQUE (user_id, page_id))",
                        "CREATE TABLE app_fines (id INT PRIMARY KEY, loan_id INT)",
                        "CREATE TABLE app_pins (" + pair
                                + ", by_id INT, UNIQUE (user_id, page_id), FOREIGN KEY (by_id) REFERENCES app_users (id) ON DELETE SET NULL)",
                        "CREATE TABLE app_roles (user_id INT, page_id INT, role CHAR(5), PRIMARY KEY (user_id, page_id, role))",
                        "CREATE TABLE app_marks (user_id INT, page_id INT)"))
                .contains(
                        "\n  visit:\n",
                        "\n  review:\n",
                        "\n  loan:\n",
                        "\n  pin:\n",
                        "app_roles: its key (user_id, page_id, role)",
                        "app_marks: it has no key; if it joins (user_id, page_id), add a unique index")
                .doesNotContain("associations:");
    }

    @Test
    void aJoinTableHidesNoRowUnsaid() throws SQLException {
        assertThat(
                        draftOf(
                                "CREATE TABLE commits (id INT PRIMARY KEY)",
                                "CREATE TABLE files (id INT PRIMARY KEY)",
                                "CREATE TABLE commit_files (commit_id INT, file_id INT, added INT, removed INT, KEY (commit_id))"))
                .contains("id2: file_id}", "added: int", "removed: int", "No unique index keeps a pair from repeating");
    }

    @Test
    void anyNameIsOnlyText() throws SQLException {
        String text = draftOf(
                "CREATE TABLE user (id INT PRIMARY KEY, posts INT, `limit` INT UNIQUE, `null` INT, `2nd name` INT, `名` INT, `字` INT, `a\nb: #\"\\\177` INT)",
                "CREATE TABLE users (id INT PRIMARY KEY)",
                "CREATE TABLE posts (id INT PRIMARY KEY, user_id INT, user TEXT)",
                "CREATE TABLE `any` (id INT PRIMARY KEY)",
                "CREATE TABLE loadtest_runs (id INT PRIMARY KEY)",
                "CREATE TABLE `it's {a}, ``b``?` (id INT PRIMARY KEY)",
                "CREATE TABLE `" + "9".repeat(63) + "a` (id INT PRIMARY KEY)",
                "CREATE TABLE `" + "9".repeat(63) + "b` (id INT PRIMARY KEY)",
                "CREATE TABLE `x\nobjects:\u2028y` (a INT)");
        Schema schema = SchemaFile.parse(text);
        assertThat(schema.objectTypes())
                .extracting(Type::name)
                .containsExactly(
                        "_" + "9".repeat(63),
                        "_" + "9".repeat(61) + "_2",
                        "any_row",
                        "it_s_a_b",
                        "_loadtest_run",
                        "post",
                        "user",
                        "users");
        assertThat(schema.tables().of(schema.objectType("it_s_a_b")).name()).isEqualTo("it's {a}, `b`?");
        ObjectType user = schema.objectType("user");
        assertThat(user.fields())
                .extracting(Field::name)
                .containsExactly("posts", "limit_value", "null", "_2nd_name", "unnamed", "unnamed_2", "a_b");
        assertThat(user.fields())
                .extracting(schema.tables().of(user)::columnOf)
                .containsExactly("posts", "limit", "null", "2nd name", "名", "字", "a\nb: #\"\\\177");
        assertThat(text)
                .contains(
                        "user_posts: {of: post, per: user_id}",
                        "#   \"x\\u000aobjects:\\u2028y\": it has no primary key");
    }

    @Test
    void aTableIsLeftOutIfTheAccountCannotReadItsParent() throws SQLException {
        try (var other = new SourceDatabase("CREATE TABLE teams (id INT PRIMARY KEY)")) {
            other.execute("REVOKE SELECT ON " + other.name() + ".* FROM " + READER);
            assertThat(draftOf(
                            "CREATE TABLE tags (id INT PRIMARY KEY)",
                            "CREATE TABLE users (id INT PRIMARY KEY, team_id INT, FOREIGN KEY (team_id) REFERENCES "
                                    + other.name() + ".teams (id) ON DELETE CASCADE)"))
                    .contains("#   users: changes cascade to it from teams in " + other.name());
        }
    }

    @Test
    void aTableIsLeftOutIfTheAccountCannotReadAllOfIt() throws SQLException {
        try (var source = new SourceDatabase(
                "CREATE TABLE tags (id INT PRIMARY KEY)",
                "CREATE TABLE logs (id INT PRIMARY KEY)",
                "CREATE TABLE users (id INT PRIMARY KEY, name TEXT)")) {
            source.execute(
                    "REVOKE SELECT ON " + source.name() + ".* FROM " + READER,
                    "GRANT SELECT ON tags TO " + READER,
                    "GRANT INSERT ON logs TO " + READER,
                    "GRANT SELECT (id) ON users TO " + READER);
            assertThat(Cli.run("schema", "draft", "--jdbc", source.url()).out())
                    .contains(
                            "table: tags",
                            "logs: the account may not read all of it",
                            "users: the account may not read all of it");
        }
    }

    @Test
    void nothingToMapIsAnError(@TempDir Path folder) throws SQLException, IOException {
        try (var source = new SourceDatabase()) {
            assertRefused(source.url(), "has no table that the account may read");
            source.execute("CREATE TABLE events (name TEXT)");
            assertRefused(source.url(), "can be mirrored:\n- events: it has no primary key");
        }
        assertRefused("jdbc:sqlite:" + Files.createFile(folder.resolve("app.db")), "is a SQLite file");
    }

    private static void assertRefused(String url, String cause) {
        Cli run = Cli.run("schema", "draft", "--jdbc", url);
        assertThat(run.exit()).isOne();
        assertThat(run.out()).isEmpty();
        assertThat(run.err()).contains(cause);
    }

    private static String draftOf(String... statements) throws SQLException {
        try (var source = new SourceDatabase(statements)) {
            Cli run = Cli.run("schema", "draft", "--jdbc", source.url());
            assertThat(run.exit()).as(run.err()).isZero();
            SchemaFile.parse(run.out());
            return run.out();
        }
    }
}
