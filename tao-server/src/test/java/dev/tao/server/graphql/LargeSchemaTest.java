package dev.tao.server.graphql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.server.openapi.OpenApiCache;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LargeSchemaTest {
    @Test
    void eachTypeOfALongChainTakesLittleMemoryToBuild() {
        // The first build loads classes.
        bytesToBuild(ring(2));

        assertThat(bytesToBuild(ring(500))).isLessThan(500 * (60 << 10));
    }

    @Test
    void aHeapThatIsTooSmallForTheSchemaRefusesGraphQlAndOpenApi() {
        var request = new GraphQlRequest("{ __typename }", null, Map.of());

        assertThatThrownBy(
                        () -> new PlanCache(1 << 20).planOf(request, ring(50)).join())
                .hasMessageContaining("GraphQL for a schema this large needs a heap of 2 MB");
        assertThatThrownBy(() -> new OpenApiCache(1 << 20).textFor(ring(50)))
                .hasMessageContaining("needs a heap of 15 MB");
        assertThat(new PlanCache(2 << 20).planOf(request, ring(50)).join().fields())
                .isEqualTo(1);
    }

    /** Returns a schema in which each type refers to the next. */
    private static Schema ring(int types) {
        return SchemaFile.parse(IntStream.range(0, types)
                .mapToObj(i -> "t%d: {fields: {next: {type: id, ref: t%d}}}".formatted(i, (i + 1) % types))
                .collect(Collectors.joining(", ", "objects: {", "}")));
    }

    private static long bytesToBuild(Schema schema) {
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        var unused = new GraphTypes(schema, new Workers());
        return threads.getCurrentThreadAllocatedBytes() - before;
    }
}
