/**
 * The coordinator's side of a transaction across shards, on a leader's loop. {@link dev.tao.node.transaction.Coordinator} starts an
 * {@code Attempt}, which prepares the write's parts and then commits its decision. What each shard does is in {@code dev.tao.node.commit}.
 */
@NullMarked
package dev.tao.node.transaction;

import org.jspecify.annotations.NullMarked;
