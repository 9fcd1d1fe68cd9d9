package dev.tao.node.mirror;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tao.client.Tao;
import dev.tao.node.harness.SqlStory;
import dev.tao.protocol.mirror.Mark;
import dev.tao.protocol.mirror.Progress;
import dev.tao.protocol.write.MirrorWrite;
import dev.tao.schema.Fields;
import dev.tao.schema.SystemTypes;
import org.junit.jupiter.api.Test;

class DamagedMarkTest extends SqlStory {
    @Override
    protected String schemaFile() {
        return "objects: {user: {table: users}, note: {}}";
    }

    @Test
    void stopsNoFollowerAndCoversNoRead() {
        sendToLeader(new MirrorWrite.StoreMark(new Mark(1, 1, 0, false, Progress.NONE)));
        tables.execute(0, "UPDATE tao_assocs SET data = X'FF', size = 1 WHERE type = " + SystemTypes.MARK);
        restartLeader();
        follower = cluster.addFollower();
        follower.startPolling();
        Tao cold = follower.client();
        cluster.runFor(A_WHILE);

        cold.objPut("note", 2, Fields.NONE);
        assertThat(cold.objGet("note", 2)).isPresent();
        assertThatThrownBy(() -> cold.objGet("user", 1)).hasMessageContaining("has not been copied");
    }
}
