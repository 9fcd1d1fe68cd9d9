package dev.tao.cli.importer;

import static java.util.stream.Collectors.joining;

import dev.tao.cli.importer.Ambiguity.Choice;
import dev.tao.schema.TaoException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** Turns the choices of an {@link Ambiguity} into commands that work as pasted. */
final class CommandSuggester {
    private static final Pattern SHELL_WORD = Pattern.compile("[\\w./,:=+@-]+");
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}]");
    private static final List<String> SECRET_FLAGS = List.of("--jdbc", "--token", "--admin-token", "--read-token");

    private record Trial(Choice choice, int badRows) {}

    private final ImportSource source;
    private final ImportTarget target;
    private final ReadOptions options;
    private final List<Trial> trials = new ArrayList<>();
    private final List<String> failures = new ArrayList<>();

    private CommandSuggester(ImportSource source, ImportTarget target, ReadOptions options) {
        this.source = source;
        this.target = target;
        this.options = options;
    }

    /**
     * Tests each choice on the sample, if the source can be read again, and keeps those with the fewest bad rows. A
     * choice that runs into a second ambiguity is extended with the flags that resolve that one.
     */
    static Ambiguity refine(Ambiguity ambiguity, ImportSource source, ImportTarget target, ReadOptions options) {
        String problem = "nothing was written: " + ambiguity.problem();
        if (!source.isFile() || ambiguity.choices().isEmpty()) {
            return new Ambiguity(problem, ambiguity.choices());
        }
        var suggester = new CommandSuggester(source, target, options);
        ambiguity.choices().forEach(suggester::tryChoice);
        int fewest = suggester.trials.stream()
                .mapToInt(Trial::badRows)
                .min()
                .orElseThrow(() -> TaoException.invalid(problem + "; " + suggester.failures.get(0)));
        return new Ambiguity(
                problem,
                suggester.trials.stream()
                        .filter(trial -> trial.badRows == fewest)
                        .map(Trial::choice)
                        .toList());
    }

    /** Formats each choice as a whole command, or as flags to add if the command reads a pipe or holds a secret. */
    static String commands(Ambiguity ambiguity, CommandSpec command, boolean readsPipe) {
        ParseResult typed = command.commandLine().getParseResult();
        // The launcher says how it was called, which in a checkout is ./tao.
        String program = Objects.requireNonNullElse(System.getenv("TAO_INVOKED_AS"), "tao");
        List<String> words = Stream.concat(
                        Stream.of(program), command.root().commandLine().getParseResult().originalArgs().stream())
                .toList();
        boolean whole = !readsPipe
                && SECRET_FLAGS.stream().noneMatch(typed::hasMatchedOption)
                && words.stream()
                        .noneMatch(word ->
                                word.equals("--") || UNPRINTABLE.matcher(word).find());
        String lead = whole ? "run:%n  %s ".formatted(forShell(words)) : "run it again with:%n  ".formatted();
        return ambiguity.choices().stream()
                .map(choice -> "%nIf %s, %s%s".formatted(choice.condition(), lead, forShell(choice.flags())))
                .collect(joining("", ambiguity.problem() + ".", ""));
    }

    static String forShell(List<String> words) {
        return words.stream()
                .map(word -> SHELL_WORD.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'")
                .collect(joining(" "));
    }

    private void tryChoice(Choice choice) {
        try {
            trials.add(new Trial(
                    choice, source.open(target, options.with(choice.flags())).badSampledRows()));
        } catch (Ambiguity next) {
            if (next.choices().isEmpty()) {
                failures.add(next.problem());
            }
            next.choices().forEach(further -> tryChoice(choice.and(further)));
        } catch (TaoException e) {
            failures.add("if " + choice.condition() + ", then " + e.getMessage());
        } catch (IOException e) {
            failures.add(source.describe(e));
        }
    }
}
