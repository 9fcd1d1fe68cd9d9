package dev.tao.loadtest.compare.stores;

import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.loadtest.workload.Aggregator;
import java.sql.SQLException;
import java.util.List;

/**
 * An {@link Aggregator} as an application would keep it in MySQL alone. Stories are clustered in rank order with their counts of votes,
 * and every look-up of a front page is by a primary key.
 */
public final class AggregatorTables {
    /** The front page, from a table of votes and one of hidden stories. */
    public static final String SEPARATE_TABLES = """
            SELECT STRAIGHT_JOIN s.id, s.title, u.username, s.votes, v.user IS NOT NULL AS voted
            FROM stories s FORCE INDEX (PRIMARY)
            LEFT JOIN hidden h ON h.user = ? AND h.story = s.id
            JOIN users u ON u.id = s.author
            LEFT JOIN votes v ON v.user = ? AND v.story = s.id
            WHERE h.user IS NULL
            ORDER BY s.hotness DESC, s.id DESC LIMIT %d""".formatted(Aggregator.PAGE_STORIES);

    /** The front page, from one table that holds both, which saves a look-up for each story. */
    public static final String MERGED_TABLE = """
            SELECT STRAIGHT_JOIN s.id, s.title, u.username, s.votes, m.voted IS TRUE AS voted
            FROM stories s FORCE INDEX (PRIMARY)
            LEFT JOIN marks m ON m.user = ? AND m.story = s.id
            JOIN users u ON u.id = s.author
            WHERE m.hid IS NOT TRUE
            ORDER BY s.hotness DESC, s.id DESC LIMIT %d""".formatted(Aggregator.PAGE_STORIES);

    private AggregatorTables() {}

    /** Creates them in the server's first database. */
    public static void create(MysqlServer server, Aggregator site) throws SQLException {
        String options = " ENGINE=InnoDB CHARACTER SET utf8mb4";
        server.execute(
                "CREATE TABLE users (id INT PRIMARY KEY, username VARCHAR(50) NOT NULL)" + options,
                """
                CREATE TABLE stories (
                  hotness DOUBLE, id INT, author INT NOT NULL, votes INT NOT NULL, title VARCHAR(150) NOT NULL,
                  PRIMARY KEY (hotness DESC, id DESC), UNIQUE KEY (id)
                )""" + options,
                "CREATE TABLE votes (user INT, story INT, PRIMARY KEY (user, story))" + options,
                "CREATE TABLE hidden (user INT, story INT, PRIMARY KEY (user, story))" + options,
                "CREATE TABLE marks (user INT, story INT, voted BOOL NOT NULL, hid BOOL NOT NULL, PRIMARY KEY (user, story))"
                        + options);
        try (var users = new BulkInsert(server, "INSERT INTO users VALUES (?, ?)");
                var stories = new BulkInsert(server, "INSERT INTO stories VALUES (?, ?, ?, ?, ?)")) {
            for (Aggregator.User user : site.users()) {
                users.add(user.id(), user.username());
            }
            for (Aggregator.Story story : site.stories()) {
                stories.add(story.hotness(), story.id(), story.author().id(), story.votes(), story.title());
            }
        }
        insert(server, "votes", site.votes());
        insert(server, "hidden", site.hidings());
        server.execute(
                "INSERT INTO marks SELECT user, story, TRUE, FALSE FROM votes",
                "INSERT INTO marks SELECT user, story, FALSE, TRUE FROM hidden ON DUPLICATE KEY UPDATE hid = TRUE",
                "ANALYZE TABLE users, stories, votes, hidden, marks");
    }

    private static void insert(MysqlServer server, String table, List<Aggregator.Mark> marks) throws SQLException {
        try (var rows = new BulkInsert(server, "INSERT INTO " + table + " VALUES (?, ?)")) {
            for (Aggregator.Mark mark : marks) {
                rows.add(mark.user(), mark.story());
            }
        }
    }
}
