package dev.tao.loadtest.workload;

import static dev.tao.loadtest.workload.Operation.ASSOC_ADD;
import static dev.tao.loadtest.workload.Operation.ASSOC_CHANGE_TYPE;
import static dev.tao.loadtest.workload.Operation.ASSOC_COUNT;
import static dev.tao.loadtest.workload.Operation.ASSOC_DELETE;
import static dev.tao.loadtest.workload.Operation.ASSOC_GET;
import static dev.tao.loadtest.workload.Operation.ASSOC_RANGE;
import static dev.tao.loadtest.workload.Operation.ASSOC_TIME_RANGE;
import static dev.tao.loadtest.workload.Operation.OBJ_ADD;
import static dev.tao.loadtest.workload.Operation.OBJ_DELETE;
import static dev.tao.loadtest.workload.Operation.OBJ_GET;
import static dev.tao.loadtest.workload.Operation.OBJ_UPDATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.tao.schema.LoadTestTypes;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class WorkloadTest {
    private static final int NODES = 600_000;
    private static final long NOW = SyntheticGraph.END_MILLIS + 1_000_000;

    private static List<Request> draw(Workload workload, Graph graph, int count) {
        return Stream.generate(workload.requests(graph, 7, NOW)).limit(count).toList();
    }

    private static <T> double percent(Collection<T> all, Predicate<T> some) {
        return 100.0 * all.stream().filter(some).count() / all.size();
    }

    private static List<Request> only(List<Request> requests, Operation operation) {
        return requests.stream()
                .filter(request -> request.operation() == operation)
                .toList();
    }

    private static void assertShares(List<Request> requests, double tolerance, Map<Operation, Double> published) {
        published.forEach((operation, share) -> assertThat(
                        percent(requests, request -> request.operation() == operation))
                .as(operation.label())
                .isCloseTo(share, within(tolerance)));
    }

    @Test
    void theTaoMixHasThePublishedSharesAndAnswers() {
        var graph = SyntheticGraph.tao(NODES, 1);
        Map<Long, Integer> nodes =
                IntStream.range(0, NODES).boxed().collect(Collectors.toMap(node -> graph.id(node), node -> node));
        Function<Request, Integer> degree = request -> graph.degree(nodes.get(request.id1()));
        List<Request> all = draw(Workload.TAO, graph, 500_000);

        assertShares(
                all,
                .3,
                Map.of(ASSOC_RANGE, 40.9, OBJ_GET, 28.9, ASSOC_GET, 15.7, ASSOC_COUNT, 11.7, ASSOC_TIME_RANGE, 2.8));
        List<Request> writes =
                all.stream().filter(request -> request.operation().writes()).toList();
        assertThat(100.0 * writes.size() / all.size()).isCloseTo(.2, within(.02));
        assertShares(writes, 4, Map.of(ASSOC_ADD, 52.0, OBJ_UPDATE, 20.5, OBJ_ADD, 16.4, ASSOC_DELETE, 8.2));

        List<Request> ranges = only(all, ASSOC_RANGE);
        List<Integer> sizes = ranges.stream()
                .map(range -> Math.min(range.limit(), degree.apply(range)))
                .toList();
        List<Integer> filled = sizes.stream().filter(size -> size > 0).toList();
        assertThat(percent(ranges, range -> range.limit() == 1)).isCloseTo(12, within(.5));
        assertThat(percent(sizes, size -> size == 0)).isCloseTo(69, within(.5));
        assertThat(percent(filled, size -> size == 1)).isCloseTo(64, within(1.0));
        assertThat(percent(filled, size -> size > 100)).isCloseTo(1, within(.2));
        assertThat(percent(only(all, ASSOC_COUNT), count -> degree.apply(count) == 0))
                .isCloseTo(45, within(1.0));
        assertThat(percent(only(all, ASSOC_COUNT), count -> degree.apply(count) > 500_000))
                .isCloseTo(1, within(.2));
        assertThat(percent(
                        only(all, ASSOC_GET).subList(0, 10_000),
                        get -> IntStream.range(0, degree.apply(get))
                                .noneMatch(edge -> graph.id2(nodes.get(get.id1()), edge) == get.id2())))
                .isCloseTo(80, within(1.5));
        assertThat(percent(
                        only(all, ASSOC_TIME_RANGE),
                        range -> degree.apply(range) == 0 || graph.time(nodes.get(range.id1()), 0) < range.low()))
                .isCloseTo(98, within(.5));
    }

    @Test
    void payloadsHaveThePublishedSizes() {
        var tao = SyntheticGraph.tao(20_000, 1);
        assertThat(tao.objects()
                        .mapToInt(item -> item.payload().size())
                        .average()
                        .orElseThrow())
                .isCloseTo(673, withinPercentage(3));
        List<Integer> sizes = tao.edges().map(link -> link.payload().size()).toList();
        assertThat(percent(sizes, size -> size == 0)).isCloseTo(40, within(1.0));
        assertThat(sizes.stream()
                        .mapToInt(size -> size)
                        .filter(size -> size > 0)
                        .average()
                        .orElseThrow())
                .isCloseTo(98, withinPercentage(3));
        var linkbench = SyntheticGraph.linkbench(20_000, 1);
        assertThat(percent(linkbench.objects().toList(), item -> item.payload().size() <= 128))
                .isCloseTo(50, within(1.5));
    }

    @Test
    void linkbenchHasThePublishedSharesDegreesAndPopularity() {
        var graph = SyntheticGraph.linkbench(100_000, 1);
        List<Integer> degrees =
                IntStream.range(0, graph.nodes()).mapToObj(graph::degree).toList();
        Map.of(0, 45.0, 3, 92.0, 10, 98.3, 100, 99.83, 10_000, 99.995)
                .forEach((most, share) ->
                        assertThat(percent(degrees, degree -> degree <= most)).isCloseTo(share, within(.002)));
        List<Request> all = draw(Workload.LINKBENCH, graph, 400_000);
        assertShares(
                all,
                .3,
                Map.of(
                        ASSOC_RANGE,
                        50.7,
                        OBJ_GET,
                        12.9,
                        ASSOC_ADD,
                        17.0,
                        OBJ_UPDATE,
                        7.4,
                        ASSOC_COUNT,
                        4.9,
                        ASSOC_DELETE,
                        3.0,
                        OBJ_ADD,
                        2.6,
                        OBJ_DELETE,
                        1.0,
                        ASSOC_GET,
                        .5));
        Map.of(ASSOC_RANGE, .8, OBJ_GET, .62).forEach((operation, exponent) -> {
            List<Request> some = only(all, operation);
            double hottest =
                    some.stream().collect(Collectors.groupingBy(Request::id1, Collectors.counting())).values().stream()
                            .sorted(Comparator.reverseOrder())
                            .limit(100)
                            .mapToLong(count -> count)
                            .sum();
            assertThat(hottest / some.size())
                    .isCloseTo(harmonic(100, exponent) / harmonic(graph.nodes(), exponent), withinPercentage(8));
        });
    }

    private static double harmonic(int ranks, double exponent) {
        return IntStream.rangeClosed(1, ranks)
                .mapToDouble(rank -> Math.pow(rank, -exponent))
                .sum();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 7, 2000})
    void aSeedFixesTheRequestsAndNoneRemovesPartOfTheGraph(int nodes) {
        for (Workload workload : Workload.values()) {
            SyntheticGraph graph = workload.graph(nodes, 20, 3);
            Set<List<Long>> rows = new HashSet<>();
            graph.edges()
                    .forEach(link -> assertThat(rows.add(List.of(link.id1(), link.id2())))
                            .isTrue());
            graph.objects().forEach(item -> rows.add(List.of(item.id(), 0L)));
            List<Request> requests = draw(workload, graph, 20_000);
            assertThat(requests.equals(draw(workload, workload.graph(nodes, 20, 3), 20_000)))
                    .isTrue();
            assertThat(requests).allMatch(request -> request.type().startsWith(LoadTestTypes.PREFIX));
            assertThat(requests.stream()
                            .filter(request -> Set.of(ASSOC_DELETE, OBJ_DELETE, ASSOC_CHANGE_TYPE)
                                    .contains(request.operation())))
                    .noneMatch(removal -> rows.contains(List.of(removal.id1(), removal.id2())));
        }
    }

    @Test
    void graphsOfOtherShapesSizesOrSeedsShareNoId() {
        assertThat(Stream.of(
                                SyntheticGraph.tao(1000, 1),
                                SyntheticGraph.tao(1000, 2),
                                SyntheticGraph.tao(1001, 1),
                                SyntheticGraph.linkbench(1000, 1),
                                SyntheticGraph.uniform(1000, 20, 1),
                                SyntheticGraph.uniform(1000, 21, 1))
                        .flatMap(graph -> IntStream.range(0, 1000).mapToObj(graph::id))
                        .distinct()
                        .count())
                .isEqualTo(6000);
    }

    @ParameterizedTest
    @EnumSource(value = Workload.class, mode = EnumSource.Mode.EXCLUDE, names = "ADD")
    void anImportedGraphIsOnlyReadAndOnlyWithinItsIds(Workload workload) {
        assertThat(draw(workload, new ImportedGraph("friend", null, 5, 9, false), 10_000))
                .allMatch(request -> !request.operation().writes()
                        && request.type().equals("friend")
                        && request.id1() >= 5
                        && request.id1() <= 9);
    }
}
