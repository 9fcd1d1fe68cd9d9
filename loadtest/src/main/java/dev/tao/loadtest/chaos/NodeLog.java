package dev.tao.loadtest.chaos;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds in a node's output what no fault should cause: an error, or a stack trace. */
final class NodeLog {
    private static final int LINES_SHOWN = 6;

    /** An entry begins with its time, unless the JVM wrote it. */
    private static final Pattern ENTRY_START = Pattern.compile("(?m)^(?=\\d{4}-\\d\\d-\\d\\dT|Exception in thread )");

    private static final Pattern ALARMING = Pattern.compile("\\A\\S+ ERROR |\\n\\s+at \\S+\\(");

    /** Vert.x takes a frozen process for a blocked thread, and prints that thread's stack. */
    private static final Pattern AFTER_A_FREEZE = Pattern.compile("\\S+ WARN \\S*BlockedThreadChecker ");

    private NodeLog() {}

    /** Returns the first lines of each such log entry. */
    static List<String> unexpectedErrors(String output) {
        return ENTRY_START
                .splitAsStream(output)
                .filter(entry -> ALARMING.matcher(entry).find()
                        && !AFTER_A_FREEZE.matcher(entry).lookingAt())
                .map(entry -> entry.lines().limit(LINES_SHOWN).collect(Collectors.joining("\n")))
                .toList();
    }
}
