package dev.tao.node.role;

import dev.tao.node.cache.GraphCache;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.protocol.wire.Stat;
import dev.tao.protocol.write.WriteRequest;
import dev.tao.protocol.write.WriteResult;
import dev.tao.schema.TaoException;
import dev.tao.sql.Node;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A leader or a follower. It never blocks and starts no thread; but where noted, its methods run on its loop. */
public interface Role {
    void start();

    /** Gives its work over to others, as far as there are any, and then calls back. */
    void leave(Runnable then);

    /** Whether it has become able to serve and is not leaving. Safe on any thread. */
    boolean isReady();

    GraphCache cache();

    /** Why a shard's database did not answer when it was last tried, or null if it did. */
    @Nullable
    TaoException outageOf(int shard);

    void apply(WriteRequest call, Callback<WriteResult> callback);

    /** Answers a read that fits the schema and names its own bound, when it was no hit. */
    void answer(ClientCall.Query query, Callback<ReadResponse> callback);

    /** The nodes that it last knew to be alive, for when the catalog cannot be read. */
    Stream<Node> knownNodes();

    /** Its counters beside those of its cache. */
    default Map<Stat, Long> counters() {
        return Map.of();
    }
}
