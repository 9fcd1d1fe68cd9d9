/** Sockets and event loops, on Vert.x. Applications need nothing from here. */
@NullMarked
package dev.tao.protocol.net;

import org.jspecify.annotations.NullMarked;
