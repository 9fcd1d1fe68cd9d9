package dev.tao.schema;

import static java.util.Objects.requireNonNull;

import java.util.HexFormat;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** A refused or failed request. The message names the cause and is fit to show to a user. */
public class TaoException extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int QUOTED_CHARS_MAX = 80;
    private static final int NO_STEP = -1;

    private final ErrorCode code;
    private final int step;
    private final @Nullable String field;

    /** Creates a failure with no cause. */
    public TaoException(ErrorCode code, String message) {
        this(code, message, null);
    }

    /** Creates a failure. One that is retryable and has no cause records no stack trace. */
    public TaoException(ErrorCode code, String message, @Nullable Throwable cause) {
        this(
                code,
                message,
                cause,
                cause instanceof TaoException first ? first.step : NO_STEP,
                cause instanceof TaoException first ? first.field : null);
    }

    private TaoException(ErrorCode code, String message, @Nullable Throwable cause, int step, @Nullable String field) {
        // An outage fails calls by the thousand, all from the same place on a network thread.
        super(message, cause, true, cause != null || !code.retryable());
        this.code = code;
        this.step = step;
        this.field = field;
    }

    /** Returns a failure with the code {@link ErrorCode#INVALID_REQUEST}. */
    public static TaoException invalid(String message) {
        return new TaoException(ErrorCode.INVALID_REQUEST, message);
    }

    /** Returns a failure with the code {@link ErrorCode#UNAVAILABLE}. */
    public static TaoException unavailable(String message) {
        return new TaoException(ErrorCode.UNAVAILABLE, message);
    }

    /** Unwraps a future's failure. Any other kind of exception becomes {@link ErrorCode#INTERNAL}. */
    public static TaoException from(Throwable failure) {
        Throwable cause = failure.getCause();
        if (cause != null && (failure instanceof CompletionException || failure instanceof ExecutionException)) {
            return from(cause);
        }
        return failure instanceof TaoException known
                ? known
                : new TaoException(ErrorCode.INTERNAL, failure.toString(), failure);
    }

    /** Quotes a user's text for a message: cut short, and with line breaks and control characters escaped. */
    public static String quote(String text) {
        var quoted = new StringBuilder("\"");
        text.codePoints().limit(QUOTED_CHARS_MAX).forEach(c -> {
            switch (Character.getType(c)) {
                case Character.CONTROL,
                        Character.FORMAT,
                        Character.SURROGATE,
                        Character.LINE_SEPARATOR,
                        Character.PARAGRAPH_SEPARATOR -> quoted.append(c == '\t' ? "\\t" : escape(c));
                default -> quoted.appendCodePoint(c);
            }
        });
        return quoted + (text.codePointCount(0, text.length()) > QUOTED_CHARS_MAX ? "...\"" : "\"");
    }

    private static String escape(int codePoint) {
        return "\\u"
                + HexFormat.of()
                        .toHexDigits(
                                codePoint,
                                Math.max(4, Integer.toHexString(codePoint).length()));
    }

    /** Returns why the request failed. Programs should test this, and not the message. */
    public ErrorCode code() {
        return code;
    }

    /** Returns the lowest step that failed, counted from 0, if a transaction failed at a step. */
    public OptionalInt step() {
        return step == NO_STEP ? OptionalInt.empty() : OptionalInt.of(step);
    }

    /** Returns the name of the field, if the code is {@link ErrorCode#NOT_UNIQUE}. */
    public Optional<String> field() {
        return Optional.ofNullable(field);
    }

    /** Returns the same failure, of a transaction's step. */
    public TaoException atStep(int number) {
        return new TaoException(code, getMessage(), getCause(), number, field);
    }

    /** Returns the same failure, of a field. */
    public TaoException inField(String name) {
        return new TaoException(code, getMessage(), getCause(), step, name);
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
