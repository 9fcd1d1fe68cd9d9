package dev.tao.client;

/** What one write did to one object or to one half of an edge. */
public sealed interface GraphChange {
    /** Its shard, and the stamp that it shares with the rest of its transaction there. */
    record Origin(int shard, long stamp) {}

    Origin origin();

    /** An object was created or changed; this is all of it. */
    record ObjPut(Origin origin, TaoObject object) implements GraphChange {}

    record ObjDelete(Origin origin, String type, long id, long version) implements GraphChange {}

    /** An edge was created or replaced. */
    record AssocAdd(Origin origin, Assoc assoc) implements GraphChange {}

    record AssocDelete(Origin origin, long id1, String atype, long id2, long version) implements GraphChange {}
}
