/**
 * Moves shards between databases, and settles those that a restore has left with two claims or none. {@code
 * MoveTransition} lists a move's steps, and {@link dev.tao.node.move.ShardMover} runs them.
 */
@NullMarked
package dev.tao.node.move;

import org.jspecify.annotations.NullMarked;
