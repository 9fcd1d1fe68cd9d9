package dev.tao.node.role;

import dev.tao.node.cache.GraphCache;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.wire.Stat;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.sql.Node;
import java.util.Map;
import java.util.stream.Stream;

/** A leader or a follower. It never blocks and starts no thread. Its methods run on its loop, except where noted. */
public interface Role {
    void start();

    /** Hands its work over to other nodes, if there are any, and then calls back. */
    void leave(Runnable then);

    /** Returns whether it is able to serve and is not leaving. Safe on any thread. */
    boolean isReady();

    GraphCache cache();

    void apply(WriteRequest request, Callback<WriteResult> callback);

    /** Answers a read that was not a hit. The query is already validated, and names its staleness bound. */
    void answer(ClientCall.Query query, Callback<ReadResponse> callback);

    /** Returns the nodes that it last knew to be alive, for when the catalog cannot be read. */
    Stream<Node> knownNodes();

    /** Returns its own counters, without its cache's. */
    default Map<Stat, Long> counters() {
        return Map.of();
    }
}
