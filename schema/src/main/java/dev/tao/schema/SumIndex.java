package dev.tao.schema;

import dev.tao.schema.bytes.Blob;

/** The total of one field over each list of a type. Its rows are of {@link SystemTypes#SUMS}, so that a list's totals are one read. */
public record SumIndex(int number, AssocType source, Field field) implements Index {
    @Override
    public String name() {
        return "the sum " + source.name() + "." + field.name();
    }

    /** Returns what an edge with these fields adds to the total. */
    public long amountIn(Blob data) {
        return FieldCodec.valueOf(field, data) instanceof Long amount ? amount : 0;
    }
}
