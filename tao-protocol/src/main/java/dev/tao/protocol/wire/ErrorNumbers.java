package dev.tao.protocol.wire;

import static java.util.Objects.requireNonNull;

import dev.tao.schema.ErrorCode;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The number of each {@link ErrorCode} on the wire. They come in four blocks of 64, by what the caller should do, and a number
 * that this release does not know is read as the first of its block.
 */
final class ErrorNumbers {
    private static final int BLOCK_SIZE = 64;
    private static final Map<Integer, ErrorCode> CODES =
            Stream.of(ErrorCode.values()).collect(Collectors.toMap(ErrorNumbers::numberOf, code -> code));

    private ErrorNumbers() {}

    static int numberOf(ErrorCode code) {
        return switch (code) {
            // Nothing was done, and a retry would fail too.
            case INVALID_REQUEST -> 0;
            case UNKNOWN_TYPE -> 1;
            case FORBIDDEN -> 2;
            case NOT_FOUND -> 3;
            case AMBIGUOUS_ID -> 4;
            case CONDITION_FAILED -> 5;
            case KEY_REUSED -> 6;
            case TOO_LARGE -> 7;
            case TOO_STALE -> 8;
            case CROSS_SHARD -> 9;
            case CURSOR_EXPIRED -> 10;
            case UNAUTHORIZED -> 11;
            case UNSUPPORTED -> 12;
            case NOT_UNIQUE -> 13;
            case MIRRORED -> 14;
            // Nothing was done, and a retry may succeed.
            case UNAVAILABLE -> 64;
            case OVERLOADED -> 65;
            // A write may have applied.
            case OUTCOME_UNKNOWN -> 128;
            // A fault in tao.
            case INTERNAL -> 192;
        };
    }

    static ErrorCode codeOf(int number) {
        return CODES.getOrDefault(number, requireNonNull(CODES.get(number - number % BLOCK_SIZE)));
    }
}
