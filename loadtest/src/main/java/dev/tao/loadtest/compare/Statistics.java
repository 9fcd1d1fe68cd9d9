package dev.tao.loadtest.compare;

import java.util.List;
import java.util.function.ToDoubleFunction;

/** Medians and percentiles of a few figures. */
final class Statistics {
    private Statistics() {}

    static double median(List<Double> figures) {
        return median(figures, Double::doubleValue);
    }

    /** Of an even number, it is the mean of the middle two. */
    static <T> double median(List<T> items, ToDoubleFunction<T> figure) {
        double[] sorted = items.stream().mapToDouble(figure).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    /** By nearest rank, so it is one of the figures. */
    static double p99(List<Double> figures) {
        return figures.stream().sorted().toList().get((int) Math.ceil(0.99 * figures.size()) - 1);
    }
}
