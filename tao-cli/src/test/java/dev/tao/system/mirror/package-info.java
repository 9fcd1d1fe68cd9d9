/**
 * Holds the mirror to its guarantee while processes are killed. Start at {@code MirrorChaosTest}. What is expected comes from SQL
 * queries of the source, and nothing here uses the mirror's code.
 */
@NullMarked
package dev.tao.system.mirror;

import org.jspecify.annotations.NullMarked;
