package dev.tao.sql.jdbc;

import dev.tao.protocol.write.RequestId;
import dev.tao.schema.bytes.Blob;
import dev.tao.sql.IdempotencyRecord;
import dev.tao.sql.MoveState;
import dev.tao.system.fuzz.Codec;
import dev.tao.system.fuzz.Samples;
import java.util.List;

/** This package's stored values, for the fuzzer. */
public final class JdbcCodecs {
    private JdbcCodecs() {}

    public static Codec<?> logRow() {
        var request = new RequestId(1, 2, true);
        var record = new IdempotencyRecord(new IdempotencyRecord.Id(3, request), 0, Blob.utf8("result"));
        return Codec.of(new LogRow(Samples.ENTRY, List.of(request), List.of(record)), LogRow::read, row ->
                (Blob) row.columns()[3]);
    }

    public static Codec<?> moveState() {
        var state = new MoveState(
                MoveState.State.LEAVING,
                2,
                new MoveState.Move(-3, 1, 1000, 10),
                new MoveState.Progress(Blob.utf8("at"), 5, 1, 9));
        return Codec.of(state, data -> MoveStateCodec.decode(state.state().number(), data), MoveStateCodec::encode);
    }
}
