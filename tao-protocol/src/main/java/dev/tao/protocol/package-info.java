/** What clients and nodes agree on: the cluster, its ids, and which member serves a shard. The packages below hold the messages. */
@NullMarked
package dev.tao.protocol;

import org.jspecify.annotations.NullMarked;
