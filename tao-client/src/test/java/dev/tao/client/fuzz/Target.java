package dev.tao.client.fuzz;

import dev.tao.client.CursorsTarget;
import dev.tao.schema.bytes.Blob;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A parser, and what must hold for it whatever the input. */
public interface Target {
    /** Valid inputs, from which the others are made. */
    List<Blob> seeds();

    /** Returns whether the parser took the input, and throws if it did anything that it must not. */
    boolean check(byte[] input);

    static Map<String, Target> all() {
        return new TreeMap<>(Map.of(
                "frames", new FramesTarget(),
                "calls", new CallsTarget(),
                "replies", new RepliesTarget(),
                "edges", new EdgesTarget(),
                "fields", new FieldsTarget(),
                "cursors", new CursorsTarget(),
                "tickets", new TicketsTarget()));
    }

    /** Where the inputs that once broke a target are kept. */
    static Path findings(String name) {
        return Path.of("src", "test", "fuzz", name);
    }
}
