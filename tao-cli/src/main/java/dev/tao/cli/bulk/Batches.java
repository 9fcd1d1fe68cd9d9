package dev.tao.cli.bulk;

import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;

/** Divides work into batches. */
public final class Batches {
    private Batches() {}

    public static <T> List<List<T>> of(Collection<T> items, int sizeMax) {
        List<T> all = List.copyOf(items);
        return IntStream.iterate(0, first -> first < all.size(), first -> first + sizeMax)
                .mapToObj(first -> all.subList(first, Math.min(all.size(), first + sizeMax)))
                .toList();
    }
}
