/**
 * Deletes rows when their time has come, on a leader's loop. {@link dev.tao.node.expiry.ExpiryPoller} keeps a {@code DueList} for each
 * index and shard, and each database's {@code Expirer} works through them. All of that only picks the rows: the commit decides.
 */
@NullMarked
package dev.tao.node.expiry;

import org.jspecify.annotations.NullMarked;
