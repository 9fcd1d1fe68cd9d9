/**
 * Someone else's database, read by one query that the user wrote. This is the only JDBC outside the store, and it never
 * touches tao's own tables.
 */
@NullMarked
package dev.tao.cli.source;

import org.jspecify.annotations.NullMarked;
