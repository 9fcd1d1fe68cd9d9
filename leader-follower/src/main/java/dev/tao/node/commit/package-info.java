/**
 * What happens inside one database transaction. {@link dev.tao.node.commit.GroupCommit} checks the {@code Fence} and reads what
 * the batch needs. Each write's {@code WriteHandler}, which {@code WriteHandlers} picks, then decides the write. {@code
 * DerivingWriter} adds its rows, and those that derive from them, to the {@code WriteBatch} or the outbox.
 */
@NullMarked
package dev.tao.node.commit;

import org.jspecify.annotations.NullMarked;
