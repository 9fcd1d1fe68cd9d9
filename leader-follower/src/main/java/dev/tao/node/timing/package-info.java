/** The node's periods and timeouts, and the relations between them. Start at {@link dev.tao.node.timing.Timing}. */
@NullMarked
package dev.tao.node.timing;

import org.jspecify.annotations.NullMarked;
