/** What a client or a node shows when it connects, and whom it trusts. */
@NullMarked
package dev.tao.client.access;

import org.jspecify.annotations.NullMarked;
