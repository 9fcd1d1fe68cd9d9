package dev.tao.cli.draft;

import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** The English of table and column names. A wrong guess costs only an odd name, so the rules are few. */
final class Words {
    private static final Pattern UNCOUNTABLE =
            Pattern.compile(".*(news|series|species|data|media|info|staff|analytics|statistics|sms|dns|tls|_os)");
    private static final Pattern SINGULAR_IN_S =
            Pattern.compile(".*(ss|sis|ous|status|alias|canvas|campus|bonus|virus|(^|_)bus)");
    private static final Pattern SINGULAR_IN_E = Pattern.compile(".*(movie|cookie|cache|niche|(^|_)tie)");
    private static final Map<String, String> IRREGULAR = Map.of(
            "person",
            "people",
            "child",
            "children",
            "index",
            "indices",
            "analysis",
            "analyses",
            "quiz",
            "quizzes",
            "shelf",
            "shelves",
            "hero",
            "heroes");

    private Words() {}

    /** Returns a name's words in lower-case ASCII, joined by {@code _}. That may be empty. */
    static String snakeCase(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFKD)
                .replaceAll("\\p{M}", "")
                .replaceAll("(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})", "_")
                .replaceAll("[^A-Za-z0-9]+", "_")
                .replaceAll("^_|_$", "")
                .toLowerCase(Locale.ROOT);
    }

    /** Returns the first word, with its {@code _}, if all the names start with it and go on. Otherwise it returns empty. */
    static String sharedPrefix(List<String> names) {
        String prefix =
                names.size() < 2 ? "" : names.get(0).substring(0, names.get(0).indexOf('_') + 1);
        return names.stream().allMatch(name -> name.startsWith(prefix)) ? prefix : "";
    }

    static String singular(String name) {
        for (var irregular : IRREGULAR.entrySet()) {
            if (name.endsWith(irregular.getValue())) {
                return withoutEnd(name, irregular.getValue().length()) + irregular.getKey();
            }
        }
        if (!name.matches(".*[a-z]{2}s")
                || UNCOUNTABLE.matcher(name).matches()
                || SINGULAR_IN_S.matcher(name).matches()) {
            return name;
        }
        if (!name.endsWith("es") || SINGULAR_IN_E.matcher(withoutEnd(name, 1)).matches()) {
            return withoutEnd(name, 1);
        }
        String stem = withoutEnd(name, 2);
        if (stem.endsWith("i")) {
            return withoutEnd(stem, 1) + "y";
        }
        return stem.matches(".*(x|ch|sh)") || (SINGULAR_IN_S.matcher(stem).matches() && !stem.endsWith("ous"))
                ? stem
                : stem + "e";
    }

    /** A name that is a plural already stays as it is. */
    static String plural(String name) {
        if (!singular(name).equals(name) || UNCOUNTABLE.matcher(name).matches() || !name.matches(".*[a-z]")) {
            return name;
        }
        for (var irregular : IRREGULAR.entrySet()) {
            if (name.endsWith(irregular.getKey())) {
                return withoutEnd(name, irregular.getKey().length()) + irregular.getValue();
            }
        }
        if (name.matches(".*[^aeiou]y")) {
            return withoutEnd(name, 1) + "ies";
        }
        return name + (name.matches(".*(s|x|ch|sh)") ? "es" : "s");
    }

    private static String withoutEnd(String name, int chars) {
        return name.substring(0, name.length() - chars);
    }
}
