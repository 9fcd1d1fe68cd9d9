package dev.tao.protocol.wire;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.List;

/**
 * The live nodes, the databases, and the shards that are not at rest.
 *
 * @param problems a sentence for each shard that needs {@code tao recover}
 * @param lastKnown the ids of those nodes that are listed from memory or by a lapsed heartbeat, and may be dead
 */
public record ClusterStatus(
        List<Member> nodes, List<Database> databases, List<Move> moves, List<String> problems, List<Long> lastKnown) {
    /**
     * A live node.
     *
     * @param role "leader", "follower", "replica-leader", or "stand-in" for a follower that leads while no leader is alive
     * @param leads its shards, in order
     */
    public record Member(long id, String role, String address, String tier, String region, List<Integer> leads) {
        public int shards() {
            return leads.size();
        }

        public boolean standsIn() {
            return role.equals("stand-in");
        }
    }

    /**
     * One database.
     *
     * @param holds its shards, in order
     * @param leaderless how many of them have no live leader
     * @param failure why it could not be read, in which case only {@code holds} is known; empty if it could
     */
    public record Database(
            String name,
            List<Integer> holds,
            int leaderless,
            long pendingInverses,
            long oldestPendingMs,
            String failure) {
        public int shards() {
            return holds.size();
        }
    }

    /**
     * A move under way, or the deletion of a copy that is no longer needed.
     *
     * @param stage "starting", "copying", "verifying", "switching", and once {@code to} serves the shard, "keeping" and "clearing"
     * @param rows how many the stage has been through
     */
    public record Move(int shard, String from, String to, String stage, long rows) {
        public boolean hasArrived() {
            return stage.equals("keeping") || stage.equals("clearing");
        }
    }

    public boolean isLastKnown(Member node) {
        return lastKnown.contains(node.id);
    }

    void write(ByteWriter out) {
        out.list(
                nodes,
                (node, to) -> writeShards(
                        node.leads,
                        to.i64(node.id)
                                .string(node.role)
                                .string(node.address)
                                .string(node.tier)
                                .string(node.region)));
        out.list(
                databases,
                (db, to) -> writeShards(db.holds, to.string(db.name))
                        .varint(db.leaderless)
                        .varint(db.pendingInverses)
                        .varint(db.oldestPendingMs)
                        .string(db.failure));
        out.list(
                moves,
                (move, to) -> to.varint(move.shard)
                        .string(move.from)
                        .string(move.to)
                        .string(move.stage)
                        .varint(move.rows));
        out.list(problems, (text, to) -> to.string(text));
        out.list(lastKnown, (id, to) -> to.i64(id));
    }

    static ClusterStatus read(ByteReader in) {
        return new ClusterStatus(
                in.list(from -> new Member(
                        from.i64(),
                        from.string(),
                        from.string(),
                        from.string(),
                        from.string(),
                        from.list(ByteReader::small))),
                in.list(from -> new Database(
                        from.string(),
                        from.list(ByteReader::small),
                        from.small(),
                        from.natural(),
                        from.natural(),
                        from.string())),
                in.list(from -> new Move(from.small(), from.string(), from.string(), from.string(), from.natural())),
                in.list(ByteReader::string),
                in.list(ByteReader::i64));
    }

    private static ByteWriter writeShards(List<Integer> shards, ByteWriter out) {
        return out.list(shards, (shard, to) -> to.varint(shard));
    }
}
