/** Keeps what a node generates from its schema within its heap. */
@NullMarked
package dev.tao.server.heap;

import org.jspecify.annotations.NullMarked;
