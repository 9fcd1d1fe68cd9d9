/** What several packages' commands share: their base classes, their shutdown, and the flags that say how to reach a cluster or MySQL. */
@NullMarked
package dev.tao.cli.flags;

import org.jspecify.annotations.NullMarked;
