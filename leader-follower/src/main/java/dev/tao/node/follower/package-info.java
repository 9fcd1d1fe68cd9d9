/**
 * The follower's role, all on one loop and with no I/O of its own. Start at {@link dev.tao.node.follower.Follower}.
 *
 * <p>A miss passes through {@code PrimaryRegion} and {@code CachedRead} to the cache, which fills from {@code
 * LeaderUpstream}. Beside replicas, {@code ReplicaRegion} takes the first one's place. A write leaves through {@code
 * WriteForwarder}.
 */
@NullMarked
package dev.tao.node.follower;

import org.jspecify.annotations.NullMarked;
