package dev.tao.client;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.FreshnessBound;
import java.util.OptionalLong;

/** How recent a read's answer must be. */
record Freshness(Ticket ticket, boolean latest, OptionalLong staleMsMax) {
    static final Freshness DEFAULT = new Freshness(Ticket.NONE, false, OptionalLong.empty());

    ClientCall.Query query(Read read, Cluster cluster, WrittenStamps written) {
        FreshnessBound floor = latest
                ? FreshnessBound.LATEST
                : written.floor(cluster.shardOf(read.key().id()), ticket);
        return new ClientCall.Query(staleMsMax.isEmpty() ? floor : floor.noStalerThan(staleMsMax.getAsLong()), read);
    }
}
