/** The entry point of the {@code tao} command. */
@NullMarked
package dev.tao.cli;

import org.jspecify.annotations.NullMarked;
