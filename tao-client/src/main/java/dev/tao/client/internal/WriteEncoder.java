package dev.tao.client.internal;

import dev.tao.protocol.Cluster;
import dev.tao.protocol.write.Condition;
import dev.tao.protocol.write.Write;

/** Builds the protocol's form of a write operation, against the schema of the moment. */
public interface WriteEncoder {
    /** {@code spread} is a uniformly distributed id that is the same for every retry. */
    Write encode(Cluster cluster, long spread, Condition condition);
}
