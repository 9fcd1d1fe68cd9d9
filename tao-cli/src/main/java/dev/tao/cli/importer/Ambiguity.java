package dev.tao.cli.importer;

import static java.util.stream.Collectors.joining;

import dev.tao.schema.TaoException;
import java.util.List;
import java.util.stream.Stream;

/**
 * Input that can be read in more than one way. Within the sample it stops the import; after that it makes one row bad.
 */
final class Ambiguity extends RuntimeException {
    private static final long serialVersionUID = 1;

    /**
     * One way to resolve the ambiguity.
     *
     * @param condition completes "if ..."
     * @param flags each a single argument, as in {@code --date-order=dmy}
     */
    record Choice(String condition, List<String> flags) {
        Choice(String condition, String flag) {
            this(condition, List.of(flag));
        }

        Choice and(Choice other) {
            return new Choice(
                    condition + ", and " + other.condition,
                    Stream.concat(flags.stream(), other.flags.stream()).toList());
        }
    }

    private final String problem;
    private final transient List<Choice> choices;

    /** {@code choices} is empty if no flag can resolve it, and the source must be changed. */
    Ambiguity(String problem, List<Choice> choices) {
        this.problem = problem;
        this.choices = choices;
    }

    /** {@code readings} completes the message "could be ...". */
    static Ambiguity ofValue(String name, String text, String readings, Choice... choices) {
        return new Ambiguity(name + " " + TaoException.quote(text) + " could be " + readings, List.of(choices));
    }

    String problem() {
        return problem;
    }

    List<Choice> choices() {
        return choices;
    }

    @Override
    public String getMessage() {
        return choices.isEmpty()
                ? problem
                : choices.stream()
                        .map(choice -> CommandSuggester.forShell(choice.flags) + " if " + choice.condition)
                        .collect(joining(", or ", problem + "; give ", ""));
    }
}
