/** Puts a node's roles together and hands calls to them. It has no sockets, so the simulation runs it too. */
@NullMarked
package dev.tao.node.service;

import org.jspecify.annotations.NullMarked;
