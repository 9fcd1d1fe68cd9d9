/** The client's sockets and threads, on the JDK alone, so that it brings no network library into an application. */
@NullMarked
package dev.tao.client.internal.net;

import org.jspecify.annotations.NullMarked;
