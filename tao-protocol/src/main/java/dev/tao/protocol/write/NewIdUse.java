package dev.tao.protocol.write;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import dev.tao.schema.bytes.MalformedException;

/**
 * A place in a transaction's step that takes the id of the object that an earlier step makes. Until then an id there is any on the same
 * shard, such as that step's {@code near}, and a field is left out.
 *
 * @param place {@link #ID}, {@link #ID2} or the number of an {@code id} field
 * @param madeBy the step that makes the object
 */
public record NewIdUse(int step, int place, int madeBy) {
    /** The id of the step's row, or the {@code near} of a new object. */
    public static final int ID = -1;

    public static final int ID2 = -2;

    void write(ByteWriter out) {
        out.varint(step).signed(place).varint(madeBy);
    }

    static NewIdUse read(ByteReader in) {
        int step = in.small();
        long place = in.signed();
        if (place < ID2 || place > Integer.MAX_VALUE) {
            throw new MalformedException("a step has no place numbered " + place);
        }
        return new NewIdUse(step, (int) place, in.small());
    }
}
