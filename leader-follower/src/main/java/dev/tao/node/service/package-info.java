/**
 * Puts a node's roles together and passes calls to them, starting at {@link dev.tao.node.service.CallDispatcher}. It has no
 * sockets, so the simulation runs it too.
 *
 * <p>Each family of calls has one handler: {@code ClientCalls} for applications, {@code PeerCalls} for other nodes and
 * {@code OperatorCalls} for operators.
 */
@NullMarked
package dev.tao.node.service;

import org.jspecify.annotations.NullMarked;
