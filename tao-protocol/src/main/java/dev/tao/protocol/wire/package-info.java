/**
 * The binary protocol. Start at {@link dev.tao.protocol.wire.Call}, whose families list every request with its reply;
 * {@link dev.tao.protocol.wire.Frames} puts them into frames. Nothing here does I/O.
 */
@NullMarked
package dev.tao.protocol.wire;

import org.jspecify.annotations.NullMarked;
