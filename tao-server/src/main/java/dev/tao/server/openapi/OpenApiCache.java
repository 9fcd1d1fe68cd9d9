package dev.tao.server.openapi;

import dev.tao.schema.Schema;
import dev.tao.server.heap.SchemaFootprint;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The document of the latest schema. Confined to one event loop, which it does not hold up. */
public final class OpenApiCache {
    private static final SchemaFootprint FOOTPRINT = new SchemaFootprint("the OpenAPI document", 100 << 10, 2 << 10);

    private final long heapBytes;
    private @Nullable CompletableFuture<String> text;
    private int schemaVersion;

    public OpenApiCache(long heapBytes) {
        this.heapBytes = heapBytes;
    }

    /** With no schema, as on a leader, the document has only what holds for any. */
    public CompletableFuture<String> textFor(@Nullable Schema schema) {
        int version = schema == null ? 0 : schema.version();
        if (text == null || version != schemaVersion) {
            if (schema != null) {
                FOOTPRINT.requireRoom(schema, heapBytes);
            }
            text = CompletableFuture.supplyAsync(
                    () -> OpenApiGenerator.generate(schema).toString());
            schemaVersion = version;
        }
        return text;
    }
}
