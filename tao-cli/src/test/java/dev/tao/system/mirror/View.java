package dev.tao.system.mirror;

import static dev.tao.system.mirror.Forum.COMMENTS;
import static dev.tao.system.mirror.Forum.OTHERS;
import static dev.tao.system.mirror.Forum.STORIES;
import static dev.tao.system.mirror.Forum.USERS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Assoc;
import dev.tao.client.Op;
import dev.tao.client.Page;
import dev.tao.client.ReadOp;
import dev.tao.client.TaoObject;
import dev.tao.schema.Fields;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Something that tao serves by key, and the SQL query that says what it must hold. A query gives a key, a member, a time and the
 * fields as text. An object is the one member of its key, and so is the owner of a unique value.
 */
enum View {
    USER(Shape.OBJECT, USERS, "username, karma", objects("users", "username", "karma")),
    PROFILE(Shape.OBJECT, USERS, "bio", objects("profiles", "bio")),
    STORY(
            Shape.OBJECT,
            STORIES,
            "author, editor, score, hidden",
            objects("stories", "user_id", "editor_id", "score", "IF(hidden, 'true', 'false')")),
    COMMENT(Shape.OBJECT, COMMENTS, "story, parent, body", objects("comments", "story_id", "parent_id", "body")),
    BADGE(Shape.OBJECT, OTHERS, "owner, giver, grade", objects("badges", "user_id", "giver_id", "grade")),
    FILE(Shape.OBJECT, OTHERS, "folder, size", objects("files", "folder_id", "size")),
    TAG(Shape.OBJECT, OTHERS, "label, uses", objects("tags", "label", "uses")),
    SAMPLE(
            Shape.OBJECT,
            OTHERS,
            "i8, u16, i24, u64, choice, computed, kept",
            objects("samples", "i8", "u16", "i24", "u64", "choice", "computed", "kept")),
    USERNAME(Shape.UNIQUE, USERS, "", owners("users", "username")),
    LABEL(Shape.UNIQUE, OTHERS, "", owners("tags", "label")),
    FOLLOWS(Shape.ASSOCIATION, USERS, "note", follows("a", "b")),
    FOLLOWED_BY(Shape.ASSOCIATION, USERS, "note", follows("b", "a")),
    FRIENDS(Shape.ASSOCIATION, USERS, "", """
            SELECT k, m, ROUND(1000 * UNIX_TIMESTAMP(since)) t, '' f FROM friendships JOIN (
              SELECT k, m, MAX(id) id FROM (SELECT id, a k, b m FROM friendships UNION ALL SELECT id, b, a FROM friendships) both_ways
              GROUP BY k, m) newest USING (id)"""),
    VOTED(Shape.ASSOCIATION, USERS, "vote", "SELECT user_id k, comment_id m, 0 t, vote f FROM votes"),
    VOTED_BY(Shape.ASSOCIATION, COMMENTS, "vote", "SELECT comment_id k, user_id m, 0 t, vote f FROM votes"),
    PINNED(Shape.ASSOCIATION, USERS, "weight", "SELECT a k, b m, 0 t, weight f FROM pins"),
    PINNED_BY(Shape.ASSOCIATION, OTHERS, "weight", "SELECT b k, a m, 0 t, weight f FROM pins"),
    SUBMITTED(Shape.DECLARED_LIST, USERS, "", children("stories", "user_id", "0")),
    EDITED(Shape.DECLARED_LIST, USERS, "", children("stories", "editor_id", "0")),
    BEST(
            Shape.DECLARED_LIST,
            0,
            "",
            "SELECT 0 k, id m, score t, '' f FROM stories WHERE score IS NOT NULL AND NOT hidden"),
    COMMENTS_OF_STORY(Shape.DECLARED_LIST, STORIES, "", children("comments", "story_id", "0")),
    REPLIES(Shape.DECLARED_LIST, COMMENTS, "", children("comments", "parent_id", "0")),
    TOP(
            Shape.DECLARED_LIST,
            STORIES,
            "",
            children("comments", "story_id", "(SELECT COALESCE(SUM(vote), 0) FROM votes WHERE comment_id = id)"));

    enum Shape {
        OBJECT,
        UNIQUE,
        ASSOCIATION,
        DECLARED_LIST
    }

    record Entry(long time, String fields) {}

    final Shape shape;

    /** Keys are from 0 to this. */
    final int keyMax;

    final String query;
    private final String fieldNames;

    View(Shape shape, int keyMax, String fieldNames, String query) {
        this.shape = shape;
        this.keyMax = keyMax;
        this.fieldNames = fieldNames;
        this.query = query;
    }

    /** Returns the name of its type or list in the schema. */
    String type() {
        return this == COMMENTS_OF_STORY ? "comments" : name().toLowerCase(Locale.ROOT);
    }

    boolean hasSum() {
        return fieldNames.equals("vote");
    }

    ReadOp<Optional<TaoObject>> object(long key) {
        return switch (this) {
            case USERNAME -> Op.objFind("user", "username", "NAME" + key);
            case LABEL -> Op.objFind("tag", "label", "name" + key);
            default -> Op.objGet(type(), key);
        };
    }

    /** Returns a reply by its members, as the query would give them. */
    Map<Long, Entry> entriesOf(Optional<TaoObject> reply) {
        return reply.map(object -> Map.of(
                        0L, new Entry(0, shape == Shape.UNIQUE ? Long.toString(object.id()) : textOf(object.fields()))))
                .orElse(Map.of());
    }

    Map<Long, Entry> entriesOf(Page<Assoc> reply) {
        Map<Long, Entry> entries = new LinkedHashMap<>();
        reply.forEach(edge -> assertThat(entries.put(edge.id2(), new Entry(edge.time(), textOf(edge.fields()))))
                .as("a repeated member")
                .isNull());
        return entries;
    }

    private String textOf(Fields fields) {
        return Stream.of(fieldNames.split(", "))
                .filter(name -> !name.isEmpty())
                .map(name -> String.valueOf(fields.get(name)))
                .collect(Collectors.joining("|"));
    }

    private static String objects(String table, String... columns) {
        return Stream.of(columns)
                .map(column -> "IFNULL(" + column + ", 'null')")
                .collect(Collectors.joining(", ", "SELECT id k, 0 m, 0 t, CONCAT_WS('|', ", ") f FROM " + table));
    }

    private static String owners(String table, String column) {
        return "SELECT SUBSTRING(%2$s, 5) + 0 k, 0 m, 0 t, id f FROM %1$s WHERE %2$s IS NOT NULL"
                .formatted(table, column);
    }

    private static String follows(String from, String to) {
        return """
                SELECT %s k, %s m, ROUND(1000 * UNIX_TIMESTAMP(created_at)) t, note f FROM follows
                WHERE id IN (SELECT MAX(id) FROM follows WHERE deleted_at IS NULL AND b IS NOT NULL GROUP BY a, b)""".formatted(from, to);
    }

    private static String children(String table, String parent, String time) {
        return "SELECT %2$s k, id m, %3$s t, '' f FROM %1$s WHERE %2$s IS NOT NULL".formatted(table, parent, time);
    }
}
