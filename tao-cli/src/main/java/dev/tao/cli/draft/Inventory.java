package dev.tao.cli.draft;

import dev.tao.cli.source.SourceCatalog;
import dev.tao.cli.source.SourceTable;
import dev.tao.cli.source.SourceTable.ForeignKey;
import dev.tao.cli.source.SourceTable.Name;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A database's tables in order of name, sorted into those that a draft may map and those that it must not, whatever their keys. */
final class Inventory {
    private static final Pattern TAO = Pattern.compile("tao_.*");
    private static final Pattern BOOKKEEPING = Pattern.compile(
            "(.*_)?(schema_migrations?|schema_version|schema_history|migrations_lock|ar_internal_metadata|alembic_version|databasechangelog(lock)?|sequelize_?meta|migration_versions|ef_?migrations_?history|goose_db_version|phinxlog)|((django|knex|prisma|data|typeorm)_)?migrations");

    private final SourceCatalog catalog;
    private final Map<Name, Optional<SourceTable>> described = new HashMap<>();
    private final Map<Name, Conventions> conventions = new HashMap<>();
    private final List<SourceTable> tables = new ArrayList<>();
    private final SortedMap<String, String> leftOut = new TreeMap<>();
    private final String prefix;

    Inventory(SourceCatalog catalog) {
        this.catalog = catalog;
        List<Name> names = catalog.tableNames().stream()
                .sorted(Comparator.comparing(Name::table))
                .toList();
        Map<Name, Long> spellings = names.stream().collect(Collectors.groupingBy(Name::folded, Collectors.counting()));
        for (Name name : names) {
            Optional<String> objection = spellings.getOrDefault(name.folded(), 0L) > 1
                    ? Optional.of("another table's name differs only in case, which the mirror ignores; rename one")
                    : objectionTo(name);
            objection.ifPresentOrElse(
                    why -> leftOut.put(name.table(), why),
                    () -> tables.add(describe(name).orElseThrow()));
        }
        prefix = prefixOf(tables.stream()
                .map(table -> Words.snakeCase(table.name().table()))
                .toList());
    }

    List<SourceTable> tables() {
        return tables;
    }

    /** Returns, by table, why it is left out and what to do. */
    SortedMap<String, String> leftOut() {
        return leftOut;
    }

    /** Returns a table's name in snake case, without a prefix such as {@code wp_} that the application gives them all. */
    String wordsOf(SourceTable table) {
        String words = Words.snakeCase(table.name().table()).substring(prefix.length());
        return words.isEmpty() ? Names.UNNAMED : words;
    }

    /** Returns what one of a table's rows is called. */
    String nounOf(SourceTable table) {
        return Words.singular(wordsOf(table));
    }

    Conventions conventionsOf(SourceTable table) {
        return conventions.computeIfAbsent(table.name(), first -> new Conventions(table));
    }

    /** Two tables may share a first word by chance. */
    private static String prefixOf(List<String> names) {
        return names.size() > 2 ? Words.sharedPrefix(names) : "";
    }

    private Optional<String> objectionTo(Name name) {
        if (TAO.matcher(name.table()).matches()) {
            return Optional.of("it is one of tao's own");
        }
        if (BOOKKEEPING.matcher(Words.snakeCase(name.table())).matches()) {
            return Optional.of("it records migrations");
        }
        Optional<Name> hidden = firstHidden(name, new HashSet<>());
        if (hidden.isPresent()) {
            return Optional.of(
                    hidden.get().equals(name)
                            ? "the account may not read all of it; GRANT SELECT on it"
                            : "changes cascade to it from %s in %s, which the account cannot read; GRANT SELECT on that"
                                    .formatted(
                                            YamlText.of(hidden.get().table()),
                                            YamlText.of(hidden.get().database())));
        }
        SourceTable table = describe(name).orElseThrow();
        if (table.isView()) {
            return Optional.of("it is a view, and the binary log has only the changes to tables");
        }
        if (Secrets.fill(table)) {
            return Optional.of("it looks like a table of secrets; if it is not, declare a type for it");
        }
        return table.columns().stream()
                .filter(column -> !column.isReadableInLog())
                .findFirst()
                .map(column ->
                        "the binary log cannot be read for %s, which is compressed or in an old format; declare that column again in the ordinary form"
                                .formatted(YamlText.of(column.name())));
    }

    /** The mirror must be able to describe a table, and every table whose changes can cascade to it. */
    private Optional<Name> firstHidden(Name name, Set<Name> visited) {
        Optional<SourceTable> table = describe(name);
        if (table.isEmpty()) {
            return Optional.of(name);
        }
        for (ForeignKey key : table.get().foreignKeys()) {
            Optional<Name> hidden = key.hasAction() && visited.add(key.parent())
                    ? firstHidden(key.parent(), visited)
                    : Optional.empty();
            if (hidden.isPresent()) {
                return hidden;
            }
        }
        return Optional.empty();
    }

    /** The catalog also shows a table on which the account has some other grant than SELECT. */
    private Optional<SourceTable> describeAndTry(Name name) {
        Optional<SourceTable> table = catalog.table(name);
        if (table.isPresent() && !table.get().isView()) {
            catalog.session().finds("SELECT * FROM " + name.toSql() + " LIMIT 0");
        }
        return table;
    }

    private Optional<SourceTable> describe(Name name) {
        try {
            return described.computeIfAbsent(name, this::describeAndTry);
        } catch (TaoException e) {
            if (e.code() != ErrorCode.FORBIDDEN) {
                throw e;
            }
            return Optional.empty();
        }
    }
}
