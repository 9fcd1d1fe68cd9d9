package dev.tao.node.service;

import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.schema.AssocType;

/** Checks a read against the schema, cuts its page to the type's limit, and fills in the node's limit on staleness. */
record ReadValidator(ClusterHolder cluster, long defaultStaleMsMax) {
    ClientCall.Query checked(ClientCall.Query query) {
        return new ClientCall.Query(
                query.freshness().noStalerThan(staleMsMax(query.freshness())), forClient(query.read()));
    }

    long staleMsMax(FreshnessBound freshness) {
        return freshness.staleMsMax().orElse(defaultStaleMsMax);
    }

    Read forClient(Read read) {
        return checked(read, 0);
    }

    /** A fill may ask for more than a client can, such as one edge past the limit to tell whether there is more. */
    Read forFill(Read read) {
        return checked(read, AssocType.LIMIT_MAX + 1);
    }

    private Read checked(Read read, int limitAtLeast) {
        return read.checked(cluster.schema(), limitAtLeast);
    }
}
