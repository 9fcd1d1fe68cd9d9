package dev.tao.client;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.wire.Call;

/** How recent a read's answer must be. */
record Freshness(Ticket ticket, boolean latest, long staleMsMax) {
    static final Freshness DEFAULT = new Freshness(Ticket.NONE, false, Call.Query.NODE_DEFAULT);

    Call.Query query(Read read, Cluster cluster, WrittenStamps written) {
        long floor = written.floor(cluster.shardOf(read.key().id()), ticket);
        return new Call.Query(latest ? Call.Query.LATEST : floor, staleMsMax, read);
    }
}
