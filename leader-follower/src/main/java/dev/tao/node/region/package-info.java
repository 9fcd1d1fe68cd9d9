/**
 * The leader of a region that has only replicas of the databases. Start at {@link dev.tao.node.region.ReplicaLeader}.
 */
@NullMarked
package dev.tao.node.region;

import org.jspecify.annotations.NullMarked;
