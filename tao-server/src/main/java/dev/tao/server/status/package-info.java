/** The whole cluster at one moment, for {@code tao status} and the console. */
@NullMarked
package dev.tao.server.status;

import org.jspecify.annotations.NullMarked;
