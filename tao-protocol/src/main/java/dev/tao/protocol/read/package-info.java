/**
 * The reads that a shard answers, and their answers. A client asks them of a follower, a follower of a leader
 * and a leader of the store, all in the same terms. {@link dev.tao.protocol.read.EdgeRun} is the packed form that the
 * cache holds and the wire carries.
 */
@NullMarked
package dev.tao.protocol.read;

import org.jspecify.annotations.NullMarked;
