/** The flags by which a command reaches a cluster. */
@NullMarked
package dev.tao.cli.flags;

import org.jspecify.annotations.NullMarked;
