package dev.tao.protocol.wire;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.List;

/** A follower's own entry, the followers that it last saw in the catalog, and the version of its schema. */
public record FollowerList(Member self, List<Member> followers, int schemaVersion) {
    /** A follower, by the address of its binary port. */
    public record Member(String address, String tier, String region) {
        private void write(ByteWriter out) {
            out.string(address).string(tier).string(region);
        }

        private static Member read(ByteReader in) {
            return new Member(in.string(), in.string(), in.string());
        }
    }

    void write(ByteWriter out) {
        self.write(out);
        out.list(followers, Member::write).varint(schemaVersion);
    }

    static FollowerList read(ByteReader in) {
        return new FollowerList(Member.read(in), in.list(Member::read), in.small());
    }
}
