package dev.tao.client;

import dev.tao.protocol.Ids;
import dev.tao.protocol.Limits;
import dev.tao.protocol.shard.ListKey;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Schema;
import dev.tao.schema.TaoException;
import java.util.List;
import java.util.stream.Stream;

/** A list as an application names it. */
record ListName(long id, String atype) {
    ListKey keyIn(Schema schema) {
        return new ListKey(Ids.check("id1", id), schema.assocType(atype).number());
    }

    /** Returns the lists that a query leaves out, with this one added. */
    List<ListName> addedTo(List<ListName> excluded) {
        if (excluded.size() == Limits.EXCEPT_LISTS) {
            throw new TaoException(ErrorCode.TOO_LARGE, "a query leaves out at most " + Limits.EXCEPT_LISTS + " lists");
        }
        return Stream.concat(excluded.stream(), Stream.of(this)).toList();
    }
}
