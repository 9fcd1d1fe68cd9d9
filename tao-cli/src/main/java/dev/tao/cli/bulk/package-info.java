/**
 * What export and import share for going through more rows than fit in memory: reads that pass the caches by ({@link
 * dev.tao.cli.bulk.StoredRows}), and sorting by way of temporary files ({@link dev.tao.cli.bulk.RowSorter}).
 */
@NullMarked
package dev.tao.cli.bulk;

import org.jspecify.annotations.NullMarked;
