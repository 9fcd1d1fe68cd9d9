/**
 * What a shard holds and how it changes: keys, rows, positions and log entries, with their stored encodings. Types
 * are numbers here and fields are bytes.
 */
@NullMarked
package dev.tao.protocol.shard;

import org.jspecify.annotations.NullMarked;
