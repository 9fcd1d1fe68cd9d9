/**
 * The HTTP/JSON gateway: a thin codec over {@link dev.tao.client.Op}. Start at {@code OperationTable}, the table that
 * defines each operation once for its route and for batches; {@code HttpRouter} follows a request from start to end.
 */
@NullMarked
package dev.tao.server.gateway;

import org.jspecify.annotations.NullMarked;
