/** Reads that bypass the caches, for {@code tao check}, {@code tao status}, exports, the change feed and jobs. They run beside live traffic and take no locks. */
@NullMarked
package dev.tao.node.inspect;

import org.jspecify.annotations.NullMarked;
