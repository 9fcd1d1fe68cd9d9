/** The flags by which a command reaches a cluster. They are in the lowest module that has commands. */
@NullMarked
package dev.tao.loadtest.flags;

import org.jspecify.annotations.NullMarked;
