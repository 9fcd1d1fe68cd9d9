/**
 * The leader's role, all on one loop and with no I/O of its own. Start at {@link dev.tao.node.leader.Leader}.
 *
 * <p>A write passes through {@code WriteIntake} to its database's {@code Committer}. {@code CommitPlanner} prepares
 * the transaction, and {@code CommitPublisher} applies its result and replies. {@code LeaseManager} decides which
 * shards are led here.
 */
@NullMarked
package dev.tao.node.leader;

import org.jspecify.annotations.NullMarked;
