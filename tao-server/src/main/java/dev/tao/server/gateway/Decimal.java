package dev.tao.server.gateway;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.tao.schema.bytes.ByteWriter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Writes numbers as decimal text, eight digits at a time. A page of edges is mostly long numbers. */
final class Decimal {
    static final int ROOM_BYTES = 20;

    private static final VarHandle EIGHT_BYTES =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long EIGHT_DIGITS = 100_000_000;
    private static final long ZEROS = 0x3030303030303030L;

    private Decimal() {}

    static void write(long value, ByteWriter out) {
        out.reserve(ROOM_BYTES);
        out.truncate(write(value, out.array(), out.size()));
    }

    /** Writes into an array that has {@link #ROOM_BYTES} free, and returns where the number ends. */
    static int write(long value, byte[] bytes, int start) {
        if (value <= 0) {
            return NumberOutput.outputLong(value, bytes, start);
        }
        long high = value / EIGHT_DIGITS;
        if (high == 0) {
            return writeLeading(value, bytes, start);
        }
        int at = high < EIGHT_DIGITS
                ? writeLeading(high, bytes, start)
                : writeEight(high % EIGHT_DIGITS, bytes, writeLeading(high / EIGHT_DIGITS, bytes, start));
        return writeEight(value - high * EIGHT_DIGITS, bytes, at);
    }

    private static int writeLeading(long value, byte[] bytes, int start) {
        long digits = digitsOf(value);
        int zeros = Long.numberOfTrailingZeros(digits) / Byte.SIZE;
        EIGHT_BYTES.set(bytes, start, (digits | ZEROS) >>> (zeros * Byte.SIZE));
        return start + Long.BYTES - zeros;
    }

    private static int writeEight(long value, byte[] bytes, int start) {
        EIGHT_BYTES.set(bytes, start, digitsOf(value) | ZEROS);
        return start + Long.BYTES;
    }

    /**
     * Returns a number below 10^8 with a digit in each byte, the first lowest. It is split into halves, quarters and eighths, and
     * one multiplication divides all the parts at once.
     */
    private static long digitsOf(long value) {
        long halves = (value / 10_000) | ((value % 10_000) << 32);
        long hundreds = ((halves * 10_486) >>> 20) & 0x0000007F0000007FL;
        long quarters = hundreds | ((halves - 100 * hundreds) << 16);
        long tens = ((quarters * 103) >>> 10) & 0x000F000F000F000FL;
        return tens | ((quarters - 10 * tens) << 8);
    }
}
