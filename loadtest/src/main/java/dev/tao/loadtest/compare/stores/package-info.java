/**
 * The stores that a workload runs on: tao through its Java client, plain MySQL through JDBC, and look-aside Redis over
 * plain MySQL. Each is a {@code StoreDriver}. Beside them is the SQL that loads their tables and checks tao's, and
 * MySQL's side of the front page.
 */
@NullMarked
package dev.tao.loadtest.compare.stores;

import org.jspecify.annotations.NullMarked;
