package dev.tao.client;

import dev.tao.protocol.index.Total;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.shard.ListKey;
import dev.tao.protocol.wire.Call;
import dev.tao.protocol.wire.ReadResponse;
import dev.tao.schema.Schema;
import dev.tao.schema.SumIndex;
import dev.tao.schema.TaoException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A list's count and sums, from one read. Each sum's row repeats the count, and an empty list has no rows. */
final class TotalsQuery implements RetryPolicy<ReadResponse> {
    private final List<SumIndex> sums;

    private TotalsQuery(List<SumIndex> sums) {
        this.sums = sums;
    }

    static CompletableFuture<Totals> read(QueryReader reader, long id1, String atype) {
        Schema schema = reader.schema();
        ListKey list = new ListName(id1, atype).keyIn(schema);
        List<SumIndex> sums = schema.indexes().sumsOf(list.type());
        if (sums.isEmpty()) {
            return reader.askWithStamp(
                    new Read.Count(list), answer -> new Totals(((Answer.Length) answer).count(), Map.of()));
        }
        var query = new TotalsQuery(sums);
        return reader.askWithStamp(Total.readOf(sums, id1), query, query::decode);
    }

    @Override
    public @Nullable TaoException failureIn(Call<ReadResponse> call, ReadResponse reply) {
        return Total.allIn(sums, (Answer.Edges) reply.answer()).isPresent()
                ? null
                : TaoException.unavailable(
                        "the sums of this list of " + sums.get(0).source().name() + " are being added up again");
    }

    private Totals decode(Answer answer) {
        List<Total> totals = Total.allIn(sums, (Answer.Edges) answer).orElseThrow();
        return new Totals(totals.get(0).count(), Total.byField(sums, totals));
    }
}
