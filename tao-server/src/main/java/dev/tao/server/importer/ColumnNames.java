package dev.tao.server.importer;

import dev.tao.schema.AssocType;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the names in a header, in a JSON line or in {@code --columns} mean for one type. */
final class ColumnNames {
    static final String FIELD_PREFIX = "fields.";

    private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{N}]");
    private static final Pattern TIME = Pattern.compile("(unix|epoch|event|created?|creation)?"
            + "(time|timestamp|ts|date|datetime|epoch|created(at|on)?)(utc|s|sec|seconds|ms|millis|us|ns)?");

    private static final Pattern ID_NAME = Pattern.compile(".*(?<!pa|val|gr)id|id.*|pk|key|no|number|item|node");
    /** In a table of edges, these number the rows and are neither end. */
    private static final Pattern ROW_KEY = Pattern.compile("|id|pk|key|no|number|index|(row|edge)(id)?");

    /** Keys of the HTTP API's replies that say nothing of the row itself. */
    private static final Set<String> API_ONLY = Set.of("version", "inverse");

    private final Schema schema;
    private final Type type;
    /** The root of the words for an edge's ends, as a pattern: "block" for blocker and blocked. */
    private final String verb;

    /** Whether the fields are in an object of their own, so that a bare "type" or "version" is never one. */
    private final boolean fieldsNested;

    ColumnNames(Schema schema, Type type) {
        this(schema, type, false);
    }

    private ColumnNames(Schema schema, Type type, boolean fieldsNested) {
        this.fieldsNested = fieldsNested;
        this.schema = schema;
        this.type = type;
        this.verb = "(follow|" + plain(type.name()).replaceFirst("(edby|ers|ing|ed|es|e|s)$", "") + ")";
    }

    ColumnNames withFieldsNested() {
        return new ColumnNames(schema, type, true);
    }

    Type type() {
        return type;
    }

    List<Column> ids() {
        return type instanceof AssocType ? List.of(Column.ID1, Column.ID2) : List.of(Column.ID);
    }

    /** The columns that {@code --columns} lists. */
    List<Column> given(List<String> names) {
        List<Column> columns = names.stream()
                .map(String::strip)
                .map(name -> name.equals("-")
                        ? Column.SKIP
                        : exact(name)
                                .orElseThrow(() -> TaoException.invalid("--columns names %s, which is none of %s or -"
                                        .formatted(TaoException.quote(name), Column.join(all())))))
                .toList();
        if (!columns.containsAll(ids())) {
            throw TaoException.invalid("--columns must include " + Column.join(ids()));
        }
        repeated(columns).ifPresent(column -> {
            throw TaoException.invalid("--columns names " + column.name() + " twice");
        });
        return columns;
    }

    /** What a file means by this name, whatever its case and punctuation. */
    Optional<Column> recognise(String name) {
        if (fieldsNested && (name.equals(typeKey()) || API_ONLY.contains(name))) {
            return Optional.of(name.equals(typeKey()) ? new Column(Column.Role.TYPE, name) : Column.SKIP);
        }
        String plain = plain(name);
        return exact(name)
                .or(() -> all().stream()
                        .filter(column -> plain(column.name()).equals(plain))
                        .findFirst())
                .or(() -> Optional.ofNullable(synonym(plain)));
    }

    /**
     * The columns of a header. Names decide; where they leave an id open and order has a meaning, it comes first.
     *
     * @param blank which columns have neither a name nor a value
     * @param shown the header, as a message shows it
     */
    List<Column> ofHeader(List<String> names, IntPredicate blank, boolean ordered, String shown) {
        List<Column> columns = new ArrayList<>();
        List<Integer> unknown = new ArrayList<>();
        boolean fromApi = isApiShape(names);
        for (int i = 0; i < names.size(); i++) {
            Optional<Column> column = blank.test(i) ? Optional.of(Column.BLANK) : recognise(names.get(i));
            if (column.isEmpty() && !(fromApi && API_ONLY.contains(names.get(i)))) {
                unknown.add(i);
            }
            columns.add(column.orElse(Column.SKIP));
        }
        List<Column> guessed =
                ids().stream().filter(id -> !columns.contains(id)).toList();
        List<Integer> candidates = ordered ? idCandidates(names, unknown, guessed.size()) : List.of();
        for (int i = 0; i < guessed.size(); i++) {
            Column id = guessed.get(i);
            if (i == candidates.size()) {
                throw TaoException.invalid(
                        "%s does not say which column is %s; name the columns in order with --columns, each as one of %s or - to skip it"
                                .formatted(shown, id.name(), Column.join(all())));
            }
            Integer index = candidates.get(i);
            if (namesAnotherType(names.get(index))) {
                String cause = "has %s where the %s of a %s belongs"
                        .formatted(TaoException.quote(names.get(index)), id.name(), type.name());
                throw unclear(shown, cause, example(names.size()));
            }
            unknown.remove(index);
            columns.set(index, id);
        }
        if (!guessed.isEmpty() && isReversed(names, columns)) {
            Collections.swap(columns, columns.indexOf(Column.ID1), columns.indexOf(Column.ID2));
            throw unclear(shown, "may have its ids the other way round", columns);
        }
        Optional<Column> repeated = repeated(columns);
        if (repeated.isPresent()) {
            columns.set(columns.lastIndexOf(repeated.get()), Column.SKIP);
            throw unclear(
                    shown, "has two columns that could be " + repeated.get().name(), columns);
        }
        if (!unknown.isEmpty()) {
            String cause = "has a column %s, which is none of %s"
                    .formatted(TaoException.quote(names.get(unknown.get(0))), Column.join(all()));
            throw unclear(shown, cause, columns);
        }
        List<Column> filled =
                columns.stream().filter(column -> !column.equals(Column.BLANK)).toList();
        for (Column id : guessed) {
            if (filled.indexOf(id) != ids().indexOf(id)) {
                throw unclear(shown, "does not say which column is " + id.name(), columns);
            }
        }
        return columns;
    }

    /** Whether a name that is not known suggests an id all the same, as uid, item and follower do. */
    boolean soundsLikeId(String name) {
        String plain = plain(name);
        return ID_NAME.matcher(plain).matches()
                || (type instanceof AssocType assoc
                        && (plain.matches(verb + "(er|ee|ed)?|following")
                                || namesId(plain, assoc.from())
                                || namesId(plain, assoc.to())));
    }

    /** The unknown columns that may be ids. Any names do for a pair such as a,b, unless the header has better ones. */
    private List<Integer> idCandidates(List<String> names, List<Integer> unknown, int missing) {
        List<Integer> possible = unknown.stream()
                .filter(i -> !(type instanceof AssocType
                        && ROW_KEY.matcher(plain(names.get(i))).matches()))
                .toList();
        List<Integer> likely =
                possible.stream().filter(i -> soundsLikeId(names.get(i))).toList();
        return missing == 2 && likely.isEmpty() ? possible : likely;
    }

    /** Whether the one who acts, such as the follower, is at the wrong end, or the one acted on is. */
    private boolean isReversed(List<String> names, List<Column> columns) {
        if (!(type instanceof AssocType assoc) || assoc.inverse() == assoc.number()) {
            return false;
        }
        boolean passive = plain(type.name()).matches(".*(edby|ers)");
        String actor = plain(names.get(columns.indexOf(passive ? Column.ID2 : Column.ID1)));
        String target = plain(names.get(columns.indexOf(passive ? Column.ID1 : Column.ID2)));
        return actor.matches(verb + "(ee|ed|ing).*") || target.matches(verb + "er.*");
    }

    /** Whether these are the keys of an object or an edge as the HTTP API writes it. */
    boolean isApiShape(Collection<String> keys) {
        return keys.contains(ids().get(0).name())
                && (keys.contains(typeKey()) || keys.stream().anyMatch(key -> key.startsWith(FIELD_PREFIX)));
    }

    /** A likely layout for this many columns, to show in a message. */
    List<Column> example(int width) {
        List<Column> columns = new ArrayList<>(ids());
        type.fields().forEach(field -> columns.add(Column.of(field)));
        if (type instanceof AssocType) {
            columns.add(Column.TIME);
        }
        columns.addAll(Collections.nCopies(width, Column.SKIP));
        return columns.subList(0, Math.max(width, ids().size()));
    }

    static TaoException unclear(String shown, String cause, List<Column> example) {
        return TaoException.invalid("%s %s; name the columns in order, as in --columns=%s (\"-\" skips one)"
                .formatted(shown, cause, Column.join(example)));
    }

    private String typeKey() {
        return type instanceof AssocType ? "atype" : "type";
    }

    private List<Column> all() {
        List<Column> columns = new ArrayList<>(ids());
        if (type instanceof AssocType) {
            columns.add(Column.TIME);
        }
        type.fields().forEach(field -> columns.add(Column.of(field)));
        return columns;
    }

    private Optional<Column> exact(String name) {
        return name.startsWith(FIELD_PREFIX)
                ? type.findField(name.substring(FIELD_PREFIX.length())).map(Column::of)
                : all().stream().filter(column -> column.name().equals(name)).findFirst();
    }

    private @Nullable Column synonym(String plain) {
        if (plain.equals(typeKey())) {
            return new Column(Column.Role.TYPE, plain);
        }

        if (!(type instanceof AssocType assoc)) {
            return namesId(plain, type.name()) ? Column.ID : null;
        }

        if (namesEnd(plain, "from|src|source|sender", "1", assoc.from(), assoc.to())) {
            return Column.ID1;
        }
        if (namesEnd(plain, "to|dst|dest|destination|target|recipient|receiver", "2", assoc.to(), assoc.from())) {
            return Column.ID2;
        }
        return TIME.matcher(plain).matches() ? Column.TIME : null;
    }

    private static boolean namesEnd(String plain, String words, String digit, String end, String otherEnd) {
        String noun = "(node|" + plain(end) + ")";
        return plain.matches("(%s)%s?(id)?|%s(%s(id)?|id%s)".formatted(words, noun, noun, digit, digit))
                || (!end.equals(otherEnd) && namesId(plain, end));
    }

    private boolean namesAnotherType(String name) {
        List<String> ends = type instanceof AssocType assoc ? List.of(assoc.from(), assoc.to()) : List.of(type.name());
        return !ends.contains(AssocType.ANY)
                && schema.objectTypes().stream()
                        .anyMatch(other -> !ends.contains(other.name()) && namesId(plain(name), other.name()));
    }

    private static boolean namesId(String plain, String objectType) {
        String noun = plain(objectType);
        return plain.equals(noun) || plain.equals(noun + "id") || plain.equals("id" + noun);
    }

    private static Optional<Column> repeated(List<Column> columns) {
        Set<Column> seen = new HashSet<>();
        return columns.stream()
                .filter(column -> column.isUsed() && !seen.add(column))
                .findFirst();
    }

    private static String plain(String name) {
        return PUNCTUATION.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
    }
}
