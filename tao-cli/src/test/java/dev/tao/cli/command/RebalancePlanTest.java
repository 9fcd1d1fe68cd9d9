package dev.tao.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RebalancePlanTest {
    @Test
    void anyLayoutEndsEvenInTheFewestMoves() {
        var random = new Random(1);
        for (int round = 0; round < 500; round++) {
            int databases = 1 + random.nextInt(5);
            Map<String, List<Integer>> shards = new LinkedHashMap<>();
            IntStream.range(0, databases).forEach(i -> shards.put("db" + i, new ArrayList<>()));
            IntStream.range(0, random.nextInt(40))
                    .forEach(shard -> shards.get("db" + random.nextInt(1 + random.nextInt(databases)))
                            .add(shard));
            Set<String> drained = shards.keySet().stream()
                    .skip(1)
                    .filter(name -> random.nextInt(3) == 0)
                    .collect(Collectors.toSet());

            List<RebalancePlan.Step> steps = RebalancePlan.plan(shards, drained);
            for (RebalancePlan.Step step : steps) {
                assertThat(shards.get(step.from()).remove((Object) step.shard()))
                        .isTrue();
                shards.get(step.to()).add(step.shard());
            }

            drained.forEach(name -> assertThat(shards.get(name)).isEmpty());
            var sizes = shards.keySet().stream()
                    .filter(name -> !drained.contains(name))
                    .mapToInt(name -> shards.get(name).size())
                    .summaryStatistics();
            assertThat(sizes.getMax() - sizes.getMin()).isLessThan(2);
            assertThat(steps)
                    .noneMatch(step ->
                            steps.stream().anyMatch(other -> other.from().equals(step.to())));
            assertThat(RebalancePlan.plan(shards, drained)).isEmpty();
        }
    }
}
