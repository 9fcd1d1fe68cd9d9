/**
 * What export and import share for handling more rows than fit in memory: reads that bypass the caches ({@link
 * dev.tao.cli.bulk.StoredRows}), and sorting on disk ({@link dev.tao.cli.bulk.TempRowTable}).
 */
@NullMarked
package dev.tao.cli.bulk;

import org.jspecify.annotations.NullMarked;
