package dev.tao.server.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.regex.Pattern;

/** Sends what a line of curl for {@code localhost:7070} would, to a test's own gateway. */
public final class Curl {
    private static final Pattern WORD = Pattern.compile("'[^']*'|\\S+");

    private Curl() {}

    public static Http.Response send(Http http, String arguments) {
        Map<String, String> options = new HashMap<>();
        Iterator<String> words = WORD.matcher(arguments)
                .results()
                .map(word -> word.group().replace("'", ""))
                .iterator();
        while (words.hasNext()) {
            String word = words.next();
            options.put(word.startsWith("-") ? word : "url", word.startsWith("-") ? words.next() : word);
        }
        assertThat(options.keySet()).isSubsetOf("url", "-X", "-d", "-H");
        return http.send(
                options.getOrDefault("-X", options.containsKey("-d") ? "POST" : "GET"),
                options.get("url").replace("localhost:7070", ""),
                options.getOrDefault("-d", ""),
                options.getOrDefault("-H", "Accept: */*").split(": ", 2));
    }
}
