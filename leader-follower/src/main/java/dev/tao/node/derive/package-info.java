/**
 * The rules for derived rows, which the cluster keeps in step with the rows that applications write. Each kind has one
 * {@link dev.tao.node.derive.Derivation}. Commits, the outbox, the jobs and {@code tao check} know only that interface.
 */
@NullMarked
package dev.tao.node.derive;

import org.jspecify.annotations.NullMarked;
