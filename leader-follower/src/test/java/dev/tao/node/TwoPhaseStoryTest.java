package dev.tao.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.client.Op;
import dev.tao.client.WriteOp;
import dev.tao.node.harness.IndexStory;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Transactions across shards, and the unique keys that are made of them. Even ids are in one database, and odd ids in the other. */
class TwoPhaseStoryTest extends IndexStory {
    @ParameterizedTest
    @CsvSource({"1, 2", "2, 1", "2, 4"})
    void aTransferChangesBothRowsAtOneVersion(long from, long to) {
        open(from, to);

        tao.call(set(from, 3, to, 17));

        assertThat(balances(from, to)).containsExactly(3L, 17L);
        assertThat(tao.objGet("account", from).orElseThrow().version())
                .isEqualTo(tao.objGet("account", to).orElseThrow().version());
        assertThat(intents()).isZero();
    }

    @Test
    void aUniqueValueMovesWithItsObject() {
        tao.objPut("user", 1, named("Ada"));
        assertFails(ErrorCode.NOT_UNIQUE, "name", tao, rename(2, "ADA"));

        tao.objUpdate("user", 1, named("Grace"));
        tao.objPut("user", 2, named("ada"));
        tao.objDelete("user", 1);
        tao.objDelete("user", 2);

        cluster.runFor(A_WHILE);
        assertThat(rowsIn("tao_assocs") + rowsIn("tao_counts")).isZero();
    }

    private void open(long... ids) {
        LongStream.of(ids).forEach(id -> tao.objPut("account", id, Fields.of("balance", 10)));
    }

    private static WriteOp<?> set(long one, long balance, long other, long otherBalance) {
        return Op.transaction(List.of(
                Op.objUpdate("account", one, Fields.of("balance", balance)),
                Op.objUpdate("account", other, Fields.of("balance", otherBalance))));
    }

    private List<Long> balances(long... ids) {
        return LongStream.of(ids)
                .mapToObj(id -> tao.objGet("account", id).orElseThrow().fields().getLong("balance"))
                .toList();
    }
}
