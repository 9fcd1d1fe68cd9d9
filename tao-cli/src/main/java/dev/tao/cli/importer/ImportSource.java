package dev.tao.cli.importer;

import java.io.Closeable;
import java.io.IOException;

/** Where an import's rows come from. */
interface ImportSource extends Closeable {
    /** Starts reading. Throws an {@link Ambiguity} if the layout is unclear. */
    RecordReader open(ImportTarget target, ReadOptions options) throws IOException;

    /** Returns whether it is a query, whose rows may differ each time that it is opened. */
    boolean isLive();

    /** Whether it is a file on disk, which is cheap to open again. */
    default boolean isFile() {
        return false;
    }

    /** Returns the word that messages put before a row's number. */
    default String unit() {
        return isLive() ? "row" : "line";
    }

    /** Returns the size in bytes, or 0 if that is not known. */
    long size();

    /** Returns the progress so far, which is in bytes if the size is known. */
    long bytesRead();

    /** Describes a failure to read, as part of a sentence. */
    String describe(IOException failure);
}
