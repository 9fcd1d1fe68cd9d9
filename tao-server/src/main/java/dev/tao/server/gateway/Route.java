package dev.tao.server.gateway;

import io.vertx.core.http.HttpMethod;
import java.util.List;

/** A method and a path, where a segment in braces stands for the argument of that name. */
record Route(HttpMethod method, List<Segment> segments) {
    record Segment(String text, boolean isArgument) {}

    /** From text such as {@code GET /v1/objects/{id}}. */
    static Route of(String line) {
        int space = line.indexOf(' ');
        List<Segment> segments = RequestTarget.parse(line.substring(space + 1)).segments().stream()
                .map(text -> text.startsWith("{")
                        ? new Segment(text.substring(1, text.length() - 1), true)
                        : new Segment(text, false))
                .toList();
        return new Route(HttpMethod.valueOf(line.substring(0, space)), segments);
    }

    boolean matches(List<String> path) {
        if (path.size() != segments.size()) {
            return false;
        }
        for (int i = 0; i < path.size(); i++) {
            Segment segment = segments.get(i);
            if (segment.isArgument() ? path.get(i).isEmpty() : !segment.text().equals(path.get(i))) {
                return false;
            }
        }
        return true;
    }

    List<String> arguments() {
        return segments.stream().filter(Segment::isArgument).map(Segment::text).toList();
    }
}
