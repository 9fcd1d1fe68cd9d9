package dev.tao.cli.binlog;

import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;

/**
 * An event's bytes, for the library's decoders. They trust every length, so a column that they misread would take all of the
 * heap.
 */
class EventBody extends ByteArrayInputStream {
    private int emptyReadsLeft;

    EventBody(byte[] bytes) {
        super(bytes);
        this.emptyReadsLeft = bytes.length;
    }

    /** Returns a table's map, whose optional metadata is never decoded: the library would read that from a stream of its own. */
    static EventBody ofTableMap(byte[] bytes) {
        return new EventBody(bytes) {
            @Override
            public int available() {
                return 0;
            }
        };
    }

    @Override
    public byte[] read(int length) throws IOException {
        // A row of no columns takes no bytes, so the library would find such rows for ever.
        if (length < 0 || length > super.available() || (length == 0 && emptyReadsLeft-- == 0)) {
            throw new EOFException("an event does not hold what its lengths say");
        }
        return super.read(length);
    }
}
