package dev.tao.cli.draft;

import dev.tao.cli.source.SourceTable;
import dev.tao.schema.AssocType;
import dev.tao.schema.FieldType;
import dev.tao.schema.Schema;
import dev.tao.schema.SchemaFile;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import dev.tao.system.fuzz.Parsing;
import dev.tao.system.fuzz.TextTarget;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A column's declaration, and on the next line its name. A decimal's field must hold all of its digits, and the name must give a
 * schema file that loads, and that names the same column.
 */
public final class ColumnsTarget implements TextTarget {
    private static final Pattern DECIMAL = Pattern.compile("decimal\\(([0-9]{1,9}),([0-9]{1,9})\\)");

    @Override
    public List<String> texts() {
        return List.of(
                "decimal(18,0) unsigned\nuserIDs",
                "decimal(15,2) zerofill\n2nd \"Price\" \\ \u00e9",
                "bit(64)\nnull",
                "enum('a','b')\ncategories: #x",
                "datetime(6) /* mariadb-5.3 */\nloadtest_people");
    }

    @Override
    public boolean check(String text) {
        String[] parts = text.split("\n", 2);
        if (parts.length < 2 || !isMysqlName(parts[1])) {
            return false;
        }
        String dataType = parts[0].split("[( ]", 2)[0];
        var column = new SourceTable.Column(parts[1], 0, dataType, parts[0], true, "", false);
        // An integer's type depends on the rows, and no other's does.
        FieldType type = column.isInteger() ? FieldType.INT : new ColumnTypes(null, null).of(null, column);
        Matcher decimal = DECIMAL.matcher(parts[0]);
        if (decimal.lookingAt() && type != FieldType.STRING) {
            int digitsMax = type == FieldType.FLOAT ? 15 : Integer.parseInt(decimal.group(2)) == 0 ? 18 : 0;
            Parsing.require(Integer.parseInt(decimal.group(1)) <= digitsMax, "%s loses digits as %s", parts[0], type);
        }
        Schema schema = Parsing.attempt(text, TaoException.class, () -> SchemaFile.parse(fileOf(column.name(), type)))
                .orElseThrow();
        Type drafted = schema.types().get(0);
        Parsing.same(
                List.of(column.name()),
                List.copyOf(schema.tables().of(drafted.number()).columns().values()));
        return true;
    }

    private static boolean isMysqlName(String name) {
        return !name.isBlank()
                && name.length() <= 64
                && name.chars().noneMatch(c -> c == 0 || Character.isSurrogate((char) c));
    }

    private static String fileOf(String name, FieldType type) {
        String words = Words.snakeCase(name);
        var names = new Names();
        return "objects: {%s: {table: t, fields: {%s: {type: %s, column: %s}}}} # %4$s"
                .formatted(
                        YamlText.of(names.claim(List.of(Words.singular(words)), Set.of(AssocType.ANY))),
                        YamlText.of(names.claim(List.of(Words.plural(words)), Set.of())),
                        type.label(),
                        YamlText.of(name));
    }
}
