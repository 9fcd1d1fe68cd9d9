/**
 * {@code tao import}: streams a file or a query's rows into the cluster, in bounded memory. Start at {@link
 * dev.tao.cli.importer.Importer}.
 *
 * <p>Reading: {@code TextInput} decodes bytes into a {@code LineBuffer}; {@code TableRows}, {@code JsonRows} or {@code
 * QueryRows} assign cells to columns; and {@code RecordReader} has {@code RecordParser} turn each row into an {@code
 * ImportRecord}. Input that can be read in two ways throws an {@code Ambiguity}, which {@code CommandSuggester} turns
 * into commands to paste.
 *
 * <p>Writing: {@code Coalescer} merges repeats, {@code Resumer} skips what is already stored, and {@code WriteWindow}
 * sends the rest, as the {@code ImportTarget} says and in the {@code ClaimOrder}. With {@code --verify}, the records go to {@code Verifier} instead.
 */
@NullMarked
package dev.tao.cli.importer;

import org.jspecify.annotations.NullMarked;
