/** The tokens that a node accepts, and the access level of each. */
@NullMarked
package dev.tao.node.access;

import org.jspecify.annotations.NullMarked;
