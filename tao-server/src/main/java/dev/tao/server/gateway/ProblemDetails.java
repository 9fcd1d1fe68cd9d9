package dev.tao.server.gateway;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.UniqueIndex;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Errors as RFC 9457 problem documents. */
final class ProblemDetails {
    private static final Logger LOG = LoggerFactory.getLogger(ProblemDetails.class);

    private ProblemDetails() {}

    static Reply of(Throwable failure) {
        TaoException cause = TaoException.from(failure);
        if (cause.code() == ErrorCode.INTERNAL) {
            LOG.error("An HTTP request failed", cause);
        }
        Reply problem = of(cause.code(), cause.getMessage());
        return new Reply(problem.status(), problem.code(), out -> {
            problem.members().writeTo(out);
            if (cause.step().isPresent()) {
                out.json().writeNumberField("step", cause.step().getAsInt());
            }
            if (cause.field().isPresent()) {
                out.json().writeStringField("field", cause.field().get());
            }
        });
    }

    static Reply of(ErrorCode code, String detail) {
        return of(status(code), code.code(), detail);
    }

    static Reply of(int status, String code, String detail) {
        return new Reply(status, code, out -> writeMembers(status, code, detail, out.json()));
    }

    static void writeMembers(int status, String code, String detail, JsonGenerator json) throws IOException {
        json.writeStringField("type", "about:blank");
        json.writeStringField("title", HttpResponseStatus.valueOf(status).reasonPhrase());
        json.writeNumberField("status", status);
        json.writeStringField("code", code);
        json.writeStringField("detail", detail);
    }

    static String noSuchObject(String type, long id) {
        return type + " " + id + " does not exist";
    }

    static String noSuchOwner(UniqueIndex key) {
        return "no " + key.source().name() + " has this " + key.field().name();
    }

    static String noSuchAssoc(long id1, String atype, long id2) {
        return "(" + id1 + ", " + atype + ", " + id2 + ") does not exist";
    }

    static int status(ErrorCode code) {
        return switch (code) {
            case INVALID_REQUEST, UNKNOWN_TYPE, CROSS_SHARD -> 400;
            case UNAUTHORIZED -> 401;
            case FORBIDDEN -> 403;
            case NOT_FOUND -> 404;
            case AMBIGUOUS_ID, CONDITION_FAILED, NOT_UNIQUE, KEY_REUSED, MIRRORED -> 409;
            case CURSOR_EXPIRED -> 410;
            case TOO_LARGE -> 413;
            case OVERLOADED -> 429;
            case INTERNAL -> 500;
            case UNSUPPORTED -> 501;
            case UNAVAILABLE, TOO_STALE -> 503;
            case OUTCOME_UNKNOWN -> 504;
        };
    }
}
