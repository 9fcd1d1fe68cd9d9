package dev.tao.client;

import dev.tao.client.wire.Call;
import dev.tao.schema.Cluster;
import dev.tao.schema.read.Read;

/** How recent a read's answer must be. */
record Freshness(Ticket ticket, boolean latest, long staleMsMax) {
    static final Freshness DEFAULT = new Freshness(Ticket.NONE, false, Call.Query.NODE_DEFAULT);

    Call.Query query(Read read, Cluster cluster, WrittenStamps written) {
        long floor = written.floor(cluster.shardOf(read.key().id()), ticket);
        return new Call.Query(latest ? Call.Query.LATEST : floor, staleMsMax, read);
    }
}
