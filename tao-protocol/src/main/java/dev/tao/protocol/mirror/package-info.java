/** What a mirror stores in the cluster to say how far it has come, and what nodes report of that. */
@NullMarked
package dev.tao.protocol.mirror;

import org.jspecify.annotations.NullMarked;
