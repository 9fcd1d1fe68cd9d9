package dev.tao.system.mirror;

import java.util.List;

/** An application's tables, and the schema that mirrors them. Ids are few, so that they are used again soon after a delete. */
final class Forum {
    static final int USERS = 16;
    static final int STORIES = 24;
    static final int COMMENTS = 40;

    /** The greatest id in each other table. */
    static final int OTHERS = 12;

    /** Lists lead to the children of users and stories, but not to badges, and folders are not mirrored. */
    static final String SCHEMA = """
            objects:
              user: {table: users, fields: {username: {type: string, unique: ignore_case}, karma: int}}
              profile: {table: profiles, fields: {bio: string}}
              story:
                table: stories
                fields:
                  author: {type: id, ref: user, column: user_id}
                  editor: {type: id, ref: user, column: editor_id}
                  score: int
                  hidden: bool
              comment:
                table: comments
                fields:
                  story: {type: id, ref: story, column: story_id}
                  parent: {type: id, ref: comment, column: parent_id}
                  body: string
              badge: {table: badges, fields: {owner: {type: id, column: user_id}, giver: {type: id, column: giver_id}, grade: int}}
              file: {table: files, fields: {folder: {type: id, column: folder_id}, size: int}}
              tag: {table: tags, fields: {label: {type: string, unique: true}, uses: int}}
              sample: {table: samples, fields: %1$s}
              imported_sample: {fields: %1$s}
            associations:
              follows:
                from: user
                to: user
                inverse: followed_by
                fields: {note: string}
                table: {name: follows, id1: a, id2: b, time: created_at, unless: deleted_at}
              friends: {from: user, to: user, inverse: friends, table: {name: friendships, id1: a, id2: b, time: since}}
              voted:
                from: user
                to: comment
                inverse: voted_by
                fields: {vote: int}
                sum: [vote]
                table: {name: votes, id1: user_id, id2: comment_id}
              pinned: {from: user, to: tag, inverse: pinned_by, fields: {weight: int}, table: {name: pins, id1: a, id2: b}}
            lists:
              submitted: {of: story, per: author}
              edited: {of: story, per: editor}
              best: {of: story, by: score, unless: hidden}
              comments: {of: comment, per: story}
              replies: {of: comment, per: parent}
              top: {of: comment, per: story, by: voted_by.vote}
            """.formatted(SampleColumn.fields());

    static final List<String> TABLES = List.of(
            "CREATE TABLE users (username VARCHAR(20) UNIQUE, karma INT, id INT UNSIGNED PRIMARY KEY)",
            """
            CREATE TABLE profiles (id INT UNSIGNED PRIMARY KEY, bio TEXT,
              FOREIGN KEY (id) REFERENCES users (id) ON DELETE CASCADE ON UPDATE CASCADE)""",
            """
            CREATE TABLE stories (id BIGINT PRIMARY KEY, user_id INT UNSIGNED, editor_id INT UNSIGNED, score INT, hidden BOOL,
              FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE ON UPDATE CASCADE,
              FOREIGN KEY (editor_id) REFERENCES users (id) ON DELETE SET NULL ON UPDATE SET NULL)""",
            """
            CREATE TABLE comments (id MEDIUMINT PRIMARY KEY, story_id BIGINT, parent_id MEDIUMINT, body TEXT,
              FOREIGN KEY (story_id) REFERENCES stories (id) ON DELETE CASCADE ON UPDATE CASCADE,
              FOREIGN KEY (parent_id) REFERENCES comments (id) ON DELETE CASCADE)""",
            """
            CREATE TABLE votes (user_id INT UNSIGNED, comment_id MEDIUMINT, vote TINYINT NOT NULL, PRIMARY KEY (user_id, comment_id),
              FOREIGN KEY (comment_id) REFERENCES comments (id) ON DELETE CASCADE ON UPDATE CASCADE)""",
            """
            CREATE TABLE badges (id SMALLINT PRIMARY KEY, user_id INT UNSIGNED, giver_id INT UNSIGNED, grade INT,
              FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE ON UPDATE CASCADE,
              FOREIGN KEY (giver_id) REFERENCES users (id) ON DELETE SET NULL ON UPDATE CASCADE)""",
            """
            CREATE TABLE folders (id INT PRIMARY KEY, user_id INT UNSIGNED,
              FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE ON UPDATE CASCADE)""",
            """
            CREATE TABLE files (id INT PRIMARY KEY, folder_id INT, size INT,
              FOREIGN KEY (folder_id) REFERENCES folders (id) ON DELETE CASCADE)""",
            "CREATE TABLE tags (id INT PRIMARY KEY, other_id INT NOT NULL, label VARCHAR(20) UNIQUE, uses INT)",
            "CREATE TABLE follows (id INT PRIMARY KEY, a INT, b INT, created_at DATETIME(3), deleted_at DATETIME, note TEXT, KEY (a))",
            "CREATE TABLE friendships (id INT PRIMARY KEY, a INT, b INT, since DATETIME(3), KEY (a), KEY (b))",
            "CREATE TABLE pins (a INT, b INT, weight INT, PRIMARY KEY (a, b))",
            SampleColumn.table());

    private Forum() {}
}
