package dev.tao.loadtest.servers;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** MariaDB or MySQL with one empty database. Tao and plain MySQL each get their own, with the same settings. */
public final class MysqlServer implements AutoCloseable {
    /** Every commit is flushed, and the data fits in memory. */
    public static final List<String> SETTINGS = List.of(
            "--innodb-flush-log-at-trx-commit=1",
            "--innodb-buffer-pool-size=2G",
            "--innodb-log-file-size=1G",
            "--skip-log-bin",
            "--performance-schema=OFF",
            "--max-connections=1000",
            "--skip-name-resolve");

    /** The database that it starts with. */
    public static final String DATABASE = "graph";

    /** What the server prints when it has started. */
    public static final String READY = "ready for connections";

    private final ProcessEnvironment environment;
    private final String name;
    private final Path data;
    private final Program program;
    private final List<String> arguments;
    private final int port;
    private final String password;
    private ChildProcess process;

    private MysqlServer(
            ProcessEnvironment environment,
            String name,
            Path data,
            Program program,
            List<String> arguments,
            int port,
            String password)
            throws IOException {
        this.environment = environment;
        this.name = name;
        this.data = data;
        this.program = program;
        this.arguments = arguments;
        this.port = port;
        this.password = password;
        this.process = environment.start(name, program.command(arguments));
    }

    public static MysqlServer start(ProcessEnvironment environment) throws IOException, InterruptedException {
        return start(environment, "mysql", SETTINGS);
    }

    public static MysqlServer start(ProcessEnvironment environment, String name, List<String> settings)
            throws IOException, InterruptedException {
        return start(environment, name, settings, Map.of());
    }

    public static MysqlServer start(
            ProcessEnvironment environment, String name, List<String> settings, Map<String, String> variables)
            throws IOException, InterruptedException {
        Program program = findProgram(environment);
        environment.versions().put("mysql", program.version());
        Path folder = Files.createTempDirectory(environment.folder(), "mysql");
        // Homebrew's is a link into the folder that holds the rest of the installation.
        Path base = requireNonNull(
                requireNonNull(program.file().toRealPath().getParent()).getParent());
        List<String> common = new ArrayList<>(List.of(
                "--no-defaults", "--basedir=" + base, "--datadir=" + folder.resolve("data"), "--tmpdir=" + folder));
        if (ProcessEnvironment.isRoot()) {
            common.add("--user=root");
        }
        ProcessBuilder installer = isMariaDb(program)
                ? new Program(base.resolve("bin/mariadb-install-db"), program.environment())
                        .command(join(common, List.of("--skip-test-db", "--skip-name-resolve")))
                : program.command(join(common, List.of("--initialize-insecure")));
        environment.start(name + "-install", installer).awaitSuccess();

        // Replication takes no more than 32 characters.
        String password = UUID.randomUUID().toString().replace("-", "");
        Path setup = Files.writeString(folder.resolve("setup.sql"), """
                SET sql_log_bin = 0;
                CREATE DATABASE IF NOT EXISTS %s;
                CREATE USER IF NOT EXISTS loadtest@'127.0.0.1' IDENTIFIED BY '%s';
                GRANT ALL ON *.* TO loadtest@'127.0.0.1' WITH GRANT OPTION;
                """.formatted(DATABASE, password));
        int port = environment.freePort();
        List<String> own = List.of(
                "--bind-address=" + ProcessEnvironment.HOST,
                "--port=" + port,
                "--socket=" + folder.resolve("socket"),
                "--pid-file=" + folder.resolve("pid"),
                "--init-file=" + setup,
                "--secure-file-priv=" + Files.createDirectory(folder.resolve("files")),
                "--loose-mysqlx=OFF");
        var server = new MysqlServer(
                environment,
                name,
                folder.resolve("data"),
                program.with(variables),
                join(join(common, settings), own),
                port,
                password);
        server.process.awaitOutput(READY);
        return server;
    }

    /** Whether the servers that it starts here are MariaDB. */
    public static boolean isMariaDb(ProcessEnvironment environment) throws IOException {
        return isMariaDb(findProgram(environment));
    }

    private static boolean isMariaDb(Program program) {
        return program.file().endsWith("mariadbd");
    }

    private static Program findProgram(ProcessEnvironment environment) throws IOException {
        return Program.find(environment, "mariadb", "mariadbd", "mysqld");
    }

    /** Starts a server that has ended on its old data and port, and does not wait for it. */
    public ChildProcess startAgain() throws IOException {
        process = environment.start(name, program.command(arguments));
        return process;
    }

    /** The settings of a small server that can replicate or be replicated. Each needs an id of its own. */
    public static List<String> replicating(int serverId) {
        return List.of(
                "--innodb-flush-log-at-trx-commit=1",
                "--innodb-buffer-pool-size=256M",
                "--innodb-log-file-size=32M",
                "--log-bin=binlog",
                "--relay-log=relay",
                "--sync-binlog=1",
                "--binlog-format=ROW",
                "--server-id=" + serverId,
                "--performance-schema=OFF",
                "--max-connections=1000",
                // Or a server would ban loopback for the handshakes that a proxy breaks.
                "--max-connect-errors=1000000000",
                "--skip-name-resolve");
    }

    /** Makes it replicate a primary from the start of that one's binary log, through a proxy's port. */
    public void replicate(MysqlServer primary, int throughPort) throws SQLException {
        String change = isMariaDb(program)
                ? "CHANGE MASTER TO MASTER_HOST = '%s', MASTER_PORT = %d, MASTER_USER = 'loadtest', MASTER_PASSWORD = '%s',"
                        + " MASTER_CONNECT_RETRY = 1, MASTER_USE_GTID = slave_pos"
                : "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %d, SOURCE_USER = 'loadtest', SOURCE_PASSWORD = '%s',"
                        + " SOURCE_CONNECT_RETRY = 1, GET_SOURCE_PUBLIC_KEY = 1";
        execute(change.formatted(ProcessEnvironment.HOST, throughPort, primary.password), "START REPLICA");
    }

    /** Copies the files of a server that is not running. */
    public void backUp() throws IOException {
        replace(data.resolveSibling("backup"), data);
    }

    /** Puts back the latest backup of a server that is not running. */
    public void restore() throws IOException {
        replace(data, data.resolveSibling("backup"));
    }

    /** Copies its tables to a new database beside them. */
    public void copyTo(String database) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url());
                Statement statement = connection.createStatement()) {
            // So that reading the rows does not lock them.
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            List<String> tables = new ArrayList<>();
            try (ResultSet rows = statement.executeQuery("SHOW TABLES")) {
                while (rows.next()) {
                    tables.add(rows.getString(1));
                }
            }
            statement.execute("CREATE DATABASE " + database);
            for (String table : tables) {
                statement.execute("CREATE TABLE " + database + "." + table + " LIKE " + table);
                statement.execute("INSERT INTO " + database + "." + table + " SELECT * FROM " + table);
            }
        }
    }

    /** Where {@code LOAD_FILE} and {@code LOAD DATA} may read. */
    public Path readableFolder() {
        return data.resolveSibling("files");
    }

    public int port() {
        return port;
    }

    public ChildProcess process() {
        return process;
    }

    /** A connection to one of its databases, with some of the driver's settings, as in {@code a=1&b=2}. */
    public Connection connect(String database, String settings) throws SQLException {
        return DriverManager.getConnection(urlOf(database) + "&" + settings);
    }

    public void execute(String... statements) throws SQLException {
        executeIn(DATABASE, statements);
    }

    public void executeIn(String database, String... statements) throws SQLException {
        try (Connection connection = DriverManager.getConnection(urlOf(database));
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    /** How many statements its clients have run, prepared or not. Those inside triggers do not count. */
    public long statements() throws SQLException {
        return Long.parseLong(lastColumnOf("SHOW GLOBAL STATUS LIKE 'Questions'"));
    }

    /** The statement that creates one of its tables, with its indexes. */
    public String definition(String table) throws SQLException {
        return lastColumnOf("SHOW CREATE TABLE " + table);
    }

    /** Its data is thrown away, so there is nothing to flush. */
    @Override
    public void close() {
        process.kill();
    }

    public String url() {
        return urlThrough(port);
    }

    /** Its JDBC URL by way of a proxy's port. */
    public String urlThrough(int proxyPort) {
        return url(proxyPort, DATABASE);
    }

    /** The JDBC URL of another database in it. */
    public String urlOf(String database) {
        return url(port, database);
    }

    private String url(int at, String database) {
        return "jdbc:mysql://" + ProcessEnvironment.HOST + ":" + at + "/" + database + "?user=loadtest&password="
                + password + "&sslMode=DISABLED&allowPublicKeyRetrieval=true";
    }

    /** Returns the last column of a query's first row. That is also where {@code SHOW} and {@code CHECKSUM} put their values. */
    public String lastColumnOf(String query) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url());
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            row.next();
            return row.getString(row.getMetaData().getColumnCount());
        }
    }

    private static List<String> join(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    private static void replace(Path folder, Path source) throws IOException {
        Shell.run("rm", "-rf", folder.toString());
        Shell.run("cp", "-R", source.toString(), folder.toString());
    }
}
