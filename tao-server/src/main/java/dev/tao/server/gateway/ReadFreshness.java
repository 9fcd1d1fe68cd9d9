package dev.tao.server.gateway;

import dev.tao.client.ReadOp;
import dev.tao.client.Ticket;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.schema.TaoException;
import java.time.Duration;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** How recent a request's reads must be, from its ticket and its parameters. */
record ReadFreshness(Ticket ticket, boolean isLatest, OptionalLong staleMsMax) {
    static ReadFreshness of(Args args, RequestOptions caller) {
        boolean isLatest = args.has("consistency")
                && args.oneOf("consistency", "latest", "cached").equals("latest");
        OptionalLong staleMsMax =
                args.has("max_staleness") ? OptionalLong.of(args.integer("max_staleness")) : OptionalLong.empty();
        if (staleMsMax.orElse(0) < 0) {
            throw TaoException.invalid("max_staleness must not be negative");
        }
        return new ReadFreshness(caller.ticket(), isLatest, staleMsMax);
    }

    @Nullable
    FreshnessBound boundAbove(@Nullable FreshnessBound floor) {
        return floor == null || staleMsMax.isEmpty() ? floor : floor.noStalerThan(staleMsMax.getAsLong());
    }

    <T> ReadOp<T> applyTo(ReadOp<T> plain) {
        ReadOp<T> read = ticket.isEmpty() ? plain : plain.ticket(ticket);
        read = isLatest ? read.latest() : read;
        return staleMsMax.isEmpty() ? read : read.maxStaleness(Duration.ofMillis(staleMsMax.getAsLong()));
    }
}
