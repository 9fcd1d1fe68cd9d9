/**
 * What happens inside one transaction, as functions of the rows that it reads. {@link dev.tao.node.commit.GroupCommit}
 * checks the fence and walks the batch, {@code WriteExecutor} decides each write, and {@code WriteBatch} collects the result.
 */
@NullMarked
package dev.tao.node.commit;

import org.jspecify.annotations.NullMarked;
