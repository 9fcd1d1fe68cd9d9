package dev.tao.client.internal.route;

import dev.tao.protocol.wire.FollowerList;
import dev.tao.protocol.wire.Transport;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One follower as a {@link Router} knows it, on the router's loop. */
final class FollowerConnection {
    final String dialled;
    /** The application named it, so it is never forgotten. */
    final boolean seed;
    /** How the catalog lists it; null for a seed that has not answered yet. */
    FollowerList.@Nullable Member member;

    @Nullable
    Transport transport;
    /** Whether it has answered on the present connection. */
    boolean answered;
    /** Whether it answered the last probe in time, and said that it is ready. */
    boolean up;

    boolean probing;

    /** The shards that it last asked to have spread, and over how many followers. */
    Map<Integer, Integer> hot = Map.of();

    FollowerConnection(String dialled, boolean seed, FollowerList.@Nullable Member member) {
        this.dialled = dialled;
        this.seed = seed;
        this.member = member;
    }

    String address() {
        return member == null ? dialled : member.address();
    }

    /** Tiers of one name in two regions are two tiers. */
    String tier() {
        return member == null ? "" : member.region() + "/" + member.tier();
    }

    String region() {
        return member == null ? "" : member.region();
    }
}
