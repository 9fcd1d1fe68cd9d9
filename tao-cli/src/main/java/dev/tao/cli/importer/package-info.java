/**
 * {@code tao import}: files as people have them, and queries on their databases, streamed into the cluster in constant memory.
 *
 * <p>Start at {@link dev.tao.cli.importer.EntryReader}, which turns a source into entries: bytes ({@code Input}),
 * then {@code Lines}, then named cells ({@code TableRows}, {@code JsonRows} or {@code QueryRows}), then values ({@code
 * EntryParser}). {@link dev.tao.cli.importer.Importer} merges {@code Repeats}, lets a {@code Resumer} drop what is
 * finished, and writes the rest through a {@code WriteWindow} at a {@code Pace}. Or it hands them to a {@code Verifier}.
 * Input that can be read in two ways is an {@code Ambiguity}, which {@code Advice} turns into commands.
 */
@NullMarked
package dev.tao.cli.importer;

import org.jspecify.annotations.NullMarked;
