package dev.tao.system.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Small random edits, which make other inputs from a target's valid ones. */
final class Damage {
    private static final Pattern WORD = Pattern.compile("\\w{2,30}|\\p{Punct}");
    private static final List<String> EXTREMES = List.of(
            "-1",
            "0",
            "2147483648",
            "9223372036854775807",
            "9223372036854775808",
            "-9223372036854775808",
            "1e999",
            "null",
            "\"\"",
            "[]",
            "{}");
    private static final byte[] LARGEST_SMALL =
            new ByteWriter().varint(Integer.MAX_VALUE).toArray();

    private final List<Blob> words;

    Damage(List<Blob> seeds) {
        words = Stream.concat(
                        EXTREMES.stream(),
                        seeds.stream()
                                .flatMap(seed -> WORD.matcher(new String(seed.array(), ISO_8859_1))
                                        .results())
                                .map(MatchResult::group))
                .distinct()
                .map(Blob::utf8)
                .toList();
    }

    /** What a parser of text is likelier to take than noise. */
    List<Blob> words() {
        return words;
    }

    /** Replaces a few bytes, or the whole tail, with noise, with nothing, with a word or with a huge length. */
    byte[] apply(byte[] input, Random random) {
        int from = random.nextInt(input.length + 1);
        int to = random.nextInt(8) == 0 ? input.length : Math.min(input.length, from + random.nextInt(3));
        byte[] noise = new byte[random.nextBoolean() ? to - from : random.nextInt(3)];
        random.nextBytes(noise);
        byte[] replacement = switch (random.nextInt(8)) {
            case 0 -> LARGEST_SMALL;
            case 1, 2 -> words.get(random.nextInt(words.size())).array();
            default -> noise;
        };
        return new ByteWriter()
                .raw(input, 0, from)
                .raw(replacement)
                .raw(input, to, input.length - to)
                .toArray();
    }
}
