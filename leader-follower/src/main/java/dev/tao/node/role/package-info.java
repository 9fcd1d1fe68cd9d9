/**
 * What leaders and followers have in common. A {@link dev.tao.node.role.Role} is one of the two, with the event loop that
 * owns its state.
 */
@NullMarked
package dev.tao.node.role;

import org.jspecify.annotations.NullMarked;
