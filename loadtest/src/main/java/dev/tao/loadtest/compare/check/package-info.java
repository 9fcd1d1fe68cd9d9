/**
 * Checks replies against the graph that was loaded, and what has been written to it since. A wrong one ends the
 * comparison. Start at {@code Oracle}.
 */
@NullMarked
package dev.tao.loadtest.compare.check;

import org.jspecify.annotations.NullMarked;
