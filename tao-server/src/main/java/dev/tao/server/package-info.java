/** Assembles a server process from its nodes, its gateway and its metrics. */
@NullMarked
package dev.tao.server;

import org.jspecify.annotations.NullMarked;
