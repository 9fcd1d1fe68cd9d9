package dev.tao.client;

import dev.tao.protocol.Ids;
import dev.tao.protocol.Limits;
import dev.tao.protocol.shard.EdgeKey;
import dev.tao.protocol.shard.ObjectKey;
import dev.tao.protocol.write.NewIdUse;
import dev.tao.protocol.write.Write;
import dev.tao.schema.AssocType;
import dev.tao.schema.Field;
import dev.tao.schema.FieldCodec;
import dev.tao.schema.FieldType;
import dev.tao.schema.Fields;
import dev.tao.schema.ListIndex;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import dev.tao.schema.bytes.Blob;
import java.util.List;

/**
 * Encodes the keys and fields of one write. In a transaction it replaces each {@link Op#newId} with what the protocol
 * wants in its place, and notes the use.
 */
final class StepIds {
    /** For a write that is made by itself. */
    static final StepIds ALONE = new StepIds(List.of(), List.of(), false);

    /** Negative, so no id, and far from any number that a program would come by. */
    private static final long FIRST_PLACEHOLDER = 0x8E3D_71A5_C94B_2F00L;

    private final List<Write.Step> earlier;
    private final List<NewIdUse> uses;
    private final boolean inTransaction;

    private StepIds(List<Write.Step> earlier, List<NewIdUse> uses, boolean inTransaction) {
        this.earlier = earlier;
        this.uses = uses;
        this.inTransaction = inTransaction;
    }

    /** For the step that follows {@code earlier}. It adds to {@code uses}. */
    static StepIds after(List<Write.Step> earlier, List<NewIdUse> uses) {
        return new StepIds(earlier, uses, true);
    }

    static long placeholder(int step) {
        if (step < 0 || step >= Limits.TRANSACTION_OPS) {
            throw notAMaker(step);
        }
        return FIRST_PLACEHOLDER + step;
    }

    long near(long id) {
        return resolve("near", id, NewIdUse.ID);
    }

    ObjectKey objectKey(Schema schema, String type, long id) {
        return new ObjectKey(
                resolve("id", id, NewIdUse.ID), schema.objectType(type).number());
    }

    EdgeKey edgeKey(Schema schema, long id1, String atype, long id2) {
        return new EdgeKey(
                resolve("id1", id1, NewIdUse.ID), writable(schema, atype).number(), resolve("id2", id2, NewIdUse.ID2));
    }

    Blob data(Type type, Fields fields) {
        return FieldCodec.encode(type, withoutNewIds(type, fields));
    }

    Blob patch(Type type, Fields fields) {
        return FieldCodec.encodePatch(type, withoutNewIds(type, fields));
    }

    private Fields withoutNewIds(Type type, Fields given) {
        Fields rest = given;
        for (Field field : type.fields()) {
            boolean isId = field.type() == FieldType.ID;
            if ((isId || inTransaction)
                    && given.getIfDeclared(field.name()) instanceof Long value
                    && isPlaceholder(value)) {
                if (!isId) {
                    throw TaoException.invalid("a new object's id can go only in an id field, and field %s is %s"
                            .formatted(field.name(), field.type().label()));
                }
                resolve("field " + field.name(), value, field.number());
                rest = without(rest, field.name());
            }
        }
        return rest;
    }

    /** The leader would refuse a list too, but a later step's mistake might then be reported first. */
    static AssocType writable(Schema schema, String atype) {
        AssocType type = schema.assocType(atype);
        if (schema.indexes().get(type.number()) instanceof ListIndex list) {
            throw TaoException.invalid(
                    atype + " is kept by tao from the rows of " + list.source().name() + ", and cannot be written");
        }
        return type;
    }

    /** A placeholder becomes an id on the shard where its object will be. */
    private long resolve(String name, long id, int place) {
        if (!isPlaceholder(id)) {
            return Ids.check(name, id);
        }
        int madeBy = (int) (id - FIRST_PLACEHOLDER);
        if (!inTransaction) {
            throw TaoException.invalid(name + " is $" + madeBy + ", which names a new object only in a transaction");
        }
        if (madeBy >= earlier.size() || !(earlier.get(madeBy) instanceof Write.Allocate maker)) {
            throw notAMaker(madeBy);
        }
        uses.add(new NewIdUse(earlier.size(), place, madeBy));
        return maker.near();
    }

    private static boolean isPlaceholder(long id) {
        return id >= FIRST_PLACEHOLDER && id < FIRST_PLACEHOLDER + Limits.TRANSACTION_OPS;
    }

    private static Fields without(Fields fields, String name) {
        return fields.only(
                fields.names().stream().filter(each -> !each.equals(name)).toList());
    }

    private static TaoException notAMaker(int step) {
        return TaoException.invalid("$" + step + " must be an earlier step that is an obj_add");
    }
}
