package dev.tao.loadtest.servers;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Redis or memcached, with one thread to serve requests and nothing written to disk. */
public record CacheServer(ChildProcess process, int port) implements AutoCloseable {
    public static CacheServer redis(ProcessEnvironment environment) throws IOException, InterruptedException {
        int port = environment.freePort();
        return start(
                environment,
                "redis",
                "redis-server",
                port,
                List.of(
                        "--bind",
                        ProcessEnvironment.HOST,
                        "--port",
                        Integer.toString(port),
                        "--dir",
                        environment.folder().toString(),
                        "--save",
                        "",
                        "--appendonly",
                        "no"));
    }

    public static CacheServer memcached(ProcessEnvironment environment) throws IOException, InterruptedException {
        int port = environment.freePort();
        List<String> arguments = new ArrayList<>(List.of(
                "--listen=" + ProcessEnvironment.HOST,
                "--port=" + port,
                "--udp-port=0",
                "--threads=1",
                "--memory-limit=1024"));
        if (ProcessEnvironment.isRoot()) {
            arguments.add("--user=root");
        }
        return start(environment, "memcached", "memcached", port, arguments);
    }

    @Override
    public void close() {
        process.kill();
    }

    private static CacheServer start(
            ProcessEnvironment environment, String name, String executable, int port, List<String> arguments)
            throws IOException, InterruptedException {
        Program program = Program.find(environment, name, executable);
        environment.versions().put(name, program.version());
        ChildProcess process = environment.start(name, program.command(arguments));
        process.awaitPort(port);
        return new CacheServer(process, port);
    }
}
