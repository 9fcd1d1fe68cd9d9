/**
 * Reads an import's rows from the user's own database, with a query that the user wrote. It never touches tao's tables.
 */
@NullMarked
package dev.tao.cli.source;

import org.jspecify.annotations.NullMarked;
