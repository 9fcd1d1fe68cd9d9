package dev.tao.protocol.wire;

import dev.tao.schema.bytes.ByteReader;
import dev.tao.schema.bytes.ByteWriter;
import java.util.List;

/**
 * What one node finds wrong.
 *
 * @param leaderId that of its leader role, or of its stand-in; 0 if it has neither
 */
public record NodeHealth(long leaderId, List<NodeProblem> problems) {
    void write(ByteWriter out) {
        out.i64(leaderId).list(problems, NodeProblem::write);
    }

    static NodeHealth read(ByteReader in) {
        return new NodeHealth(in.i64(), in.list(NodeProblem::read));
    }
}
