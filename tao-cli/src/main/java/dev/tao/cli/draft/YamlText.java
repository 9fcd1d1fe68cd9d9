package dev.tao.cli.draft;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes a name so that it is only text, and on one line, in a value or in a comment. */
final class YamlText {
    private static final Pattern PLAIN = Pattern.compile("(?!(?i:null|true|false)$)[A-Za-z_][A-Za-z0-9_]*");

    /** SnakeYAML's emitter leaves some of these raw, such as DEL, which its own parser refuses. MySQL's names end at U+FFFF. */
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}]");

    private YamlText() {}

    static String of(String name) {
        if (PLAIN.matcher(name).matches()) {
            return name;
        }
        return '"'
                + UNPRINTABLE
                        .matcher(name.replaceAll("[\"\\\\]", "\\\\$0"))
                        .replaceAll(found -> Matcher.quoteReplacement(
                                "\\u%04x".formatted((int) found.group().charAt(0))))
                + '"';
    }

    static String of(List<String> names) {
        return names.stream().map(YamlText::of).collect(Collectors.joining(", "));
    }
}
