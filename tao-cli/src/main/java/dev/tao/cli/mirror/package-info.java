/**
 * Keeps mirrored types equal to their tables. The binary log only says which rows have changed, and each is then read from its table,
 * as an import would read it. So a change that is seen twice, or was rolled back, does no harm.
 *
 * <p>Start at {@link dev.tao.cli.mirror.Mirror}, which holds the lease, and {@code MirrorRun}, which follows the log. {@code ChangeCollector}
 * turns events into keys, {@code Refresher} reads and writes those rows, and {@code Copier} does whole tables in between.
 */
@NullMarked
package dev.tao.cli.mirror;

import org.jspecify.annotations.NullMarked;
