package dev.tao.cli.draft;

import dev.tao.schema.LoadTestTypes;
import dev.tao.schema.SchemaFile;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Hands out names that are valid in a schema file, each once. */
final class Names {
    /** Stands for a name that has no Latin letter or digit. */
    static final String UNNAMED = "unnamed";

    private static final int CHARS_MAX = 64;

    private final Set<String> taken = new HashSet<>();

    static boolean isValid(String name) {
        return SchemaFile.isName(name) && !name.startsWith("__");
    }

    void reserve(String name) {
        taken.add(name);
    }

    /** Takes the first candidate that is free and not to be avoided, or else the last with a number. */
    String claim(List<String> candidates, Set<String> avoided) {
        String last = candidates.get(candidates.size() - 1);
        for (int i = 0; ; i++) {
            String name = i < candidates.size()
                    ? fitted(candidates.get(i), "")
                    : fitted(last, "_" + (i - candidates.size() + 2));
            if (!avoided.contains(name) && taken.add(name)) {
                return name;
            }
        }
    }

    private static String fitted(String words, String suffix) {
        String name = words.isEmpty()
                ? UNNAMED
                : Character.isDigit(words.charAt(0)) || words.startsWith(LoadTestTypes.PREFIX) ? "_" + words : words;
        return name.substring(0, Math.min(name.length(), CHARS_MAX - suffix.length())) + suffix;
    }
}
