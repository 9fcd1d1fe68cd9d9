package dev.tao.cli.exporter;

import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.Row;
import java.io.Flushable;
import java.io.IOException;

/** Writes rows of one type in one format. */
interface RowWriter extends Flushable {
    void write(Key key, Row row) throws IOException;
}
