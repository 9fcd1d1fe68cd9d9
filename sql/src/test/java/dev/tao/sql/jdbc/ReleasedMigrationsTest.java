package dev.tao.sql.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.schema.bytes.Blob;
import java.io.IOException;
import java.io.InputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A store that has had a migration never runs it again, so a change to the tables needs a new one. */
class ReleasedMigrationsTest {
    @ParameterizedTest
    @CsvSource({
        "mysql/V1__tables.sql, 5211529604d3a13acf30373376bb81aea4c2b8bf4af90de005a34a24fef020a7",
        "sqlite/V1__tables.sql, dfd40d175049f855ca852d716bfa47b0b74ef5b8d87ae5d01c82f711aa109d6f"
    })
    void aReleasedMigrationIsNeverEdited(String file, String sha256) throws IOException {
        try (InputStream migration = Migrations.class.getResourceAsStream("/dev/tao/sql/migrations/" + file)) {
            assertThat(Blob.wrap(migration.readAllBytes()).sha256()).hasToString(sha256);
        }
    }
}
