package dev.tao.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.schema.SchemaFile;
import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import org.junit.jupiter.api.Test;

class ClusterTest {
    @Test
    void readsBackTheSame() {
        var cluster = new Cluster(-5, 251, SchemaFile.parse("objects: {user: {fields: {name: string}}}"));

        Cluster read = Cluster.read(new ByteReader(ByteWriter.encode(cluster::write)));

        assertThat(read).usingRecursiveComparison().isEqualTo(cluster);
    }
}
