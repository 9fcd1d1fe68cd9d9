package dev.tao.loadtest.compare;

import java.util.Collection;
import java.util.List;
import java.util.Locale;

/** The ratios as bars on a logarithmic axis that start at 1, each with marks for its two targets. */
final class RatioPlot {
    private static final int WIDTH = 760;
    private static final int LEFT = 200;
    private static final int AXIS = 490;
    private static final int TOP = 56;
    private static final int ROW = 28;
    private static final double LEAST = 0.1;
    private static final double GREATEST = 100;

    private RatioPlot() {}

    static String svg(Collection<Results.Row> rows) {
        int bottom = TOP + ROW * rows.size();
        var svg = new StringBuilder(String.format(Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" font-family="sans-serif" font-size="13">
                <title>tao over each peer</title>
                <rect width="100%%" height="100%%" fill="white"/>
                <text x="%3$d" y="22" font-weight="bold">tao over each peer; further right is better</text>
                <text x="%3$d" y="42" fill="#555">solid mark: must reach; dashed mark: aim; orange bar: short of the must</text>
                """, WIDTH, bottom + ROW, LEFT));
        for (String tick : List.of("0.1", "0.2", "0.5", "1", "2", "5", "10", "20", "50", "100")) {
            svg.append(String.format(
                    Locale.ROOT,
                    """
                    <path d="M%1$d %2$dV%3$d" stroke="%4$s"/><text x="%1$d" y="%5$d" text-anchor="middle" fill="#555">%6$s×</text>
                    """,
                    x(Double.parseDouble(tick)),
                    TOP,
                    bottom,
                    tick.equals("1") ? "#777" : "#e4e4e4",
                    bottom + 16,
                    tick));
        }
        int y = TOP + ROW / 2;
        for (Results.Row row : rows) {
            svg.append(String.format(
                    Locale.ROOT,
                    """
                    <g transform="translate(0 %d)"><text x="%d" y="4" text-anchor="end">%s</text>
                    <path d="M%d 0H%d" stroke="%s" stroke-width="14"/>
                    <path d="M%d -11v22" stroke="black" stroke-width="2"/><path d="M%d -11v22" stroke="black" stroke-width="2" stroke-dasharray="3 2"/>
                    <text x="%d" y="4" text-anchor="end" font-weight="bold">%.2f×</text></g>
                    """,
                    y,
                    LEFT - 10,
                    row.ratio().label(),
                    x(1),
                    x(row.value()),
                    row.value() < row.ratio().must ? "#e69f00" : "#56a0d3",
                    x(row.ratio().must),
                    x(row.ratio().aim),
                    WIDTH - 10,
                    row.value()));
            y += ROW;
        }
        return svg.append("</svg>\n").toString();
    }

    private static int x(double ratio) {
        double along = Math.log(ratio / LEAST) / Math.log(GREATEST / LEAST);
        return LEFT + (int) Math.round(AXIS * Math.max(0, Math.min(1, along)));
    }
}
