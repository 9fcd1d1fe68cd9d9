/** Reads the user's own database, for an import or a mirror: its rows, its catalog and its state. It never touches tao's tables. */
@NullMarked
package dev.tao.cli.source;

import org.jspecify.annotations.NullMarked;
