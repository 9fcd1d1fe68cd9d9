/** What a process shows at {@code /metrics}. docs/operations.md lists the names. */
@NullMarked
package dev.tao.server.metrics;

import org.jspecify.annotations.NullMarked;
