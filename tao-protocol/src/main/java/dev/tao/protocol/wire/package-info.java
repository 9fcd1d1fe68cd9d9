/**
 * The binary protocol: {@link dev.tao.protocol.wire.Call} lists every request with its reply, and
 * {@link dev.tao.protocol.wire.Frames} wraps them. Nothing here does I/O.
 */
@NullMarked
package dev.tao.protocol.wire;

import org.jspecify.annotations.NullMarked;
