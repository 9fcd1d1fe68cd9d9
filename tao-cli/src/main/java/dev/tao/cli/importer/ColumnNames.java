package dev.tao.cli.importer;

import dev.tao.schema.AssocType;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Maps the names in a header, a JSON line or {@code --columns} to the columns of one type. docs/import.md lists the
 * names.
 */
final class ColumnNames {
    static final String FIELD_PREFIX = "fields.";

    private static final List<String> FROM = List.of("from", "src", "source", "sender", "start");
    private static final List<String> TO =
            List.of("to", "dst", "dest", "destination", "target", "recipient", "receiver", "end");
    private static final Pattern TIME = Pattern.compile("(unix|epoch|event|created?|creation)?"
            + "(time|timestamp|ts|date|datetime|epoch|created(at|on)?)(utc|s|sec|seconds|ms|millis|us|ns)?");

    /** In a table of edges, these number the rows and are neither end. */
    private static final Set<String> ROW_KEYS =
            Set.of("", "id", "pk", "key", "no", "number", "index", "row", "rowid", "edgeid", "unnamed0");

    /** A name with its type, as Neo4j and Neptune write them: weight:DOUBLE, :START_ID(User). */
    private static final Pattern TYPED = Pattern.compile("(?<name>[^:]*):(?<kind>\\w+)(\\[]|\\([^()]*\\))?");

    private static final Pattern VALUE_KIND =
            Pattern.compile("string|char|byte|short|int|long|float|double|bool(ean)?|(local)?(date|time|datetime)");

    private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{N}]");
    private static final Pattern WORD = Pattern.compile("\\p{Lu}?\\p{Ll}+|\\p{Lu}+(?!\\p{Ll})|\\p{N}+");

    /** Keys in the HTTP API's replies that are not part of the row's data. */
    private static final Set<String> API_ONLY = Set.of("version", "inverse", "derived");

    private final ImportTarget target;
    private final Type type;

    /** Whether the fields are nested under "fields", in which case a top-level "type" or "version" is not a field. */
    private final boolean fieldsNested;

    ColumnNames(ImportTarget target) {
        this(target, false);
    }

    private ColumnNames(ImportTarget target, boolean fieldsNested) {
        this.fieldsNested = fieldsNested;
        this.target = target;
        this.type = target.type();
    }

    ColumnNames withFieldsNested() {
        return new ColumnNames(target, true);
    }

    ImportTarget target() {
        return target;
    }

    Type type() {
        return type;
    }

    boolean isSymmetric() {
        return type instanceof AssocType assoc && assoc.inverse() == assoc.number();
    }

    List<Column> ids() {
        return type instanceof AssocType ? List.of(Column.ID1, Column.ID2) : List.of(Column.ID);
    }

    List<Column> missingIds(List<Column> columns) {
        return ids().stream().filter(id -> !columns.contains(id)).toList();
    }

    List<Column> all() {
        List<Column> columns = new ArrayList<>(ids());
        if (type instanceof AssocType) {
            columns.add(Column.TIME);
        }
        if (target.ifVersion()) {
            columns.add(Column.VERSION);
        }
        type.fields().forEach(field -> columns.add(Column.of(field)));
        return columns;
    }

    /** Returns the columns that may hold times. */
    List<Column> times() {
        return all().stream().filter(column -> column.holdsTimes(type)).toList();
    }

    /** Parses and checks the value of {@code --columns}. */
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

    /** Returns the column that one name stands for, ignoring case and punctuation. */
    Optional<Column> recognise(String name) {
        if (target.ifVersion() && name.equals(Column.VERSION.name())) {
            return Optional.of(Column.VERSION);
        }
        if (fieldsNested && (name.equals(typeKey()) || API_ONLY.contains(name))) {
            return Optional.of(name.equals(typeKey()) ? Column.TYPE : Column.SKIP);
        }
        String plain = plain(name);
        return exact(name)
                .or(() -> typed(name))
                .or(() -> all().stream()
                        .filter(column -> plain(column.name()).equals(plain))
                        .findFirst())
                .or(() -> Optional.ofNullable(synonym(plain)))
                .filter(column -> !namesAnotherType(name, column));
    }

    /** Returns a column for each name in a header, with {@link Column#UNKNOWN} for those not recognised. */
    List<Column> recognise(List<String> header) {
        boolean fromApi = isApiShape(header);
        List<Column> columns = new ArrayList<>();
        for (String name : header) {
            columns.add(recognise(name).orElse(fromApi && API_ONLY.contains(name) ? Column.SKIP : Column.UNKNOWN));
        }
        if (type instanceof AssocType) {
            readPair(header, columns, FROM, TO);
            readPair(header, columns, List.of("0"), List.of("1"));
            readPair(header, columns, List.of("1"), List.of("2"));
        }
        return columns;
    }

    /**
     * Returns the columns of a header, or throws an {@link Ambiguity} unless every one is recognised.
     *
     * @param blank which columns have neither a name nor a value
     * @param ordered whether the order of the names has a meaning, which in JSON it does not
     * @param shown the header, as a message shows it
     * @param sample the first rows, which are used only for suggestions
     */
    List<Column> ofHeader(
            List<String> header,
            IntPredicate blank,
            boolean ordered,
            String shown,
            Supplier<List<List<String>>> sample) {
        List<Column> columns = recognise(header);
        IntStream.range(0, header.size()).filter(blank).forEach(i -> columns.set(i, Column.BLANK));
        // Suggestions start from the names alone, so that they state every other assumption.
        List<Column> named = List.copyOf(columns);
        if (ordered && isSymmetric()) {
            takeEndsByPosition(header, columns);
        }
        Optional<String> problem = repeated(columns)
                .map(column -> "has two columns that could be " + column.name())
                .or(() ->
                        missingIds(columns).stream().findFirst().map(id -> "does not say which column is " + id.name()))
                .or(() -> Optional.of(columns.indexOf(Column.UNKNOWN))
                        .filter(index -> index >= 0)
                        .map(index -> "has a column %s, which is none of %s"
                                .formatted(TaoException.quote(header.get(index)), Column.join(all()))));
        if (problem.isPresent()) {
            throw new ColumnSuggester(this, header, named, sample.get()).refusal(shown + " " + problem.get());
        }
        return columns;
    }

    /** Whether these are the keys of an object or an edge as the HTTP API writes it. */
    boolean isApiShape(Collection<String> keys) {
        return keys.contains(ids().get(0).name())
                && (keys.contains(typeKey()) || keys.stream().anyMatch(key -> key.startsWith(FIELD_PREFIX)));
    }

    static boolean isRowKey(String name) {
        return ROW_KEYS.contains(plain(name));
    }

    static boolean endsInId(String name) {
        return plain(name).endsWith("id");
    }

    static String plain(String name) {
        return PUNCTUATION.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
    }

    /** Takes a pair of names such as from_x and to_x as id1 and id2. One alone, such as to_date, is not enough. */
    private void readPair(List<String> header, List<Column> columns, List<String> first, List<String> second) {
        int id1 = onlyCandidate(header, columns, Column.ID1, first, second);
        int id2 = onlyCandidate(header, columns, Column.ID2, second, first);
        if (id1 < 0 || id2 < 0) {
            return;
        }
        // Beside user_id and friend_id, from_year and to_year are not the ends.
        long otherIds = IntStream.range(0, header.size())
                .filter(i ->
                        columns.get(i).equals(Column.UNKNOWN) && endsInId(header.get(i)) && !isRowKey(header.get(i)))
                .count();
        if (otherIds < 2 || endsInId(header.get(id1)) || endsInId(header.get(id2))) {
            columns.set(id1, Column.ID1);
            columns.set(id2, Column.ID2);
        }
    }

    /** Returns the index of the only column whose name has one of the marks and none of the opposites, or -1. */
    private int onlyCandidate(
            List<String> header, List<Column> columns, Column end, List<String> marks, List<String> opposites) {
        int[] found = IntStream.range(0, header.size())
                .filter(i -> columns.get(i).equals(columns.contains(end) ? end : Column.UNKNOWN))
                .filter(i -> !isRowKey(header.get(i))
                        && words(header.get(i)).anyMatch(marks::contains)
                        && words(header.get(i)).noneMatch(opposites::contains)
                        && !namesAnotherType(header.get(i), end))
                .toArray();
        return found.length == 1 ? found[0] : -1;
    }

    /** Either order gives the same symmetric edge, so its ends may have any names if they come first. */
    private void takeEndsByPosition(List<String> header, List<Column> columns) {
        List<Column> missing = missingIds(columns);
        int[] leading = IntStream.range(0, columns.size())
                .filter(i -> !columns.get(i).equals(Column.BLANK))
                .limit(2)
                .filter(i -> columns.get(i).equals(Column.UNKNOWN)
                        && !isRowKey(header.get(i))
                        && !namesAnotherType(header.get(i), Column.ID1))
                .toArray();
        // As in user_id,year.
        boolean oneId = leading.length == 2 && endsInId(header.get(leading[0])) != endsInId(header.get(leading[1]));
        if (leading.length == missing.size() && !oneId) {
            IntStream.range(0, leading.length).forEach(i -> columns.set(leading[i], missing.get(i)));
        }
    }

    private String typeKey() {
        return type instanceof AssocType ? "atype" : "type";
    }

    private Optional<Column> exact(String name) {
        return name.startsWith(FIELD_PREFIX)
                ? type.findField(name.substring(FIELD_PREFIX.length())).map(Column::of)
                : all().stream()
                        .filter(column -> column.name().equals(name))
                        .findFirst()
                        .or(() -> unusedVersion(name));
    }

    /** A file that was made for {@code --if-version} can be merged and verified without that flag too. */
    private Optional<Column> unusedVersion(String name) {
        return target.isMerge()
                        && plain(name).equals(Column.VERSION.name())
                        && all().stream()
                                .noneMatch(column -> plain(column.name()).equals(plain(name)))
                ? Optional.of(Column.SKIP)
                : Optional.empty();
    }

    private Optional<Column> typed(String name) {
        Matcher typed = TYPED.matcher(name.strip());
        if (!typed.matches()) {
            return Optional.empty();
        }
        String kind = typed.group("kind").toLowerCase(Locale.ROOT);
        return switch (kind) {
            case "id" -> Optional.of(Column.ID).filter(ids()::contains);
            case "start_id" -> Optional.of(Column.ID1).filter(ids()::contains);
            case "end_id" -> Optional.of(Column.ID2).filter(ids()::contains);
            case "type", "label" -> Optional.of(Column.TYPE);
            case "ignore" -> Optional.of(Column.SKIP);
            default -> VALUE_KIND.matcher(kind).matches() ? recognise(typed.group("name")) : Optional.empty();
        };
    }

    private @Nullable Column synonym(String plain) {
        if (plain.equals(typeKey())) {
            return Column.TYPE;
        }
        if (!(type instanceof AssocType assoc)) {
            return namesId(plain, type.name()) ? Column.ID : null;
        }
        // Who follows whom depends on the type's meaning, so these names are known only for a type named "follows".
        boolean follows = type.name().equals("follows");
        if (namesEnd(plain, FROM, "1", assoc.from(), assoc.to()) || (follows && namesId(plain, "follower"))) {
            return Column.ID1;
        }
        if (namesEnd(plain, TO, "2", assoc.to(), assoc.from())
                || (follows && (namesId(plain, "followee") || namesId(plain, "followed")))) {
            return Column.ID2;
        }
        return TIME.matcher(plain).matches() ? Column.TIME : null;
    }

    private static boolean namesEnd(String plain, List<String> directions, String digit, String end, String otherEnd) {
        String noun = plain(end);
        return plain.matches("(%s)(node|%s)?(id)?|%s(%s(id)?|id%s)"
                        .formatted(String.join("|", directions), noun, noun, digit, digit))
                || (!end.equals(otherEnd) && namesId(plain, end));
    }

    /**
     * Returns whether an id's name mentions the wrong object type, as :START_ID(Movie) does for an edge from a user.
     */
    private boolean namesAnotherType(String name, Column column) {
        if (!column.isId()) {
            return false;
        }
        String own =
                type instanceof AssocType assoc ? column.equals(Column.ID1) ? assoc.from() : assoc.to() : type.name();
        return !own.equals(AssocType.ANY)
                && !plain(name).contains(plain(own))
                && target.schema().objectTypes().stream()
                        .anyMatch(other -> words(name).anyMatch(plain(other.name())::equals));
    }

    private static boolean namesId(String plain, String noun) {
        String word = plain(noun);
        return plain.equals(word) || plain.equals(word + "id") || plain.equals("id" + word);
    }

    private static Optional<Column> repeated(List<Column> columns) {
        return columns.stream().filter(column -> column.isRepeatedIn(columns)).findFirst();
    }

    private static Stream<String> words(String name) {
        return WORD.matcher(name).results().map(word -> word.group().toLowerCase(Locale.ROOT));
    }
}
