package dev.tao.system.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tao.client.Ticket;
import dev.tao.schema.TaoException;
import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** A ticket, both as the text of a header and as the bytes inside that text. */
final class TicketsTarget implements Target {
    private static final long NOW_MICROS = 1_800_000_000_000_000L;

    @Override
    public List<Blob> seeds() {
        Blob few = naming(3);
        String joined = text(few.array()) + ", " + Ticket.everythingAt(Instant.EPOCH.plusSeconds(1_799_999_999));
        return List.of(few, naming(600), Blob.wrap(joined.getBytes(UTF_8)));
    }

    @Override
    public boolean check(byte[] input) {
        boolean asText = check(input, new String(input, UTF_8));
        return check(input, text(input)) || asText;
    }

    private static boolean check(byte[] input, String text) {
        Optional<Ticket> parsed = Parsing.attempt(input, TaoException.class, () -> Ticket.parse(text));
        parsed.ifPresent(ticket -> {
            String written = ticket.toString();
            Parsing.require(written.length() <= Ticket.LENGTH_MAX, "a ticket of %s characters", written.length());
            Parsing.same(ticket, Ticket.parse(written));
            Parsing.same(ticket, Ticket.parse(text + "," + text));
            Parsing.same(ticket, ticket.and(ticket));
        });
        return parsed.isPresent();
    }

    private static Blob naming(int shards) {
        return ByteWriter.encode(out -> {
            out.u8(1).varint(NOW_MICROS).varint(0).varint(shards);
            IntStream.range(0, shards).forEach(shard -> out.varint(shard).varint(shard * 3000L));
        });
    }

    private static String text(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
