package dev.tao.server.gateway;

import dev.tao.client.Ticket;
import org.jspecify.annotations.Nullable;

/**
 * What a request's headers say about all of its operations.
 *
 * @param requestId for a write, if the caller chose one
 */
record RequestOptions(Ticket ticket, @Nullable String requestId) {
    /** Returns the options for one operation of a batch. Its request id contains a line break, so no header can collide with it. */
    RequestOptions forOperation(int index) {
        return new RequestOptions(ticket, requestId == null ? null : requestId + "\n" + index);
    }
}
