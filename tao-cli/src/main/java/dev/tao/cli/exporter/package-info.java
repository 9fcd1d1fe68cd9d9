/**
 * {@code tao export}: every row of one type, shard by shard, in constant memory and past the caches. {@link
 * dev.tao.cli.exporter.ShardSnapshot} brings a shard to one stamp.
 */
@NullMarked
package dev.tao.cli.exporter;

import org.jspecify.annotations.NullMarked;
