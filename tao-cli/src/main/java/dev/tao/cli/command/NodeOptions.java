package dev.tao.cli.command;

import dev.tao.node.placement.Databases;
import dev.tao.node.timing.Timings;
import dev.tao.schema.TaoException;
import dev.tao.server.ServerSettings;
import dev.tao.server.access.AccessSettings;
import dev.tao.sql.Node;
import dev.tao.sql.jdbc.JdbcDatabases;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The flags of every command that runs a node. */
final class NodeOptions {
    static final String DEFAULT_TIER = "default";

    /** Hits take most of a node's processors, and more loops make smaller batches. */
    private static final int PROCESSORS_PER_LOOP = 4;

    private static final int LOOPS_MAX = 16;

    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init")
    private CommandSpec command;

    @Option(
            names = "--port",
            paramLabel = "PORT",
            description = "The binary port; 0 picks a free one (default: ${DEFAULT-VALUE}).")
    private int port = 7071;

    @Option(
            names = "--http-port",
            paramLabel = "PORT",
            description = "The HTTP port; 0 picks a free one (default: ${DEFAULT-VALUE}).")
    private int httpPort = 7070;

    @Mixin
    @SuppressWarnings("NullAway.Init")
    private AccessOptions access;

    @Option(
            names = "--cache-size",
            paramLabel = "SIZE",
            defaultValue = "512m",
            converter = ByteSize.class,
            description = "The heap that the cache may take (default: ${DEFAULT-VALUE}).")
    private long cacheBytes;

    @Option(
            names = "--max-staleness",
            paramLabel = "TIME",
            defaultValue = "5m",
            converter = Milliseconds.class,
            description = "Refuse reads that may be staler than this, or \"unlimited\" (default: ${DEFAULT-VALUE}).")
    private long staleMsMax;

    @Option(
            names = "--loops",
            paramLabel = "N",
            description = "The event loops that share its misses and writes (default: one for every 4 processors).")
    private int loops =
            Math.min(LOOPS_MAX, Math.max(1, Runtime.getRuntime().availableProcessors() / PROCESSORS_PER_LOOP));

    @Option(
            names = "--region",
            paramLabel = "NAME",
            description = "The region that it is in. Clients keep to their own.")
    private String region = "";

    @Option(
            names = "--replica",
            paramLabel = "URL",
            split = MysqlOption.BETWEEN_URLS,
            hideParamSyntax = true,
            description = "This region's replica of a database; once for each, unless this is the primary region.")
    private List<String> replicas = new ArrayList<>();

    @Option(
            names = "--log-format",
            paramLabel = "FORMAT",
            description = "text, or json for one object on each line (default: ${DEFAULT-VALUE}).")
    private String logFormat = "text";

    boolean hasReplicas() {
        return !replicas.isEmpty();
    }

    Databases open(MysqlOption mysql) {
        return Databases.of(JdbcDatabases.open(mysql.urls(), replicas, mysql.caFile()));
    }

    String checkName(String flag, String name) {
        if (!name.matches("[\\w.-]{1,64}")) {
            throw usageError(flag + " takes up to 64 letters, digits and . _ -, not " + TaoException.quote(name));
        }
        return name;
    }

    ServerSettings settings(Set<Node.Role> roles, String tier, boolean standsIn) {
        long heap = Runtime.getRuntime().maxMemory();
        if (cacheBytes > heap / 3 * 2) {
            throw usageError(
                    "--cache-size is %s, more than two thirds of the JVM's heap of %s; lower it, or raise the heap with TAO_JAVA_OPTS=-Xmx<size>"
                            .formatted(ByteSize.format(cacheBytes), ByteSize.format(heap)));
        }
        if (loops < 1 || loops > LOOPS_MAX) {
            throw usageError("--loops must be from 1 to " + LOOPS_MAX + ", not " + loops);
        }
        if (port != 0 && port == httpPort) {
            throw usageError("--port and --http-port are both " + port + "; give each its own");
        }
        if (region.isEmpty() && hasReplicas()) {
            throw usageError("--replica needs --region, the name of the region that has those replicas");
        }
        if (logFormat.equals("json")) {
            Logging.useJson();
        } else if (!logFormat.equals("text")) {
            throw usageError("--log-format takes text or json, not " + TaoException.quote(logFormat));
        }
        try {
            AccessSettings accessSettings = access.settings();
            return new ServerSettings(
                    roles,
                    access.host(),
                    checkPort("--port", port),
                    checkPort("--http-port", httpPort),
                    access.advertised(),
                    tier,
                    region.isEmpty() ? region : checkName("--region", region),
                    cacheBytes,
                    staleMsMax,
                    loops,
                    standsIn,
                    accessSettings,
                    Timings.DEFAULT);
        } catch (TaoException e) {
            throw usageError(e.getMessage());
        }
    }

    private int checkPort(String flag, int value) {
        if (value < 0 || value > 0xffff) {
            throw usageError(flag + " must be from 0 to 65535, not " + value);
        }
        return value;
    }

    private ParameterException usageError(String message) {
        return new ParameterException(command.commandLine(), message);
    }
}
