package dev.tao.cli.importer;

import dev.tao.schema.Schema;
import dev.tao.schema.Type;
import java.io.Closeable;
import java.io.IOException;

/** Where an import's rows come from. */
interface ImportSource extends Closeable {
    /** Starts to read, and refuses a layout that is in doubt. */
    RecordReader open(Schema schema, Type type, ReadOptions options) throws IOException;

    /** Whether it may change, and can be opened again to see how. */
    boolean isLive();

    /** Whether it is a file on disk, which is cheap to open again. */
    default boolean isFile() {
        return false;
    }

    /** How a message goes on to number a row. */
    default String unit() {
        return isLive() ? "row" : "line";
    }

    /** In bytes, or 0 if that is not known. */
    long size();

    /** How far the reading has got: in bytes if the size is known. */
    long bytesRead();

    /** Why the reading failed, as part of a sentence. */
    String describe(IOException failure);
}
