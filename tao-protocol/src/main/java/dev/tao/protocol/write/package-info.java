/** The writes that a shard's leader decides, with their conditions, request ids and results. */
@NullMarked
package dev.tao.protocol.write;

import org.jspecify.annotations.NullMarked;
