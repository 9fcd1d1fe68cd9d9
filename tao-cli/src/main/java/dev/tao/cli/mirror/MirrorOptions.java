package dev.tao.cli.mirror;

import dev.tao.cli.flags.ZoneConverter;
import dev.tao.schema.TaoException;
import dev.tao.sql.jdbc.DatabaseUrl;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;

/** The flags of the commands that run a mirror. */
public final class MirrorOptions {
    @Option(
            names = "--time-zone",
            paramLabel = "ZONE",
            converter = ZoneConverter.class,
            description = "The zone of the source's DATETIME and DATE columns, such as Europe/Berlin (default: UTC).")
    private @Nullable ZoneId zone;

    @Option(
            names = "--allow-replica",
            description = "Follow a replica, although its own lag is then not counted as staleness.")
    private boolean allowsReplica;

    @Option(
            names = "--copy-rate",
            paramLabel = "ROWS",
            description = "Copy tables at no more than this many rows a second (default: no limit).",
            showDefaultValue = Visibility.NEVER)
    private long rowsPerSecond;

    public MirrorSettings settings(DatabaseUrl source) {
        if (rowsPerSecond < 0) {
            throw TaoException.invalid("--copy-rate must not be negative");
        }
        return new MirrorSettings(source, zone, allowsReplica, rowsPerSecond);
    }
}
