/** A process's tokens and certificate, and keeping up with their files. */
@NullMarked
package dev.tao.server.access;

import org.jspecify.annotations.NullMarked;
