/**
 * The leader's role, all on one loop and with no I/O of its own. Start at {@link dev.tao.node.leader.Leader}: a write
 * waits in its database's {@code Committer}, and {@code OutboxRelay} holds its reply until the other half is stored.
 */
@NullMarked
package dev.tao.node.leader;

import org.jspecify.annotations.NullMarked;
