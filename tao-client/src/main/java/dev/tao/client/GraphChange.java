package dev.tao.client;

/** What one write did to one object or to one direction of an edge. */
public sealed interface GraphChange {
    /**
     * A change's place in the history.
     *
     * @param shard the shard that was written
     * @param stamp shared with the rest of its transaction on that shard
     */
    record Origin(int shard, long stamp) {}

    /** {@return where and when it was written} */
    Origin origin();

    /**
     * An object was created or changed.
     *
     * @param origin where and when it was written
     * @param object the whole object
     */
    record ObjPut(Origin origin, TaoObject object) implements GraphChange {}

    /**
     * An object was deleted.
     *
     * @param origin where and when it was written
     * @param type its object type
     * @param id its id
     * @param version the version of the delete; after an expiry, that of the row which it removes
     */
    record ObjDelete(Origin origin, String type, long id, long version) implements GraphChange {}

    /**
     * An edge was created or changed.
     *
     * @param origin where and when it was written
     * @param assoc the whole edge
     */
    record AssocAdd(Origin origin, Assoc assoc) implements GraphChange {}

    /**
     * An edge was deleted.
     *
     * @param origin where and when it was written
     * @param id1 the id that owns the list
     * @param atype the association type
     * @param id2 the id at the far end
     * @param version the version of the delete; after an expiry, that of the row which it removes
     */
    record AssocDelete(Origin origin, long id1, String atype, long id2, long version) implements GraphChange {}
}
