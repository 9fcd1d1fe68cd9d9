/** Moves shards between databases, and settles those that a restore has left with two claims or none. Start at {@link dev.tao.node.move.ShardMover}. */
@NullMarked
package dev.tao.node.move;

import org.jspecify.annotations.NullMarked;
