/**
 * {@code tao import}: files as people have them, and queries on their databases, streamed into the cluster in constant memory.
 *
 * <p>Start at {@link dev.tao.cli.importer.RecordReader}, which turns a source into entries: bytes ({@code TextInput}),
 * then {@code LineBuffer}, then named cells ({@code TableRows}, {@code JsonRows} or {@code QueryRows}), then values ({@code
 * RecordParser}). {@link dev.tao.cli.importer.Importer} merges {@code Coalescer}, lets a {@code Resumer} drop what is
 * finished, and writes the rest through a {@code WriteWindow} at a {@code RateLimiter}. Or it hands them to a {@code Verifier}.
 * Input that can be read in two ways is an {@code Ambiguity}, which {@code CommandSuggester} turns into commands.
 */
@NullMarked
package dev.tao.cli.importer;

import org.jspecify.annotations.NullMarked;
