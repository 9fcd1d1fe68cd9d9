/** Time, threads and continuations as interfaces, so that the logic above them can also run under a simulation. */
@NullMarked
package dev.tao.protocol.async;

import org.jspecify.annotations.NullMarked;
