package dev.tao.loadtest.workload;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AggregatorTest {
    @Test
    void frontPagesHaveSkewedVotesAndDifferByUser() {
        var site = new Aggregator(4_000, 3_000, 1);
        List<Aggregator.Story> hottest = site.stories().subList(0, Aggregator.PAGE_STORIES);
        List<List<Aggregator.Row>> pages =
                IntStream.range(0, 100).mapToObj(site::frontPage).toList();
        long lastId = hottest.get(hottest.size() - 1).id();

        assertThat(hottest)
                .allMatch(story -> story.votes() >= 20)
                .anyMatch(story -> story.votes() < 100)
                .anyMatch(story -> story.votes() > 1_000);
        assertThat(site.votes())
                .hasSize(site.stories().stream()
                        .mapToInt(Aggregator.Story::votes)
                        .sum());
        assertThat(pages)
                .allMatch(page -> page.size() == Aggregator.PAGE_STORIES)
                .anyMatch(page -> page.get(page.size() - 1).id() == lastId)
                .anyMatch(page -> page.get(page.size() - 1).id() != lastId)
                .anyMatch(page -> page.stream().anyMatch(Aggregator.Row::voted));
        assertThat(new Aggregator(4_000, 3_000, 1).frontPage(99)).isEqualTo(pages.get(99));
    }
}
