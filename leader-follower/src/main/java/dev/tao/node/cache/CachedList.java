package dev.tao.node.cache;

/** What a cache knows of a list. Immutable, so any thread may ask. */
public interface CachedList {
    long count();

    /** True if the list surely has no edge to the id; false if it has one, or if the cache cannot tell. */
    boolean lacks(long id2);
}
