package dev.tao.server.gateway;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tao.client.Result;
import dev.tao.client.Ticket;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one operation is answered with, alone or in a batch.
 *
 * @param code null unless it is a problem
 * @param staleMs 0 unless it is a read that may be over a second old
 * @param ticket empty unless it is a write
 * @param members writes what goes between the braces of the body
 */
record Reply(int status, @Nullable String code, long stamp, long staleMs, Ticket ticket, JsonOut.Content members) {

    Reply(int status, @Nullable String code, JsonOut.Content members) {
        this(status, code, Result.NO_STAMP, 0, Ticket.NONE, members);
    }

    static Reply of(Map<String, ?> document) {
        return new Reply(200, null, out -> {
            for (Map.Entry<String, ?> member : document.entrySet()) {
                out.json().writeObjectField(member.getKey(), member.getValue());
            }
        });
    }

    static Reply of(Result<?> result, JsonOut.Content members) {
        return new Reply(result.created() ? 201 : 200, null, result.stamp(), result.staleMs(), result.ticket(), out -> {
            members.writeTo(out);
            GraphJson.progress("inverse", result.inverse(), out.json());
            GraphJson.progress("derived", result.derived(), out.json());
        });
    }

    Reply withStatus(int other) {
        return new Reply(other, code, stamp, staleMs, ticket, members);
    }

    Reply asOf(Result<?> read) {
        return new Reply(status, code, read.stamp(), read.staleMs(), ticket, members);
    }

    Reply with(Ticket writes) {
        return new Reply(status, code, stamp, staleMs, writes, members);
    }

    boolean isProblem() {
        return code != null;
    }

    /** As an element of the results of a batch or a transaction. */
    void writeAsResult(JsonOut out) throws IOException {
        JsonGenerator json = out.json();
        json.writeStartObject();
        json.writeNumberField("status", status);
        json.writeFieldName("body");
        writeBody(out);
        json.writeStringField("stamp", stamp == Result.NO_STAMP ? null : Long.toString(stamp));
        if (staleMs > 0) {
            json.writeNumberField("stale_ms", staleMs);
        }
        json.writeEndObject();
    }

    void writeBody(JsonOut out) throws IOException {
        out.json().writeStartObject();
        members.writeTo(out);
        out.json().writeEndObject();
    }
}
