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
    /** Its parameter is the user. Votes and hidden stories share a table, which saves a look-up for each story. */
    static final String FRONT_PAGE = """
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
                "CREATE TABLE marks (user INT, story INT, voted BOOL NOT NULL DEFAULT 0, hid BOOL NOT NULL DEFAULT 0, PRIMARY KEY (user, story))"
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
        mark(server, "voted", site.votes());
        mark(server, "hid", site.hidings());
        server.execute("ANALYZE TABLE users, stories, marks");
    }

    private static void mark(MysqlServer server, String column, List<Aggregator.Mark> marks) throws SQLException {
        String sql = "INSERT INTO marks (user, story, %1$s) VALUES (?, ?, TRUE) ON DUPLICATE KEY UPDATE %1$s = TRUE"
                .formatted(column);
        try (var rows = new BulkInsert(server, sql)) {
            for (Aggregator.Mark mark : marks) {
                rows.add(mark.user(), mark.story());
            }
        }
    }
}
