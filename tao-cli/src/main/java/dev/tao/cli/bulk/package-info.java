/**
 * What import, export and the mirror share for handling more rows than fit in memory: reads that bypass the caches
 * ({@link dev.tao.cli.bulk.StoredRows}), sorting on disk ({@link dev.tao.cli.bulk.TempRowTable}), batches, and a
 * progress bar.
 */
@NullMarked
package dev.tao.cli.bulk;

import org.jspecify.annotations.NullMarked;
