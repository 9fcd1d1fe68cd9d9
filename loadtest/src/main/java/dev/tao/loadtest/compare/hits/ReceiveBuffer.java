package dev.tao.loadtest.compare.hits;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.loadtest.compare.check.WrongReply;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.ByteReader;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The bytes received on a connection, a cursor, and the page that a codec last found among them. */
public final class ReceiveBuffer {
    private static final int SHOWN_BYTES = 200;

    byte[] bytes = new byte[16 << 10];
    int position;
    int end;

    /** Which request of its batch the page answers. */
    int slot;

    int pageStart;
    int pageEnd;

    void append(ByteBuffer received) {
        if (position == end) {
            position = 0;
            end = 0;
        }
        int size = received.remaining();
        if (end + size > bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * (end + size));
        }
        received.get(bytes, end, size);
        end += size;
    }

    boolean has(long size) {
        return end - position >= size;
    }

    /** The offset just past the next line feed, or -1. */
    int lineEnd() {
        for (int i = position; i < end; i++) {
            if (bytes[i] == '\n') {
                return i + 1;
            }
        }
        return -1;
    }

    /** Whether the text at the cursor is this one, given in lower case. */
    boolean startsWith(String text) {
        if (!has(text.length())) {
            return false;
        }
        for (int i = 0; i < text.length(); i++) {
            if (Character.toLowerCase(bytes[position + i]) != text.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    /** The decimal number with which the line that ends at this offset ends. */
    int lastNumber(int lineEnd) {
        int number = 0;
        int unit = 1;
        for (int i = lineEnd - "\r\n".length() - 1; i >= position && Character.isDigit(bytes[i]); i--) {
            number += unit * (bytes[i] - '0');
            unit *= 10;
        }
        return number;
    }

    void markPage(int slot, int start, int end) {
        this.slot = slot;
        pageStart = start;
        pageEnd = end;
    }

    ByteReader page() {
        return new ByteReader(bytes, pageStart, pageEnd);
    }

    String pageText() {
        return new String(bytes, pageStart, pageEnd - pageStart, UTF_8);
    }

    WrongReply unexpected(String server) {
        return new WrongReply(server + " said "
                + TaoException.quote(new String(bytes, position, Math.min(SHOWN_BYTES, end - position), UTF_8)));
    }
}
