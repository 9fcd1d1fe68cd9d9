/**
 * The Java API. Start at {@link dev.tao.client.Tao}; {@link dev.tao.client.Op} defines each operation once, for this
 * client, the gateway and batches alike. Field values and errors are in {@code dev.tao.schema}.
 */
@NullMarked
package dev.tao.client;

import org.jspecify.annotations.NullMarked;
