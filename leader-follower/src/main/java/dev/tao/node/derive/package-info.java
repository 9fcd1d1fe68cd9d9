/**
 * What the schema says must follow from the rows that applications write: {@link dev.tao.node.derive.Inverses} and {@link dev.tao.node.derive.ListEntries}.
 * These rules have no state and do no I/O, so commits, jobs and {@code tao check} share them.
 */
@NullMarked
package dev.tao.node.derive;

import org.jspecify.annotations.NullMarked;
