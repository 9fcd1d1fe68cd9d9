package dev.tao.sql.jdbc;

import dev.tao.schema.TaoException;
import java.util.Locale;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;

/** Runs the SQL migrations. No other class names Flyway, so a node that has nothing to migrate never loads it. */
final class FlywayRun {
    private FlywayRun() {}

    static void migrate(DatabaseUrl url) {
        try {
            Flyway flyway = Flyway.configure(FlywayRun.class.getClassLoader())
                    // No loggers, since Flyway would log the URL.
                    .loggers()
                    .dataSource(new ConnectionFactory(url, ConnectionPurpose.SETUP))
                    .locations("classpath:dev/tao/sql/migrations/"
                            + url.dialect().name().toLowerCase(Locale.ROOT))
                    .failOnMissingLocations(true)
                    .table("tao_migrations")
                    // The database may already hold its owner's tables.
                    .baselineOnMigrate(true)
                    .baselineVersion("0")
                    .load();
            // A migration that failed half-way is safe to run again, but Flyway must first forget the failure.
            flyway.repair();
            flyway.migrate();
        } catch (FlywayException e) {
            throw TaoException.unavailable("cannot create the tables in " + url + " (" + url.explain(e)
                    + "); fix that and run tao init again");
        }
    }
}
