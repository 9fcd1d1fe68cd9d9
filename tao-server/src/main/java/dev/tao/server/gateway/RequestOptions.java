package dev.tao.server.gateway;

import dev.tao.client.Ticket;
import org.jspecify.annotations.Nullable;

/**
 * What a request's headers say about all of its operations.
 *
 * @param requestId for a write, if the caller chose one
 */
record RequestOptions(Ticket ticket, @Nullable String requestId) {
    /** No header can hold a line break, so this id is no other batch's and no single write's. */
    RequestOptions forOperation(int index) {
        return new RequestOptions(ticket, requestId == null ? null : requestId + "\n" + index);
    }
}
