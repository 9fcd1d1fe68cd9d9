/**
 * The durable state, as the roles see it. Start at {@link dev.tao.sql.Store}, which is one database. Nothing here
 * mentions JDBC; {@code dev.tao.sql.jdbc} holds the implementation.
 */
@NullMarked
package dev.tao.sql;

import org.jspecify.annotations.NullMarked;
