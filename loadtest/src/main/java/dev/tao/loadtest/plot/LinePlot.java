package dev.tao.loadtest.plot;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lines over two axes, with a legend. A point that its axes cannot show, such as zero on a log scale, is left out. */
public record LinePlot(String title, Axis x, Axis y, List<Series> series) {
    /** One point, in the axes' values. */
    public record Point(double x, double y) {}

    /**
     * One line, through its points in the order given.
     *
     * @param style from 0 to 11. Give a thing the same one in every plot.
     */
    public record Series(String name, int style, List<Point> points) {}

    private static final int LEFT = 64;
    private static final int RIGHT_MARGIN = 40;
    private static final int TOP = 44;
    private static final int BOTTOM = 324;
    private static final int LEGEND_TOP = 386;
    private static final int LEGEND_ROW = 20;
    private static final int LEGEND_COLUMN = 175;
    private static final int LETTER_WIDTH = 8;
    private static final int MARKS_MAX = 8;

    /** An axis fitted to the data and laid between two pixels. */
    private record Ruler(NavigableMap<Double, String> ticks, int from, int to) {
        double pixel(double position) {
            return from + (to - from) * (position - ticks.firstKey()) / (ticks.lastKey() - ticks.firstKey());
        }
    }

    /** Its text has the same size at any width, which is in pixels. */
    public String toSvg(int width) {
        Ruler across = fit(x, Point::x, LEFT, width - RIGHT_MARGIN);
        Ruler up = fit(y, Point::y, BOTTOM, TOP);
        int columns = Math.max(1, width / LEGEND_COLUMN);
        var svg = new StringBuilder(format(
                "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %d\" role=\"img\" font-family=\"sans-serif\""
                        + " font-size=\"12\" fill=\"#222\"><title>%s</title><rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
                width, LEGEND_TOP + LEGEND_ROW * ((series.size() + columns - 1) / columns), Markup.escape(title)));
        svg.append(text(LEFT, 24, "font-size=\"15\" font-weight=\"bold\"", title))
                .append(axes(across, up));
        for (int index = 0; index < series.size(); index++) {
            int row = index / columns;
            svg.append(line(series.get(index), across, up))
                    .append(legend(
                            series.get(index), LEGEND_COLUMN * (index % columns), LEGEND_TOP + LEGEND_ROW * row));
        }
        return svg.append("</svg>\n").toString();
    }

    /** A label that would touch the one before it, or pass the edge, is left out. */
    private String axes(Ruler across, Ruler up) {
        var svg = new StringBuilder();
        double takenUpTo = 0;
        for (Map.Entry<Double, String> tick : across.ticks().entrySet()) {
            double at = across.pixel(tick.getKey());
            double half = LETTER_WIDTH * tick.getValue().length() / 2.0;
            svg.append(format("<path d=\"M%.1f %dV%d\" stroke=\"#ddd\"/>", at, TOP, BOTTOM));
            if (at - half >= takenUpTo && at + half <= across.to() + RIGHT_MARGIN) {
                svg.append(text(at, BOTTOM + 18, "text-anchor=\"middle\"", tick.getValue()));
                takenUpTo = at + half;
            }
        }
        up.ticks()
                .forEach((at, label) -> svg.append(
                                format("<path d=\"M%d %.1fH%d\" stroke=\"#ddd\"/>", LEFT, up.pixel(at), across.to()))
                        .append(text(LEFT - 8, up.pixel(at) + 4, "text-anchor=\"end\"", label)));
        return svg.append(text((LEFT + across.to()) / 2.0, BOTTOM + 38, "text-anchor=\"middle\"", x.title()))
                .append(text(-(TOP + BOTTOM) / 2.0, 12, "text-anchor=\"middle\" transform=\"rotate(-90)\"", y.title()))
                .toString();
    }

    /** Lines of many points start their marks at different ones, so that those do not hide each other. */
    private String line(Series line, Ruler across, Ruler up) {
        LineStyle style = LineStyle.numbered(line.style());
        List<Point> pixels = shown(line)
                .map(point -> new Point(across.pixel(x.position(point.x())), up.pixel(y.position(point.y()))))
                .toList();
        int step = Math.max(1, pixels.size() / MARKS_MAX);
        return IntStream.iterate(line.style() % step, index -> index < pixels.size(), index -> index + step)
                .mapToObj(index -> style.mark(pixels.get(index)))
                .collect(Collectors.joining("", style.line(pixels), "\n"));
    }

    private static String legend(Series line, double left, double middle) {
        LineStyle style = LineStyle.numbered(line.style());
        return "<g class=\"legend\">" + style.line(List.of(new Point(left, middle), new Point(left + 44, middle)))
                + style.mark(new Point(left + 38, middle))
                + text(left + 50, middle + 4, "", line.name()) + "</g>\n";
    }

    private Ruler fit(Axis axis, ToDoubleFunction<Point> value, int from, int to) {
        DoubleSummaryStatistics positions = series.stream()
                .flatMap(this::shown)
                .mapToDouble(value)
                .map(axis::position)
                .summaryStatistics();
        return new Ruler(
                positions.getCount() == 0 ? axis.ticks(0, 1) : axis.ticks(positions.getMin(), positions.getMax()),
                from,
                to);
    }

    private Stream<Point> shown(Series line) {
        return line.points().stream()
                .filter(point -> Double.isFinite(x.position(point.x())) && Double.isFinite(y.position(point.y())));
    }

    private static String text(double atX, double atY, String attributes, String text) {
        return format("<text x=\"%.1f\" y=\"%.1f\" %s>%s</text>\n", atX, atY, attributes, Markup.escape(text));
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
