package dev.tao.schema;

/**
 * Rows that the cluster keeps in step with those of a declared type. An index takes a type's number, and its rows are edges, so they are
 * logged, cached and moved as any others are. Only the cluster writes them.
 */
public sealed interface Index permits UniqueIndex, SumIndex, ListIndex, ExpiryIndex {
    int number();

    /** Returns what messages call it. For a declared list that is its name. */
    String name();

    /** Returns the type that it is kept from. */
    Type source();
}
