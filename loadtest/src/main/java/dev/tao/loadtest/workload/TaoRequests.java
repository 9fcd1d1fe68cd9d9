package dev.tao.loadtest.workload;

/** Picks each read's list by the answer that it should give, so that answers have the published sizes. */
final class TaoRequests extends SkewedRequests {
    private static final double EMPTY_RANGES = .69;
    private static final double EMPTY_GETS = .80;
    private static final double EMPTY_COUNTS = .45;
    private static final double EMPTY_TIME_RANGES = .98;
    private static final double HUGE_COUNTS = .01;
    private static final double LIMIT_OF_ONE = .12;
    /** Of non-empty answers 64% hold one edge, those cut short by their limit included, and 1% over 100. */
    private static final double SINGLE_LISTS = (.64 - LIMIT_OF_ONE) / (1 - LIMIT_OF_ONE);

    private static final double LONG_LISTS = .01 / (1 - LIMIT_OF_ONE);
    static final int USUAL_LIMIT = 1000;

    private final Zipf emptyList = lists(0, 0);
    private final Zipf singleList = lists(1, 1);
    private final Zipf shortList = lists(2, 100);
    private final Zipf longList = lists(101, Integer.MAX_VALUE);
    private final int listsOfSeveral = Math.max(1, graph.listsLongerThan(1));

    TaoRequests(SyntheticGraph graph, StreamState state) {
        super(graph, state, SizeDistribution.TAO);
    }

    @Override
    Request onList(Operation operation) {
        return switch (operation) {
            case ASSOC_RANGE -> Request.range(graph.atype(), graph.id(rangeNode()), limit(state));
            case ASSOC_COUNT -> Request.of(operation, graph.atype(), graph.id(countNode()), 0);
            case ASSOC_GET ->
                state.chance(EMPTY_GETS)
                        ? Request.of(operation, graph.atype(), graph.id(anyList.next(random)), graph.id(-2))
                        : getPresentEdge();
            case ASSOC_TIME_RANGE -> timeRange();
            // Only lists of several edges grow, which preserves the published shares of empty and single answers.
            default -> addSpareEdge(random.nextInt(listsOfSeveral));
        };
    }

    static int limit(StreamState state) {
        return state.chance(LIMIT_OF_ONE) ? 1 : USUAL_LIMIT;
    }

    private int rangeNode() {
        if (state.chance(EMPTY_RANGES)) {
            return emptyList.next(random);
        }
        double point = random.nextDouble();
        return (point < SINGLE_LISTS ? singleList : point < 1 - LONG_LISTS ? shortList : longList).next(random);
    }

    private int countNode() {
        double point = random.nextDouble();
        return point < HUGE_COUNTS ? 0 : (point < 1 - EMPTY_COUNTS ? filledList : emptyList).next(random);
    }

    /** Asks what is new since some time, which mostly is nothing. */
    private Request timeRange() {
        boolean empty = state.chance(EMPTY_TIME_RANGES);
        int node = (empty ? anyList : filledList).next(random);
        long low = empty ? SyntheticGraph.END_MILLIS : graph.time(node, 0);
        return Request.timeRange(graph.atype(), graph.id(node), SyntheticGraph.END_MILLIS, low, limit(state));
    }
}
