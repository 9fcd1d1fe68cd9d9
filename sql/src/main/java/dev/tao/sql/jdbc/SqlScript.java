package dev.tao.sql.jdbc;

import dev.tao.schema.TaoException;
import java.util.concurrent.ThreadLocalRandom;

/** Updates that go to MySQL as one text, and so in one round trip. The server stops at the first that fails. */
final class SqlScript {
    /** Past this, writing the fields in hexadecimal costs more than the round trips that it saves. */
    private static final int FIELD_BYTES_MAX = 128 << 10;

    /** What both servers say of a number that does not fit 64 bits. */
    private static final int OUT_OF_RANGE = 1690;

    private final StringBuilder text = new StringBuilder(2048);

    static boolean suits(long fieldBytes) {
        return fieldBytes <= FIELD_BYTES_MAX;
    }

    void add(SqlStatement update) {
        update.appendWithLiterals(text.append(text.length() == 0 ? "" : ";"));
    }

    /** Adds an update that ends the script unless it finds this many rows. */
    void addUpdateOf(int rows, SqlStatement update) {
        add(update);
        // Only a stored program can raise an error on a condition, so this overflows instead.
        add(new SqlStatement("SET @tao_found = ~0 + (ROW_COUNT() <> ?)", rows));
    }

    void run(SqlRunner sql) {
        if (text.length() > 0) {
            sql.execute(text.toString());
        }
    }

    /** Returns false if an update did not find its rows. */
    boolean tryRun(SqlRunner sql) {
        return text.length() == 0 || sql.executeUnless(OUT_OF_RANGE, text.toString());
    }

    /**
     * Like {@link #tryRun}, with a commit at the end. An error does not say which statement it is from, so the session notes
     * that it has come as far as the commit.
     */
    boolean runAndCommit(SqlRunner sql) {
        long mark = ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
        add(new SqlStatement("SET @tao_commit = ?;COMMIT", mark));

        try {
            return tryRun(sql);
        } catch (TaoException failure) {
            throw stoppedBefore(mark, sql) ? failure : SqlRunner.inDoubt(failure);
        }
    }

    private static boolean stoppedBefore(long mark, SqlRunner sql) {
        try {
            return sql.number(new SqlStatement("SELECT @tao_commit <=> " + mark)) == 0;
        } catch (TaoException connectionLost) {
            return false;
        }
    }
}
