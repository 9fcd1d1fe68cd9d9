package dev.tao.loadtest.workload;

import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Supplier;

/** Picks each request's operation by weight, and has a factory fill in the rest. */
final class OperationMix implements Supplier<Request> {
    private final Operation[] operations;
    private final double[] runningTotals;
    private final SplittableRandom random;
    private final Function<Operation, Request> requestFactory;

    OperationMix(Map<Operation, Double> weights, StreamState state, Function<Operation, Request> requestFactory) {
        this.operations = weights.keySet().toArray(Operation[]::new);
        this.runningTotals = Arrays.stream(operations).mapToDouble(weights::get).toArray();
        Arrays.parallelPrefix(runningTotals, Double::sum);
        this.random = state.random();
        this.requestFactory = requestFactory;
    }

    @Override
    public Request get() {
        double point = random.nextDouble(runningTotals[runningTotals.length - 1]);
        int picked = 0;
        while (point >= runningTotals[picked]) {
            picked++;
        }
        return requestFactory.apply(operations[picked]);
    }
}
