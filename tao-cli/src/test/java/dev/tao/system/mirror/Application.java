package dev.tao.system.mirror;

import static dev.tao.system.mirror.Forum.COMMENTS;
import static dev.tao.system.mirror.Forum.OTHERS;
import static dev.tao.system.mirror.Forum.STORIES;
import static dev.tao.system.mirror.Forum.USERS;

import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The SQL of each {@link Step}. It keeps no state but the tables', since a failover can take commits back. */
record Application(Session session, Random random) {
    /** Long enough for the mirror to act on what it has been sent. */
    private static final int IN_DOUBT_MS = 60;

    private static final int FOLLOWS = 40;
    private static final List<String> RESHAPED = List.of("users", "stories", "votes", "follows", "samples");

    void startThread() {
        int user = upTo(USERS);
        int story = upTo(STORIES);
        int comment = upTo(COMMENTS);
        int folder = upTo(OTHERS);
        run("BEGIN");
        run("INSERT IGNORE INTO users (id, karma) VALUES (%d, %d)", user, number());
        run("UPDATE IGNORE users SET username = 'name%d' WHERE id = %d AND username IS NULL", upTo(USERS), user);
        run("INSERT IGNORE INTO profiles (id, bio) VALUES (%d, 'bio %d')", user, number());
        run(
                "INSERT IGNORE INTO stories (id, user_id, editor_id, score, hidden) VALUES (%d, %d, %s, %d, FALSE)",
                story, user, any("users"), number());
        run("INSERT IGNORE INTO comments (id, story_id, body) VALUES (%d, %d, 'first %d')", comment, story, number());
        run(
                "INSERT IGNORE INTO comments (id, story_id, parent_id, body) VALUES (%d, %d, %d, 'reply')",
                upTo(COMMENTS), story, comment);
        run("INSERT IGNORE INTO votes (user_id, comment_id, vote) VALUES (%d, %d, 1)", upTo(USERS), comment);
        run(
                "INSERT IGNORE INTO badges (id, user_id, giver_id, grade) VALUES (%d, %d, %s, %d)",
                upTo(OTHERS), user, any("users"), number());
        run("INSERT IGNORE INTO folders (id, user_id) VALUES (%d, %d)", folder, user);
        run("INSERT IGNORE INTO files (id, folder_id, size) VALUES (%d, %d, %d)", upTo(OTHERS), folder, number());
        run("COMMIT");
    }

    void edit() {
        String story = any("stories");
        switch (random.nextInt(5)) {
            case 0 ->
                run("UPDATE stories SET user_id = %s, editor_id = %s WHERE id = %s", any("users"), any("users"), story);
            case 1 -> run("UPDATE stories SET hidden = NOT hidden WHERE id = %s", story);
            case 2 -> run("UPDATE comments SET story_id = %s WHERE id = %s", story, any("comments"));
            case 3 -> run("DELETE FROM votes WHERE user_id = %d", upTo(USERS));
            default ->
                run(
                        "UPDATE stories SET score = NULLIF(%d, 0) WHERE id %% 5 = %d",
                        random.nextInt(-3, 9), random.nextInt(5));
        }
    }

    void upsertVotes() {
        run(
                "INSERT INTO votes (user_id, comment_id, vote) VALUES (%d, %s, -1), (%d, %s, 2) ON DUPLICATE KEY UPDATE vote = %d",
                upTo(USERS), any("comments"), upTo(USERS), any("comments"), random.nextInt(-9, 10));
    }

    /** It deletes the old row, and InnoDB that one's votes and replies. */
    void replaceComment() {
        run(
                "REPLACE INTO comments (id, story_id, body) VALUES (%s, %s, 'new %d')",
                any("comments"), any("stories"), number());
    }

    void rollBackToSavepoint() {
        run("BEGIN");
        reward();
        run("SAVEPOINT s");
        run("DELETE FROM users WHERE id = %s", any("users"));
        run("ROLLBACK TO s");
        reward();
        run("RELEASE SAVEPOINT s");
        run("COMMIT");
    }

    void rollBack() {
        session.run("BEGIN", "DELETE FROM stories", "UPDATE users SET karma = -1", "ROLLBACK");
    }

    void useXa() {
        String xid = "'x" + upTo(2) + "'";
        run("XA START %s", xid);
        reward();
        run("DELETE FROM stories WHERE id = %d", upTo(2 * STORIES));
        run("XA END %s", xid);
        if (random.nextInt(4) == 0) {
            run("XA COMMIT %s ONE PHASE", xid);
            return;
        }
        run("XA PREPARE %s", xid);
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(random.nextInt(IN_DOUBT_MS)));
        run("XA %s %s", random.nextInt(4) == 0 ? "ROLLBACK" : "COMMIT", xid);
    }

    /** While it waits in vain for a semisynchronous replica, the server has sent the commit to the mirror, and no query sees it. */
    void commitLate() {
        String prefix = session.isMariaDb() ? "rpl_semi_sync_master" : "rpl_semi_sync_source";
        run("SET GLOBAL %s_timeout = %d", prefix, IN_DOUBT_MS);
        run("SET GLOBAL %s_wait_point = AFTER_SYNC", prefix);
        run("SET GLOBAL %s_enabled = ON", prefix);
        run("UPDATE profiles SET bio = 'late %d' WHERE id = %s", number(), any("profiles"));
        run("SET GLOBAL %s_enabled = OFF", prefix);
    }

    void swapUsernames() {
        int one = upTo(USERS);
        int other = upTo(USERS);
        String holder = "SELECT id FROM users WHERE username = 'name%d'";
        String first = pick(holder.formatted(one));
        String second = random.nextBoolean() ? pick(holder.formatted(other)) : any("users");
        run("BEGIN");
        run("UPDATE users SET username = NULL WHERE username IN ('name%d', 'name%d')", one, other);
        run("UPDATE users SET username = 'name%d' WHERE id = %s", other, first);
        run("UPDATE users SET username = 'Name%d' WHERE id = %s", one, second);
        run("COMMIT");
    }

    void follow() {
        run(
                "REPLACE INTO follows (id, a, b, created_at, note) VALUES (%d, %d, NULLIF(%d, 1), %s, 'note %d')",
                upTo(FOLLOWS), upTo(6), upTo(8), time(), number());
    }

    void followAgain() {
        run(
                "REPLACE INTO follows (id, a, b, created_at, note) VALUES (%d, %s, %s, 'again %d')",
                upTo(FOLLOWS), pick("SELECT CONCAT(a, ', ', b) FROM follows", "1, 2"), time(), number());
    }

    void unfollow() {
        run("UPDATE follows SET deleted_at = IF(deleted_at IS NULL, '2024-01-31', NULL) WHERE id = %s", any("follows"));
    }

    void befriend() {
        if (random.nextInt(4) == 0) {
            run("DELETE FROM friendships WHERE a = %d", upTo(5));
        } else {
            run(
                    "REPLACE INTO friendships (id, a, b, since) VALUES (%d, %d, %d, %s)",
                    upTo(FOLLOWS), upTo(5), upTo(5), time());
        }
    }

    /** The REPLACE can delete two rows: the one with the id, and the one with the label. */
    void tag() {
        int tag = upTo(OTHERS);
        run("BEGIN");
        run(
                "REPLACE INTO tags (id, other_id, label, uses) VALUES (%d, %d, 'name%d', %d)",
                tag, OTHERS + 1 - tag, upTo(OTHERS), number());
        run("REPLACE INTO pins (a, b, weight) VALUES (%d, %d, %d)", upTo(USERS), tag, number());
        run("COMMIT");
    }

    void writeSample() {
        SampleColumn column = oneOf(SampleColumn.WRITTEN);
        switch (random.nextInt(6)) {
            case 0 -> run("DELETE FROM samples WHERE id = %d", upTo(OTHERS));
            case 1, 2 ->
                run(
                        "UPDATE samples SET %s = %s WHERE id = %s",
                        column.name(), oneOf(column.literals()), any("samples"));
            default -> putSample(upTo(OTHERS), each -> random.nextInt(5) == 0 ? "NULL" : oneOf(each.literals()));
        }
    }

    /** Leaves every literal of every column in some row, and NULL in another. */
    void writeEveryLiteral() {
        int most = SampleColumn.WRITTEN.stream()
                .mapToInt(column -> column.literals().size())
                .max()
                .orElseThrow();
        run("BEGIN");
        IntStream.rangeClosed(0, most)
                .forEach(i -> putSample(
                        i + 1,
                        column ->
                                i < column.literals().size() ? column.literals().get(i) : "NULL"));
        run("COMMIT");
    }

    void deleteStory() {
        run("DELETE FROM stories WHERE id = %s", pick("SELECT story_id FROM comments JOIN votes ON comment_id = id"));
    }

    void deleteUser(String candidates) {
        run("DELETE FROM users WHERE id = %s", pick(candidates));
    }

    void deleteFolder() {
        run("DELETE FROM folders WHERE id = %s", pick("SELECT folder_id FROM files"));
    }

    /** By the time that the mirror reads the comment, nothing leads from the deleted story to its votes. */
    void deleteStoryAndKeepComment() {
        String comment = pick("SELECT comment_id FROM votes");
        run("BEGIN");
        run("DELETE FROM stories WHERE id = %s", pick("SELECT story_id FROM comments WHERE id = " + comment));
        run("INSERT INTO comments (id, story_id, body) VALUES (%s, %s, 'moved %d')", comment, any("stories"), number());
        run("COMMIT");
    }

    /** The mirror may read these rows while it is still following the cascade that freed their ids. */
    void reuseIds() {
        run("BEGIN");
        for (int i = 0; i < 4; i++) {
            run(
                    "INSERT IGNORE INTO stories (id, user_id, hidden) VALUES (%d, %s, FALSE)",
                    unused("stories", STORIES), any("users"));
            run(
                    "INSERT IGNORE INTO comments (id, story_id, body) VALUES (%d, %s, 'reused %d')",
                    unused("comments", COMMENTS), any("stories"), number());
        }
        run("COMMIT");
    }

    void renumberUser() {
        run("UPDATE users SET id = %d WHERE id = %s", unused("users", USERS), pick("SELECT user_id FROM stories"));
    }

    /** No list in tao leads from the deleted id to the stories. */
    void renumberAndDeleteUser() {
        int id = unused("users", USERS);
        run("BEGIN");
        run(
                "UPDATE users SET id = %d WHERE id = %s",
                id, pick("SELECT user_id FROM stories s JOIN comments ON story_id = s.id"));
        run("DELETE FROM users WHERE id = %d", id);
        run("COMMIT");
    }

    void renumberComment() {
        run(
                "UPDATE comments SET id = %d WHERE id = %s",
                unused("comments", COMMENTS),
                pick("SELECT id FROM comments c WHERE NOT EXISTS (SELECT 1 FROM comments WHERE parent_id = c.id)"));
    }

    void logMinimalImages() {
        session.run("SET binlog_row_image = MINIMAL", "BEGIN");
        run("UPDATE stories SET score = %d WHERE id = %s", number(), any("stories"));
        run("UPDATE IGNORE votes SET user_id = %d WHERE comment_id = %s", upTo(USERS), any("comments"));
        run("DELETE FROM comments WHERE id = %s", any("comments"));
        run("DELETE FROM follows WHERE id = %s", any("follows"));
        run("UPDATE friendships SET b = %d WHERE id = %s", upTo(5), any("friendships"));
        run("UPDATE samples SET i32 = %d WHERE id = %s", number(), any("samples"));
        session.run("COMMIT", "SET binlog_row_image = FULL");
    }

    void logStatements() {
        session.run("SET binlog_format = STATEMENT", "BEGIN");
        run("UPDATE users SET karma = karma + 1 WHERE id %% 2 = %d", random.nextInt(2));
        run("DELETE FROM stories WHERE id = %s", any("stories"));
        session.run("COMMIT", "SET binlog_format = ROW");
    }

    void truncate(String table) {
        run("TRUNCATE %s", table);
    }

    /** As the tools for online schema changes do. */
    void swapTable() {
        run("CREATE TABLE _tags_new LIKE tags");
        run("ALTER TABLE _tags_new MODIFY uses BIGINT %s", random.nextBoolean() ? "FIRST" : "AFTER id");
        run(
                "INSERT INTO _tags_new (id, other_id, label, uses) SELECT id, other_id, label, uses + 1 FROM tags WHERE id <> %s",
                any("tags"));
        session.run("RENAME TABLE tags TO _tags_old, _tags_new TO tags", "DROP TABLE _tags_old");
    }

    void addColumn() {
        String table = oneOf(RESHAPED);
        if (!withExtraColumn().contains(table)) {
            run("ALTER TABLE %s ADD COLUMN extra INT DEFAULT 3 %s", table, random.nextInt(4) == 0 ? "" : "FIRST");
            run("UPDATE stories SET score = %d WHERE id = %s", number(), any("stories"));
        }
    }

    void dropColumn() {
        List<String> tables = withExtraColumn();
        if (!tables.isEmpty()) {
            run("UPDATE stories SET score = %d WHERE id = %s", number(), any("stories"));
            run("ALTER TABLE %s DROP COLUMN extra", oneOf(tables));
        }
    }

    /** The statement before has the mirror read the catalog just as this one moves the key. */
    void replaceColumn() {
        run("ALTER TABLE files COMMENT '%d'", number());
        run(
                "ALTER TABLE badges DROP COLUMN grade, ADD COLUMN grade INT DEFAULT %d %s",
                number(), random.nextBoolean() ? "FIRST" : "");
    }

    /** Another column becomes the primary key, so every tag gets another id. */
    void redefineKey() {
        run(
                "ALTER TABLE tags DROP PRIMARY KEY, CHANGE id other_id INT NOT NULL, CHANGE other_id id INT NOT NULL, ADD PRIMARY KEY (id)");
    }

    private void reward() {
        run("UPDATE users SET karma = %d WHERE id = %s", number(), any("users"));
    }

    private void putSample(int id, Function<SampleColumn, String> literal) {
        run(
                "REPLACE INTO samples (id, %s) VALUES (%d, %s)",
                SampleColumn.namesOf(SampleColumn.WRITTEN),
                id,
                SampleColumn.WRITTEN.stream().map(literal).collect(Collectors.joining(", ")));
    }

    private List<String> withExtraColumn() {
        return column(
                "SELECT table_name FROM information_schema.columns WHERE table_schema = DATABASE() AND column_name = 'extra'");
    }

    private int unused(String table, int most) {
        List<String> used = column("SELECT id FROM " + table);
        List<Integer> free = IntStream.rangeClosed(1, most)
                .filter(id -> !used.contains(Integer.toString(id)))
                .boxed()
                .toList();
        return free.isEmpty() ? 1 : oneOf(free);
    }

    private String any(String table) {
        return pick("SELECT id FROM " + table);
    }

    private String pick(String query) {
        return pick(query, "NULL");
    }

    private String pick(String query, String otherwise) {
        List<String> values = column(query);
        return values.isEmpty() ? otherwise : oneOf(values);
    }

    private List<String> column(String query) {
        return session.rows(query).stream()
                .map(row -> row.get(0))
                .filter(value -> !value.equals("null"))
                .sorted()
                .toList();
    }

    private <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Times tie often, so that the order by id counts too. */
    private String time() {
        return "'2024-01-0%d 09:30:00.125'".formatted(upTo(4));
    }

    private int upTo(int most) {
        return 1 + random.nextInt(most);
    }

    /** Returns a value that a row is unlikely to have had before, so that an old row cannot pass for a new one. */
    private int number() {
        return random.nextInt(1_000_000);
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void run(String format, Object... arguments) {
        session.run(format.formatted(arguments));
    }
}
