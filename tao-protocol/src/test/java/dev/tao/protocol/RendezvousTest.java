package dev.tao.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RendezvousTest {
    private static final int SHARDS = 4093;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 10})
    void sharesAreNearlyEven(int members) {
        Map<String, Long> shares = owners(addresses(members)).stream()
                .collect(Collectors.groupingBy(owner -> owner, Collectors.counting()));

        long even = SHARDS / members;
        assertThat(shares.values())
                .hasSize(members)
                .allSatisfy(share -> assertThat(share).isBetween(even * 8 / 10, even * 12 / 10));
    }

    @Test
    void memberThatJoinsOrLeavesMovesOnlyItsOwnShareWhateverTheOrder() {
        List<String> with = owners(addresses(5));
        for (String member : addresses(5)) {
            List<String> rest = new ArrayList<>(addresses(5));
            rest.remove(member);
            Collections.reverse(rest);
            List<String> without = owners(rest);

            int[] moved = IntStream.range(0, SHARDS)
                    .filter(shard -> !with.get(shard).equals(without.get(shard)))
                    .toArray();

            assertThat(IntStream.of(moved).mapToObj(with::get)).containsOnly(member);
            assertThat(IntStream.of(moved).mapToObj(without::get)).hasSameElementsAs(rest);
        }
    }

    private static List<String> owners(List<String> addresses) {
        return IntStream.of(Rendezvous.assign(addresses, SHARDS))
                .mapToObj(addresses::get)
                .toList();
    }

    private static List<String> addresses(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> "127.0.0.1:" + (7071 + i))
                .toList();
    }
}
