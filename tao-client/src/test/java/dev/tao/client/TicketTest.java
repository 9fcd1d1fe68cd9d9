package dev.tao.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.protocol.Limits;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TicketTest {
    private static final long NOW = 1_798_674_300_000_000L;

    @Test
    void survivesItsTextWhichIsUrlSafe() {
        var random = new Random(1);
        for (int i = 0; i < 200; i++) {
            Map<Integer, Long> stamps = recent(random, random.ints(random.nextInt(257), 0, Limits.SHARDS));
            Ticket ticket = Ticket.of(stamps, 0);

            assertThat(ticket.toString()).matches("[A-Za-z0-9_-]*").hasSizeLessThanOrEqualTo(Ticket.LENGTH_MAX);
            assertThat(Ticket.parse(ticket.toString()).stamps()).isEqualTo(stamps);
        }
    }

    @Test
    void severalJoinedWithCommasKeepEachShardsLatestStamp() {
        Ticket one = Ticket.of(Map.of(1, NOW, 2, NOW - 9), 0);
        Ticket other = Ticket.of(Map.of(1, NOW - 5, 2, NOW - 1, 3, NOW - 2), 0);

        Ticket both = Ticket.parse(one + ", " + other + ",");

        assertThat(both.stamps()).isEqualTo(Map.of(1, NOW, 2, NOW - 1, 3, NOW - 2));
        assertThat(both).isEqualTo(one.and(other)).isEqualTo(other.and(one));
        assertThat(Ticket.parse("")).isEqualTo(Ticket.NONE);
    }

    @Test
    void writesOverTenMinutesOldAreLeftOutOnlyWhileStampsAndTheClockAgree() {
        long edge = NOW - Ticket.LIFE_MICROS;
        long year = TimeUnit.DAYS.toMicros(365);
        Ticket old = Ticket.of(Map.of(1, edge, 2, edge - 1), edge - 2);
        Ticket write = Ticket.of(Map.of(3, NOW), 0);
        Ticket ahead = Ticket.of(Map.of(3, NOW + year), 0);

        assertThat(old.after(write, NOW)).isEqualTo(Ticket.of(Map.of(1, edge, 3, NOW), 0));
        assertThat(old.after(write, NOW + year)).isEqualTo(old.and(write));
        assertThat(old.after(ahead, NOW).stampOn(2)).isEqualTo(edge - 1);
    }

    @Test
    void tooManyShardsCollapseToAShortFormThatCoversThemAll() {
        Map<Integer, Long> stamps = recent(new Random(1), IntStream.range(0, 4093));
        Ticket ticket = Ticket.NONE;
        for (Map.Entry<Integer, Long> write : stamps.entrySet()) {
            ticket = ticket.and(Ticket.of(Map.ofEntries(write), 0));
            assertThat(ticket.toString().length()).isLessThanOrEqualTo(Ticket.LENGTH_MAX);
        }

        Ticket parsed = Ticket.parse(ticket.toString());
        assertThat(parsed.anyShard()).isPositive();
        stamps.forEach((shard, stamp) -> assertThat(parsed.stamps().getOrDefault(shard, parsed.anyShard()))
                .isGreaterThanOrEqualTo(stamp));
    }

    @Test
    void alteredTextIsRefusedByName() {
        String good = Ticket.of(Map.of(1, NOW, 2, NOW - 9), 0).toString();

        for (String bad : List.of(
                "hello",
                "a b",
                "é",
                "AQ",
                "B" + good.substring(1),
                good + "AAAA",
                good.substring(0, good.length() - 2),
                good + ",!")) {
            assertThatThrownBy(() -> Ticket.parse(bad), bad)
                    .isInstanceOf(TaoException.class)
                    .hasMessageContaining("is not a ticket");
        }
    }

    @Test
    void randomDamageGivesATicketOrARefusalAndNothingElse() {
        var random = new Random(1);
        String good = Ticket.of(recent(random, IntStream.range(0, 3)), 0).toString();
        for (int i = 0; i < 5000; i++) {
            byte[] bytes = Base64.getUrlDecoder().decode(good);
            random.ints(3, 0, bytes.length).forEach(at -> bytes[at] = (byte) random.nextInt());
            try {
                Ticket parsed = Ticket.parse(Base64.getUrlEncoder().encodeToString(bytes));
                assertThat(Ticket.parse(parsed.toString())).isEqualTo(parsed);
            } catch (TaoException refused) {
                assertThat(refused.code()).isEqualTo(ErrorCode.INVALID_REQUEST);
            }
        }
    }

    private static Map<Integer, Long> recent(Random random, IntStream shards) {
        return shards.distinct()
                .boxed()
                .collect(Collectors.toMap(shard -> shard, shard -> NOW - random.nextLong(Ticket.LIFE_MICROS)));
    }
}
