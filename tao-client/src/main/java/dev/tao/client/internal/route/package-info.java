/** Picks the follower for each call, and finds and watches the followers. It does no I/O of its own. */
@NullMarked
package dev.tao.client.internal.route;

import org.jspecify.annotations.NullMarked;
