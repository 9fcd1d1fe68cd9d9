/** Faults that systems like this one have had, staged on real sockets and threads. */
@NullMarked
package dev.tao.system.scenarios;

import org.jspecify.annotations.NullMarked;
