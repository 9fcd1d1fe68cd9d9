/**
 * The calling end of the binary protocol. {@link dev.tao.protocol.net.Connection} holds its logic over a {@link
 * dev.tao.protocol.net.ByteSocket}, which the client implements on the JDK and the nodes on Netty.
 */
@NullMarked
package dev.tao.protocol.net;

import org.jspecify.annotations.NullMarked;
