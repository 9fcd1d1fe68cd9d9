package dev.tao.loadtest.compare.hits;

import java.io.IOException;

/** A codec whose pages are the newest edges of lists. */
public interface HitCodec extends RequestCodec {
    /** The marked page as id2, time, id2, time and so on. */
    long[] decode(ReceiveBuffer in) throws IOException;
}
