/**
 * The leader's role, all on one loop and with no I/O of its own. Start at {@link dev.tao.node.leader.Leader}.
 *
 * <p>A write passes through {@code WriteIntake} to its database's {@code Committer}. {@code CommitPlanner} prepares
 * the transaction, and {@code CommitPublisher} applies its result and replies. {@code LeaseManager} decides which
 * shards are led here.
 *
 * <p>{@code OutboxRelay} sends a write's derived rows to their own shards' leader, where they are a write like any
 * other. A follower's miss passes through none of this: {@code PeerCalls} takes it straight to the cache.
 */
@NullMarked
package dev.tao.node.leader;

import org.jspecify.annotations.NullMarked;
