package dev.tao.cli.mirror;

import dev.tao.sql.jdbc.DatabaseUrl;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * What a mirror reads, and how.
 *
 * @param zone that of the columns whose times name none; null to take UTC, if that is the server's own
 * @param rowsPerSecond the most that a copy reads, or 0 for no limit
 */
public record MirrorSettings(DatabaseUrl source, @Nullable ZoneId zone, boolean allowsReplica, long rowsPerSecond) {
    ZoneId zoneOrUtc() {
        return zone == null ? ZoneOffset.UTC : zone.normalized();
    }
}
