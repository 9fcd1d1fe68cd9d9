/** The commands of {@code tao} and the settings that they share. */
@NullMarked
package dev.tao.cli.command;

import org.jspecify.annotations.NullMarked;
