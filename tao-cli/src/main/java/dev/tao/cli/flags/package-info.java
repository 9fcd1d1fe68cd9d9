/** Flags that several packages' commands share: how to reach a cluster or MySQL. */
@NullMarked
package dev.tao.cli.flags;

import org.jspecify.annotations.NullMarked;
