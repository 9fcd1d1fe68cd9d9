/**
 * What happens inside one database transaction. {@link dev.tao.node.commit.GroupCommit} checks the fence and reads what
 * the batch needs. Each write's {@code WriteHandler}, which {@code WriteHandlers} picks, then decides the write, and {@code
 * WriteBatch} collects the changed rows.
 */
@NullMarked
package dev.tao.node.commit;

import org.jspecify.annotations.NullMarked;
