/** The counts that a node keeps of its own work, for its metrics and its status. */
@NullMarked
package dev.tao.node.counters;

import org.jspecify.annotations.NullMarked;
