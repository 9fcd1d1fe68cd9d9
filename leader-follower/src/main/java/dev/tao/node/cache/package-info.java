/**
 * The one cache that leaders and followers both use. Its invariant: for each shard, everything it holds is that shard
 * at one position.
 *
 * <p>Start at {@link dev.tao.node.cache.GraphCache}. {@code CacheReader} serves hits from immutable entries on any
 * thread. On the role's loop, {@code CachedShard} moves a shard forward along its log and {@code MissHandler} fetches
 * what is missing from an {@code Upstream}: the leaders for a follower, and the databases for a leader.
 */
@NullMarked
package dev.tao.node.cache;

import org.jspecify.annotations.NullMarked;
