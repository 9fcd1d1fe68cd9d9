package dev.tao.sql.jdbc;

import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.MalformedException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.SecureRandom;
import java.sql.SQLException;
import java.util.OptionalInt;

/** Brings one database up to the present format, under a lock that keeps every other {@code tao init} out. */
final class Migrations {
    /** The version of the last migration. */
    static final int FORMAT = 2;

    private static final int LOCK_WAIT_SECONDS = 60;
    private static final int LOCK_WAIT_TIMEOUT = 1205;

    private Migrations() {}

    /** Returns the format that this call migrated the tables from; none if they were current, or it created them. */
    static OptionalInt apply(SetupConnection database) {
        if (isCurrent(database)) {
            return OptionalInt.empty();
        }
        // Flyway's own lock does not cover SQLite, Galera, the creation of its history table or the rewriting of rows.
        OptionalInt from = database.url()
                .file()
                .map(file -> underFileLock(database, file))
                .orElseGet(() -> underRowLock(database));
        database.readIdentity();
        return from;
    }

    private static boolean isCurrent(SetupConnection database) {
        return database.readIdentity()
                .filter(identity -> identity.format() == FORMAT)
                .isPresent();
    }

    /**
     * Locks a row, since Percona XtraDB Cluster forbids named locks. The lock ends with its connection, so a killed run
     * leaves none. That connection touches no other table until Flyway is done, or Flyway could wait for it.
     */
    private static OptionalInt underRowLock(SetupConnection database) {
        try (SetupConnection holder = SetupConnection.connect(database.url(), false)) {
            lockRow(holder);
            return migrate(database, holder);
        }
    }

    private static void lockRow(SetupConnection holder) {
        SqlRunner sql = holder.sql();
        try {
            sql.execute("SET SESSION innodb_lock_wait_timeout = " + LOCK_WAIT_SECONDS);
            sql.execute("CREATE TABLE IF NOT EXISTS tao_init (id TINYINT NOT NULL PRIMARY KEY) ENGINE=InnoDB");
            // Committed first, because sessions that wait for an insert can deadlock if it is rolled back.
            sql.execute("INSERT INTO tao_init VALUES (1) ON DUPLICATE KEY UPDATE id = 1");
            sql.execute(sql.dialect.beginExplicitWrite());
            sql.number(new SqlStatement("SELECT id FROM tao_init WHERE id = 1 FOR UPDATE"));
        } catch (TaoException e) {
            SQLException cause = sql.failure();
            throw TaoException.unavailable(
                    cause == null || cause.getErrorCode() == LOCK_WAIT_TIMEOUT
                            ? "another tao init is still at work on " + holder + "; try again when it ends"
                            : "cannot create the tables in " + holder + " ("
                                    + holder.url().explain(cause) + "); fix that and run tao init again");
        }
    }

    /** Synchronized because a file lock only keeps other processes out. */
    private static synchronized OptionalInt underFileLock(SetupConnection database, Path file) {
        Path lockFile = SqliteFiles.lockOf(file);
        try {
            SqliteFiles.create(lockFile);
            try (var channel = FileChannel.open(lockFile, StandardOpenOption.WRITE)) {
                channel.lock();
                database.sql().execute("PRAGMA journal_mode = WAL");
                return migrate(database, database);
            }
        } catch (IOException e) {
            throw TaoException.invalid("cannot lock " + lockFile + "; choose a folder that you can write to");
        }
    }

    /**
     * Flyway changes the tables, with statements that are safe to repeat. Then one transaction rewrites the rows and sets the
     * format. It runs on the connection that holds the lock, so a run that has lost its lock changes no row.
     */
    private static OptionalInt migrate(SetupConnection database, SetupConnection lockHolder) {
        if (isCurrent(database)) {
            return OptionalInt.empty();
        }
        FlywayRun.migrate(database.url());
        SqlRunner sql = lockHolder.sql();
        sql.beginWrite();
        DatabaseIdentity old = DatabaseIdentity.read(sql, "")
                .orElseGet(() -> new DatabaseIdentity(0, new SecureRandom().nextLong(), 0, 0));
        if (old.format() == 1) {
            try {
                Format2Migration.rewrite(sql);
            } catch (MalformedException e) {
                throw TaoException.invalid(database + " has a row that is not in format 1 (" + e.getMessage()
                        + "), so no row was changed; restore it from a backup");
            }
        }
        new DatabaseIdentity(FORMAT, old.uid(), old.clusterId(), old.number()).write(sql);
        sql.commit();
        return old.format() == 0 ? OptionalInt.empty() : OptionalInt.of(old.format());
    }
}
