package dev.tao.loadtest.history;

/** Derives one schema's YAML from another's. */
public final class SchemaText {
    private SchemaText() {}

    /**
     * Applies the replacements in order.
     *
     * @param pairs each an old text, followed by its new one
     * @throws IllegalArgumentException unless each old text occurs exactly once
     */
    public static String edit(String schema, String... pairs) {
        String edited = schema;
        for (int i = 0; i < pairs.length; i += 2) {
            int at = edited.indexOf(pairs[i]);
            if (at < 0 || at != edited.lastIndexOf(pairs[i])) {
                throw new IllegalArgumentException("\"" + pairs[i] + "\" must occur exactly once in:\n" + edited);
            }
            edited = edited.replace(pairs[i], pairs[i + 1]);
        }
        return edited;
    }
}
