/** The token that a client presents when it connects, and the certificates that it trusts. */
@NullMarked
package dev.tao.client.access;

import org.jspecify.annotations.NullMarked;
