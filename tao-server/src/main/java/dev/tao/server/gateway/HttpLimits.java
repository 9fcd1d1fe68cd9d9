package dev.tao.server.gateway;

import dev.tao.protocol.Limits;
import dev.tao.schema.ObjectType;

/** The sizes past which the gateway refuses a request; those of the data itself are in {@link Limits}. */
final class HttpLimits {
    static final int BODY_BYTES = 16 << 20;
    /** Room for the most ids that assoc_get takes, at 19 digits and an escaped comma each. */
    static final int REQUEST_LINE_BYTES = 160 << 10;

    static final int HEADER_BYTES = 32 << 10;
    static final int JSON_NESTING = 32;
    /** In one operation. A tree takes many times the memory of its text, so the body's size alone is no bound. */
    static final int JSON_TOKENS = 100_000;

    /** No field can hold a longer string, and parsing one takes five times its length. */
    static final int JSON_STRING_CHARS = 2 * ObjectType.BYTES_MAX;

    private HttpLimits() {}
}
