/**
 * A node's sockets and threads, on Netty, and the memory that its connections may hold. A call arrives at
 * {@link dev.tao.node.net.BinaryServer}, and leaves for another node through {@link dev.tao.node.net.NettyConnector}.
 *
 * <p>A hit goes from {@code ServerConnection} through {@code HitBatch} to {@code CallDispatcher.tryAnswer}, all on the
 * connection's thread. Any other call goes to {@code CallDispatcher.handle}.
 */
@NullMarked
package dev.tao.node.net;

import org.jspecify.annotations.NullMarked;
