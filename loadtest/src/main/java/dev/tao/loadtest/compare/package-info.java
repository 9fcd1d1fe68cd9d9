/**
 * {@code tao loadtest compare}: tao beside Redis, memcached and plain MySQL. Each scenario starts the servers that it
 * needs, describes its contenders as {@code Contender}s, and has {@code InterleavedRounds} time them. Start at {@code CompareCommand}.
 */
@NullMarked
package dev.tao.loadtest.compare;

import org.jspecify.annotations.NullMarked;
