package dev.tao.node.service;

import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.schema.AssocType;
import dev.tao.schema.Schema;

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
        Schema schema = cluster.schema();
        Key key = read.key();
        if (read instanceof Read.Get) {
            if (key.type() != Key.ANY_TYPE) {
                schema.objectType(key.type());
            }
            return read;
        }
        schema.requireFilled(key.type());
        int limit = Math.max(schema.assocType(key.type()).limit(), limitAtLeast);
        if (read instanceof Read.Range range) {
            return range.window().limit() <= limit
                    ? read
                    : new Read.Range(key, range.window().limitedTo(limit));
        }
        var members = (Read.Members) read;
        return new Read.Members(key, members.window().limitedTo(limit), members.id2s());
    }
}
