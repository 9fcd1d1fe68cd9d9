package dev.tao.loadtest.run;

import dev.tao.loadtest.workload.Request;
import dev.tao.schema.ErrorCode;
import org.jspecify.annotations.Nullable;

/** A way to send requests to a cluster. Thread-safe. */
public interface Driver extends AutoCloseable {
    /** Called once, when a request ends. */
    interface Done {
        /** The code is null when the request was answered, even if it found nothing. */
        void accept(@Nullable String errorCode);
    }

    int connections();

    /** Returns at once. Every request ends within a deadline. */
    void send(int connection, Request request, Done done);

    @Override
    void close();

    /** Returns the error code, or null if it only means that the request's row does not exist. */
    static @Nullable String unlessAbsent(Request request, String code) {
        return switch (request.operation()) {
            case OBJ_GET, ASSOC_GET, OBJ_UPDATE, ASSOC_CHANGE_TYPE ->
                code.equals(ErrorCode.NOT_FOUND.code()) ? null : code;
            default -> code;
        };
    }
}
