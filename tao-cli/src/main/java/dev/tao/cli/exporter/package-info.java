/**
 * {@code tao export}: writes every row of one type, shard by shard, in bounded memory and bypassing the caches. {@link
 * dev.tao.cli.exporter.ShardSnapshot} makes each shard consistent at one stamp.
 */
@NullMarked
package dev.tao.cli.exporter;

import org.jspecify.annotations.NullMarked;
