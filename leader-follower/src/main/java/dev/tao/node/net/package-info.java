/**
 * A node's sockets and threads, on Netty, and the memory that its connections may hold. A call arrives at
 * {@link dev.tao.node.net.BinaryServer}, and leaves for another node through {@link dev.tao.node.net.NettyConnector}.
 */
@NullMarked
package dev.tao.node.net;

import org.jspecify.annotations.NullMarked;
