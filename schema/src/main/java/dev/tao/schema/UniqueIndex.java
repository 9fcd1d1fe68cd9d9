package dev.tao.schema;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;
import java.util.Set;

/** A unique field. Its rows are claims, each of which names the object that holds one value. */
public record UniqueIndex(int number, ObjectType source, Field field, boolean ignoresCase) implements Index {
    /** Over HTTP a look-up names its field as a query parameter, beside these, so no unique field may have their names. */
    public static final Set<String> QUERY_PARAMETERS =
            Set.of("consistency", "max_staleness", "fields", "limit", "after", "cursors");

    @Override
    public String name() {
        return "the unique key " + source.name() + "." + field.name();
    }

    /** Returns bytes that are equal for exactly those values that clash. It throws unless the value fits the field. */
    public Blob comparable(Object value) {
        Object accepted = field.type().accept(field.name(), value);
        return ByteWriter.encode(out ->
                FieldCodec.writeValue(field.type(), ignoresCase ? CaseFolding.fold((String) accepted) : accepted, out));
    }
}
