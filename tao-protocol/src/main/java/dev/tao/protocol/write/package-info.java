/** The writes that a shard's leader decides, with their conditions, request ids and results, and the messages that they leave in the outbox. */
@NullMarked
package dev.tao.protocol.write;

import org.jspecify.annotations.NullMarked;
