package dev.tao.loadtest.servers;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Redis or memcached, with one thread to serve requests and nothing written to disk. */
public record CacheServer(Child process, int port) implements AutoCloseable {
    public static CacheServer redis(Lab lab) throws IOException, InterruptedException {
        int port = lab.freePort();
        return start(
                lab,
                "redis",
                "redis-server",
                port,
                List.of(
                        "--bind",
                        Lab.HOST,
                        "--port",
                        Integer.toString(port),
                        "--dir",
                        lab.folder().toString(),
                        "--save",
                        "",
                        "--appendonly",
                        "no"));
    }

    public static CacheServer memcached(Lab lab) throws IOException, InterruptedException {
        int port = lab.freePort();
        List<String> arguments = new ArrayList<>(List.of(
                "--listen=" + Lab.HOST, "--port=" + port, "--udp-port=0", "--threads=1", "--memory-limit=1024"));
        if (Lab.isRoot()) {
            arguments.add("--user=root");
        }
        return start(lab, "memcached", "memcached", port, arguments);
    }

    @Override
    public void close() {
        process.kill();
    }

    private static CacheServer start(Lab lab, String name, String executable, int port, List<String> arguments)
            throws IOException, InterruptedException {
        Program program = Program.find(lab, name, executable);
        lab.versions().put(name, program.version());
        Child process = lab.start(name, program.command(arguments));
        process.awaitPort(port);
        return new CacheServer(process, port);
    }
}
