/**
 * The servers that a comparison or a chaos run starts for itself: where their programs come from, which core they run
 * on, what they cost, the proxies between them, and how they end. Start at {@link dev.tao.loadtest.servers.ProcessEnvironment}.
 */
@NullMarked
package dev.tao.loadtest.servers;

import org.jspecify.annotations.NullMarked;
