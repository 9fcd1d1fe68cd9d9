/**
 * What a process checks about its databases, whatever its role: that they are the ones which the other nodes use, that
 * their clocks agree with its own, and that their settings are safe. Start at {@link dev.tao.node.watch.Watchdog}.
 */
@NullMarked
package dev.tao.node.watch;

import org.jspecify.annotations.NullMarked;
