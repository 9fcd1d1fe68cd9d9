package dev.tao.loadtest.plot;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * How a line is drawn. Each has a colour of its own, and also its own pair of dashes and marker, for readers who cannot
 * tell the colours apart.
 */
record LineStyle(String colour, String dashes, String marker) {
    private static final List<String> COLOURS = List.of(
            "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000", "#882255", "#999933",
            "#332288", "#888888", "#8c510a");

    /** Their numbers share no factor, so twelve styles have twelve pairs. */
    private static final List<String> DASHES = List.of("none", "8 3", "2 3", "8 3 2 3");

    /** A circle, a square and a triangle, each from its centre. */
    private static final List<String> MARKERS =
            List.of("m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "m-3.5-3.5h7v7h-7z", "m0-5 5 9h-10z");

    static LineStyle numbered(int number) {
        return new LineStyle(
                COLOURS.get(number), DASHES.get(number % DASHES.size()), MARKERS.get(number % MARKERS.size()));
    }

    String line(List<LinePlot.Point> pixels) {
        return "<polyline points=\"%s\" fill=\"none\" stroke=\"%s\" stroke-width=\"2\" stroke-dasharray=\"%s\"/>\n"
                .formatted(pixels.stream().map(LineStyle::place).collect(Collectors.joining(" ")), colour, dashes);
    }

    String mark(LinePlot.Point pixel) {
        return "<path d=\"M%s%s\" fill=\"%s\"/>".formatted(place(pixel), marker, colour);
    }

    private static String place(LinePlot.Point pixel) {
        return String.format(Locale.ROOT, "%.1f,%.1f", pixel.x(), pixel.y());
    }
}
