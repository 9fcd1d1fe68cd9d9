/** Who a peer is, by its token, and what it may ask. */
@NullMarked
package dev.tao.node.access;

import org.jspecify.annotations.NullMarked;
