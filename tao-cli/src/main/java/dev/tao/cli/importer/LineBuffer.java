package dev.tao.cli.importer;

import java.io.IOException;
import java.io.Reader;
import java.nio.charset.Charset;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A text's lines by number, read on demand and kept until released, so that they can be read in more than one way. */
final class LineBuffer {
    /** The most that one row may take. It fits the largest object with every byte escaped. */
    static final int ROW_CHARS_MAX = 8 << 20;

    /**
     * One line, with its line break.
     *
     * @param cut whether it was longer than a row may be, in which case this is only its start
     */
    record Line(String raw, boolean cut) {
        private static final int OVERHEAD_CHARS = 64;

        String text() {
            int end = raw.length() - (raw.endsWith("\r\n") ? 2 : raw.endsWith("\n") || raw.endsWith("\r") ? 1 : 0);
            return raw.substring(0, end);
        }

        /** Returns the memory that it takes, in characters. */
        int weight() {
            return raw.length() + OVERHEAD_CHARS;
        }
    }

    private final Reader reader;
    private final boolean crEndsLine;
    private final @Nullable Charset undecoded;
    private final char[] buffer = new char[1 << 14];
    private final Map<Long, Line> kept = new HashMap<>();
    private int position;
    private int limit;
    private long firstKept = 1;
    private long lastRead;

    LineBuffer(Reader reader, boolean crEndsLine, @Nullable Charset undecoded) {
        this.undecoded = undecoded;
        this.crEndsLine = crEndsLine;
        this.reader = reader;
    }

    /** Returns the text's encoding if the lines are raw bytes, one to a character; null if they are already decoded. */
    @Nullable
    Charset undecoded() {
        return undecoded;
    }

    /** Returns a line by its number, from 1, or null past the end. */
    @Nullable
    Line at(long number) throws IOException {
        while (lastRead < number && hasMore()) {
            Line line = read();
            if (++lastRead >= firstKept) {
                kept.put(lastRead, line);
            }
        }
        return kept.get(number);
    }

    void releaseBefore(long number) {
        for (long line = firstKept; line < number && line <= lastRead; line++) {
            kept.remove(line);
        }
        firstKept = Math.max(firstKept, number);
    }

    private Line read() throws IOException {
        var raw = new StringBuilder();
        boolean cut = false;
        while (hasMore()) {
            char c = buffer[position++];
            cut |= raw.length() == ROW_CHARS_MAX;
            if (!cut) {
                raw.append(c);
            }
            if (c == '\n' || (crEndsLine && c == '\r' && !(hasMore() && buffer[position] == '\n'))) {
                break;
            }
        }
        return new Line(raw.toString(), cut);
    }

    private boolean hasMore() throws IOException {
        if (position == limit) {
            position = 0;
            limit = reader.read(buffer);
        }
        return limit > 0;
    }
}
