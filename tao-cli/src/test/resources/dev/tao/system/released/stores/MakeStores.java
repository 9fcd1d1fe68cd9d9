import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tao.client.Op;
import dev.tao.client.Tao;
import dev.tao.client.access.Access;
import dev.tao.client.async.Callback;
import dev.tao.client.net.RemoteTransport;
import dev.tao.client.wire.Call;
import dev.tao.loadtest.servers.Lab;
import dev.tao.loadtest.servers.MysqlServer;
import dev.tao.schema.Fields;
import dev.tao.schema.Housekeeping;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.job.JobState;
import dev.tao.schema.read.Answer;
import dev.tao.schema.read.Edge;
import dev.tao.schema.read.Read;
import dev.tao.schema.read.Snapshot;
import dev.tao.schema.read.Window;
import dev.tao.schema.shard.Key;
import dev.tao.schema.write.Condition;
import dev.tao.schema.write.RequestId;
import dev.tao.schema.write.Write;
import dev.tao.schema.write.WriteResult;
import dev.tao.server.Main;
import dev.tao.server.Server;
import dev.tao.server.ServerSettings;
import dev.tao.sql.Databases;
import dev.tao.sql.Freight;
import dev.tao.sql.Node;
import dev.tao.sql.Store;
import dev.tao.sql.jdbc.JdbcDatabases;
import java.io.PrintWriter;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/** Makes the stores in this folder. It runs on the classes of 6bc0cc1, and is no part of the build. */
public class MakeStores {
    /** A job's step covers 32 shards, so each job can be stopped in the middle of a walk, with shards 32 and 33 to go. */
    static final int SHARDS = 34;

    static final Map<JobState.Kind, Integer> STOP_IN_PHASE = Map.of(
            JobState.Kind.ERASE, 3, // deleting the edges that point at the object
            JobState.Kind.FILL_INVERSE, 1, // sending the edges
            JobState.Kind.PURGE_TOMBSTONES, 8, // deleting the tombstones
            JobState.Kind.RESEND, 5); // comparing edges with their inverses
    static final ObjectMapper JSON = new ObjectMapper();
    static final HttpClient HTTP = HttpClient.newHttpClient();

    final Path out;
    final List<String> urls;
    final Path scratch = Files.createTempDirectory("stores");
    final Set<JobState.Kind> stopped = ConcurrentHashMap.newKeySet();
    final AtomicInteger copySteps = new AtomicInteger();
    final StringBuilder retries = new StringBuilder();
    final List<String> jobs = new ArrayList<>();
    volatile int deadShard = -1;
    Server server;
    Schema schema;
    String feedCursor;
    String listCursor;
    HttpResponse<String> lastWrite;
    long ownIdStamp;

    MakeStores(String name, List<String> urls) throws Exception {
        this.out = Files.createDirectories(Path.of(name));
        this.urls = urls;
    }

    public static void main(String[] args) throws Exception {
        int exit = 1;
        try (var lab = new Lab(new PrintWriter(System.err, true), Lab.Purpose.CHAOS);
                var mysql = MysqlServer.start(lab, "mysql", List.of("--skip-name-resolve"))) {
            String sqlite = JdbcDatabases.sqliteUrl(lab.folder().resolve("NAME.db"));
            new MakeStores("dev", List.of(sqlite.replace("NAME", "tao"))).make();
            new MakeStores("sqlite", List.of(sqlite.replace("NAME", "db1"), sqlite.replace("NAME", "db2"))).make();
            new MakeStores("mysql", List.of(mysql.url(), mysql.url().replace("/graph?", "/graph2?"))).make();
            exit = 0;
        } catch (Exception e) {
            e.printStackTrace();
        }
        System.exit(exit);
    }

    void make() throws Exception {
        String third = Files.readString(Path.of("schema.yaml"));
        String second = third.replace(", inverse: viewed_by", "");
        String first = second.replace("motto: {type: string, default: none}", "nickname: string");
        List<String> init = new ArrayList<>(List.of("init", "--shards=" + SHARDS, "--schema=" + file(first)));
        urls.forEach(url -> init.add("--mysql=" + url));
        run(init.toArray(String[]::new));

        server = start(withStops(JdbcDatabases.open(urls)), Node.Role.LEADER, Node.Role.FOLLOWER);
        writeRows();
        run("schema", "apply", file(second), "--server=" + server.address());
        startAndStop(JobState.Kind.PURGE_TOMBSTONES, "purge-tombstones");
        writeWithKeys();
        loseAnInverse();
        startAndStop(JobState.Kind.RESEND, "recover");
        startAndStop(JobState.Kind.FILL_INVERSE, "schema", "apply", file(third));
        jobs.add(json(send("POST", "/v1/objects/user/9/erase", "")).get("job").asText());
        await(() -> stopped.contains(JobState.Kind.ERASE));
        if (urls.size() > 1) {
            inBackground("shard", "move", "2", "--to=db2", "--keep-source=0s");
            await(() -> copySteps.get() > 2);
        }
        // The copy of shard 2 lacks this, and its receipt.
        lastWrite = keyed("PATCH", "/v1/objects/user/2", "{'fields': {'karma': 12}}");
        deadShard = 7;
        String pending = send("PUT", "/v1/assocs/4/follows/7", "{'time': 7000}").body();
        require(pending.contains("pending"), pending);
        server.discard();

        for (int i = 0; i < urls.size(); i++) {
            Files.writeString(out.resolve("db" + (i + 1) + ".sql"), dump(urls.get(i)));
        }
        Files.writeString(out.resolve("retries.txt"), retries);
        Files.writeString(out.resolve("facts.properties"), """
            madeAtMs=%d
            ticket=%s
            ticketStampOnShard2=%s
            ownRequestStamp=%d
            """.formatted(
                System.currentTimeMillis(), header(lastWrite, "Tao-Ticket"), header(lastWrite, "Tao-Stamp"), ownIdStamp));
        recordReads();
    }

    void writeRows() throws Exception {
        send("PUT", "/v1/objects/user/1", "{'fields': {'name': 'Ada \u00e9\u6f22\ud83d\ude00', 'karma': -9223372036854775808,"
                + " 'height': 1.65, 'admin': true, 'avatar': 'AP8QgA==', 'mentor': '9223372036854775807', 'nickname': 'retired'}}");
        send("PUT", "/v1/objects/user/2", "{'fields': {'name': 'Bob'}}");
        send("PUT", "/v1/objects/user/9", "{'fields': {'name': 'Erased'}}");
        send("PUT", "/v1/objects/user/9223372036854775807", "{'fields': {'name': ''}}");
        send("PUT", "/v1/objects/post/1", "{'fields': {'text': 'Shares its id with a user'}}");
        send("PUT", "/v1/objects/post/20", "{'fields': {'text': 'Erased'}}");
        send("PUT", "/v1/assocs/1/follows/2", "{'time': 1000, 'fields': {'note': '\u00fc', 'weight': 9223372036854775807,"
                + " 'score': -0.5, 'muted': false, 'badge': 'gAA=', 'via': '3'}}");
        for (String edge : List.of(
                "1/follows/3", "1/follows/4", "2/follows/1", "2/friend/3", "2/friend/4", "1/authored/20", "2/authored/1",
                "1/blocks/2", "33/follows/5",
                // Each job gets work on both sides of shard 32.
                "9/follows/1", "3/blocks/9", "32/blocks/9", "3/viewed/1", "33/viewed/1", "3/blocks/8", "33/blocks/8")) {
            send("PUT", "/v1/assocs/" + edge, "{'time': 2000}");
        }
        send("DELETE", "/v1/assocs/3/blocks/8", "");
        send("DELETE", "/v1/assocs/33/blocks/8", "");
        try (Tao tao = Tao.connect(server.address())) {
            tao.call(Op.importObject("user", 6, Fields.of("name", "Imported")));
            tao.call(Op.importAssoc(6, "follows", 1, -5, Fields.of("note", "imported")));
        }
        listCursor = json(send("GET", "/v1/assocs/1/follows?limit=1", "")).get("next").asText();
    }

    /** These come after the purge began, so their tombstones and markers stay. */
    void writeWithKeys() throws Exception {
        String erasure = json(keyed("POST", "/v1/objects/post/20/erase", "")).get("job").asText();
        await(() -> json(send("GET", "/v1/jobs/" + erasure, "")).get("done").asBoolean());
        jobs.add(erasure);
        feedCursor = json(send("GET", "/v1/changes?after=now", "")).get("next").asText();

        keyed("POST", "/v1/objects/user", "{'fields': {'name': 'Allocated'}}");
        keyed("PUT", "/v1/objects/user/33", "{'fields': {'name': 'Deleted'}}");
        keyed("PUT", "/v1/objects/user/33", "{'if_exists': false}");
        send("DELETE", "/v1/objects/user/33", "");
        keyed("DELETE", "/v1/assocs/2/friend/4", "");
        keyed("POST", "/v1/assocs/1/blocks/2/change-type", "{'to': 'friend'}");
        keyed("POST", "/v1/transactions", "{'ops': [{'op': 'require_object', 'type': 'user', 'id': 2},"
                + " {'op': 'assoc_add', 'id1': 2, 'atype': 'blocks', 'id2': 8, 'time': 3000}]}");

        // A delete under a client's own id, of an object that is then written again.
        send("PUT", "/v1/objects/user/8", "");
        try (var node = RemoteTransport.connectToAnyRole(server.address(), Access.NONE)) {
            var reply = new CompletableFuture<WriteResult>();
            node.send(
                    new Call.Apply(new RequestId(1, 2, false), new Write.Delete(Key.of(8, 1), Condition.NONE)),
                    node.loop().nanoTime() + Duration.ofSeconds(30).toNanos(),
                    Callback.completing(reply));
            ownIdStamp = reply.join().stamp();
        }
        send("PUT", "/v1/objects/user/8", "{'fields': {'name': 'Written again'}}");
    }

    /** As a restore would. It is what the resending job has left to mend. */
    void loseAnInverse() throws Exception {
        try (Connection connection = DriverManager.getConnection(urls.get(5 % urls.size()))) {
            for (String table : List.of("tao_assocs", "tao_counts")) {
                require(connection.createStatement().executeUpdate(
                        "DELETE FROM " + table + " WHERE shard = 5 AND id = 5 AND type < 32000") == 1, table);
            }
        }
    }

    void recordReads() throws Exception {
        Thread.sleep(3500); // The leases of the crashed nodes.
        Databases databases = JdbcDatabases.open(urls);
        schema = databases.cluster().schema();
        server = start(databases, Node.Role.FOLLOWER);
        Set<String> paths = pathsOfEveryRow();
        paths.addAll(List.of("/v1/assocs/5/followed_by", "/v1/assocs/7/followed_by"));
        paths.removeIf(path -> path.contains("viewed_by"));
        var before = new StringBuilder(reads(paths));
        before.append(read("/v1/assocs/1/follows?limit=1&after=" + listCursor));
        before.append(entry("GET", "/v1/objects/user/2", "", List.of(), "Tao-Ticket", header(lastWrite, "Tao-Ticket")));
        before.append(entry("GET", "/v1/changes?after=" + feedCursor, "", List.of("next")));
        for (String job : jobs) {
            before.append(read("/v1/jobs/" + job));
        }
        List<String> unfinished = new ArrayList<>();
        for (List<Object> row : rows("SELECT id, id2 FROM tao_assocs WHERE id = 0 AND type = " + Housekeeping.JOBS)) {
            unfinished.add("/v1/jobs/0-" + Long.toHexString(((Number) row.get(1)).longValue()));
        }
        require(unfinished.size() == 3, unfinished);
        Files.writeString(out.resolve("before.txt"), before + reads(unfinished));
        server.close();

        server = start(JdbcDatabases.open(urls), Node.Role.LEADER, Node.Role.FOLLOWER);
        await(() -> rows("SELECT shard FROM tao_assocs WHERE type = " + Housekeeping.JOBS
                        + " UNION SELECT shard FROM tao_outbox").isEmpty()
                && rows("SELECT shard FROM tao_objects WHERE shard = 2 AND id = 2").size() == 1);
        Thread.sleep(2000);
        run("check", "--server=" + server.address());
        paths.addAll(pathsOfEveryRow());
        var after = new StringBuilder(reads(paths) + read("/v1/schema"));
        for (String job : jobs) {
            after.append(read("/v1/jobs/" + job));
        }
        for (String job : unfinished) {
            // Which of two jobs sends an inverse first is a race.
            after.append(entry("GET", job, "", List.of("rows")));
        }
        Files.writeString(out.resolve("after.txt"), after);
        server.close();
    }

    Set<String> pathsOfEveryRow() throws Exception {
        Set<String> paths = new TreeSet<>();
        for (List<Object> row : rows("SELECT id, type FROM tao_objects UNION SELECT id, type FROM tao_assocs"
                + " UNION SELECT id, type FROM tao_tombstones")) {
            int type = ((Number) row.get(1)).intValue();
            if (!Housekeeping.has(type)) {
                String name = schema.type(type).name();
                String list = "/v1/assocs/" + row.get(0) + "/" + name;
                paths.addAll(Set.of("user", "post").contains(name)
                        ? List.of("/v1/objects/" + name + "/" + row.get(0))
                        : List.of(list, list + "/count"));
            }
        }
        return paths;
    }

    /** The released code, on stores that hide a job once it is half done, stop a move, and leave one shard out of commits. */
    Databases withStops(Databases real) {
        List<Store> stores = real.stores().stream()
                .map(store -> proxy(Store.class, (self, method, arguments) -> {
                    String name = method.getName();
                    if (name.equals("equals")) {
                        return self == arguments[0];
                    } else if (name.equals("transact") && ((Set<?>) arguments[0]).contains(deadShard)) {
                        arguments[0] = ((Set<?>) arguments[0])
                                .stream().filter(shard -> !shard.equals(deadShard)).collect(Collectors.toSet());
                    } else if (name.equals("freight")) {
                        return proxy(Freight.class, (freight, step, with) ->
                                step.getName().equals("pack") && copySteps.incrementAndGet() > 2
                                        ? CompletableFuture.failedFuture(TaoException.unavailable("stopped"))
                                        : step.invoke(store.freight(), with));
                    } else if (name.equals("read")
                            && arguments[0] instanceof Read.Range range
                            && range.key().type() == Housekeeping.JOBS) {
                        return store.read(new Read.Range(range.key(), Window.newest(10)))
                                .thenApply(queue -> withoutStoppedJobs(queue, real.cluster().schema()));
                    }
                    return method.invoke(store, arguments);
                }))
                .toList();
        return new Databases(
                real.secret(), real.cluster(), stores, stores.stream().map(store -> store.survey().join()).toList(), null);
    }

    Snapshot withoutStoppedJobs(Snapshot queue, Schema schema) {
        List<Edge> running = new ArrayList<>();
        for (Edge edge : ((Answer.Edges) queue.answer()).edges()) {
            JobState job = JobState.of(schema, edge.data());
            if (job.phase() == STOP_IN_PHASE.get(job.kind()) && job.shard() > 0) {
                stopped.add(job.kind());
            } else {
                running.add(edge);
            }
        }
        return new Snapshot(queue.position(), new Answer.Edges(running.size(), running, false));
    }

    static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    static Server start(Databases databases, Node.Role... roles) throws Exception {
        var server = new Server(
                databases,
                new ServerSettings(Set.of(roles), "127.0.0.1", 0, 0, "default", 16 << 20, Call.Query.UNLIMITED, false));
        // A follower alone is never ready, but it answers reads.
        await(() -> roles.length == 1 || server.isReady());
        return server;
    }

    void startAndStop(JobState.Kind kind, String... command) throws Exception {
        inBackground(command);
        await(() -> stopped.contains(kind));
    }

    /** For a command that waits for work which never ends. */
    void inBackground(String... command) {
        var quiet = new PrintWriter(PrintWriter.nullWriter());
        Map<String, String> environment = Map.of("TAO_SERVER", server.address());
        new Thread(() -> Main.run(environment, quiet, quiet, command)).start();
    }

    static void run(String... command) {
        var err = new PrintWriter(System.err, true);
        require(Main.run(Map.of(), err, err, command) == 0, command[0]);
    }

    HttpResponse<String> send(String method, String path, String body, String... header) throws Exception {
        var request = HttpRequest.newBuilder(URI.create(server.httpUrl() + path))
                .method(method, HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')));
        var reply = HTTP.send(
                (header.length == 0 ? request : request.headers(header)).build(), HttpResponse.BodyHandlers.ofString());
        require(reply.statusCode() < 300 || reply.statusCode() == (header.length == 0 ? 404 : 409), reply.body());
        return reply;
    }

    HttpResponse<String> keyed(String method, String path, String body) throws Exception {
        String[] key = {"Idempotency-Key", "key-" + retries.toString().lines().count() / 2};
        HttpResponse<String> reply = send(method, path, body, key);
        retries.append(curl(method, path, body, key) + reply.statusCode() + " " + reply.body().strip() + "\n");
        return reply;
    }

    String reads(Iterable<String> paths) throws Exception {
        var text = new StringBuilder();
        for (String path : paths) {
            text.append(read(path));
        }
        return text.toString();
    }

    String read(String path) throws Exception {
        return entry("GET", path, "", List.of());
    }

    String entry(String method, String path, String body, List<String> leftOut, String... header) throws Exception {
        HttpResponse<String> reply = send(method, path, body, header);
        return curl(method, path, body, header) + reply.statusCode() + " " + ((ObjectNode) json(reply)).remove(leftOut) + "\n";
    }

    static String curl(String method, String path, String body, String... header) {
        return "$ curl " + (method.equals("GET") ? "" : "-X " + method + " ") + "'localhost:7070" + path + "'"
                + (body.isEmpty() ? "" : " -d '" + body.replace('\'', '"') + "'")
                + (header.length == 0 ? "" : " -H '" + String.join(": ", header) + "'") + "\n";
    }

    static JsonNode json(HttpResponse<String> reply) throws Exception {
        return JSON.readTree(reply.body());
    }

    static String header(HttpResponse<String> reply, String name) {
        return reply.headers().firstValue(name).orElseThrow();
    }

    static String dump(String url) throws Exception {
        boolean sqlite = url.startsWith("jdbc:sqlite");
        var text = new StringBuilder(sqlite ? "PRAGMA journal_mode = WAL;\n" : "");
        for (List<Object> row : rows(url, sqlite ? "SELECT name FROM sqlite_master WHERE type = 'table'" : "SHOW TABLES")) {
            Object table = row.get(0);
            for (List<Object> definition : rows(url, sqlite
                    ? "SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL AND tbl_name = '" + table + "'"
                    : "SHOW CREATE TABLE " + table)) {
                text.append(definition.get(1) + ";\n");
            }
            List<List<Object>> rows = rows(url, "SELECT * FROM " + table);
            if (!rows.isEmpty()) {
                text.append(rows.stream()
                        .map(values -> values.stream().map(MakeStores::literal).collect(Collectors.joining(",", "(", ")")))
                        .collect(Collectors.joining(",\n", "INSERT INTO " + table + " VALUES\n", ";\n")));
            }
        }
        return text.toString();
    }

    static String literal(Object value) {
        if (value instanceof byte[] bytes) {
            return "x'" + HexFormat.of().formatHex(bytes) + "'";
        }
        return value == null || value instanceof Number || value instanceof Boolean ? "" + value : "'" + value + "'";
    }

    List<List<Object>> rows(String query) throws Exception {
        List<List<Object>> rows = new ArrayList<>();
        for (String url : urls) {
            rows.addAll(rows(url, query));
        }
        return rows;
    }

    static List<List<Object>> rows(String url, String query) throws Exception {
        try (Connection connection = DriverManager.getConnection(url);
                ResultSet found = connection.createStatement().executeQuery(query)) {
            List<List<Object>> rows = new ArrayList<>();
            while (found.next()) {
                List<Object> row = new ArrayList<>();
                for (int column = 1; column <= found.getMetaData().getColumnCount(); column++) {
                    row.add(found.getObject(column));
                }
                rows.add(row);
            }
            return rows;
        }
    }

    String file(String text) throws Exception {
        return Files.writeString(Files.createTempFile(scratch, "schema", ".yaml"), text).toString();
    }

    static void await(Callable<Boolean> condition) throws Exception {
        for (int tries = 0; !condition.call(); tries++) {
            require(tries < 600, "no progress");
            Thread.sleep(100);
        }
    }

    static void require(boolean holds, Object otherwise) {
        if (!holds) {
            throw new IllegalStateException(otherwise.toString());
        }
    }
}
