/**
 * The stores that a workload runs on, and the loading of their tables: tao through its Java client, plain MySQL through
 * JDBC, and look-aside Redis over plain MySQL. Each is a {@code StoreDriver}.
 */
@NullMarked
package dev.tao.loadtest.compare.stores;

import org.jspecify.annotations.NullMarked;
