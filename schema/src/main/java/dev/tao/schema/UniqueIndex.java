package dev.tao.schema;

import dev.tao.schema.bytes.Blob;
import dev.tao.schema.bytes.ByteWriter;

/** A unique field. Its rows are claims, each of which names the object that holds one value. */
public record UniqueIndex(int number, ObjectType source, Field field, boolean ignoresCase) implements Index {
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
