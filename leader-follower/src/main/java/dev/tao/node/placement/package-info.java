/** Which database holds each shard, as far as this node knows. Start at {@link dev.tao.node.placement.Databases}. */
@NullMarked
package dev.tao.node.placement;

import org.jspecify.annotations.NullMarked;
