package dev.tao.loadtest.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.loadtest.history.ReadEvent.Demand;
import dev.tao.loadtest.history.ReadEvent.Shown;
import dev.tao.loadtest.history.Violation.Rule;
import dev.tao.loadtest.history.WriteEvent.Effect;
import dev.tao.loadtest.history.WriteEvent.Status;
import dev.tao.protocol.Cluster;
import dev.tao.protocol.write.Outcome;
import dev.tao.schema.Fields;
import dev.tao.schema.SchemaFile;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each rule on a history written by hand: first one that keeps it, then the step that breaks it. */
class HistoryCheckerTest {
    private static final RowKey ITEM = RowKey.of(1, "item");
    private static final RowKey WIDE = RowKey.of(1, "wide");
    private static final RowKey FOLLOWS = new RowKey(1, "follows", 2);
    private static final RowKey FOLLOWERS = RowKey.of(2, "followed_by");
    private static final ReadRequest ALL = ReadRequest.Span.newest(100);
    private static final Demand SETTLED = new Demand(null, true, Long.MAX_VALUE, true);

    private final Cluster cluster = new Cluster(1, 4, SchemaFile.parse(Traffic.SCHEMA));
    private final HistoryChecker checker = new HistoryChecker(cluster, new FaultLog());
    private long nowNanos;
    private Demand demand = Demand.NONE;
    private long staleMs;
    private long marks;
    private int expected;

    @Test
    void aReadMayBeOldButMustBeTheStateAtItsStamp() {
        Shown first = put(ITEM, 0, 10);
        Shown second = put(ITEM, 0, 20);
        object(9);
        object(19, first);
        object(20, second);
        assertBreaks(Rule.STATE, () -> object(20, first));
        assertBreaks(Rule.STATE, () -> object(19, second));
        assertBreaks(Rule.STATE, () -> object(10));
        assertBreaks(Rule.STATE, () -> object(30, new Shown(RowKey.NO_ID2, value(99, 0, 30))));
    }

    @Test
    void aViolationIsPrintedAsTheOperationsThatShowIt() {
        Shown old = put(ITEM, 0, 10);
        put(WIDE.to(5), 0, 15);
        put(ITEM, 0, 20);
        object(25, old);
        assertThat(checker.verdict().examples().get(0).toString().lines())
                .satisfiesExactly(
                        line -> assertThat(line).isEqualTo("state: 1 item had been replaced by the read's stamp"),
                        line -> assertThat(line).contains("write 3", "at stamp 20"),
                        line -> assertThat(line)
                                .contains("1 item obj_get -> [(mark 1, time 0, version 10)] at stamp 25"));
    }

    @Test
    void eachPartOfATransactionAcrossShardsAppearsWholeByItsTicketsStamp() {
        RowKey far = RowKey.of(2, "item");
        RowKey farList = RowKey.of(2, "wide");
        RowValue value = value(1, 0, 10);
        long start = ++nowNanos;
        checker.record(new WriteEvent(
                checker.begin(start),
                "three puts",
                1,
                start,
                ++nowNanos,
                Status.APPLIED,
                10,
                Map.of(1, 10L, 2, 20L),
                Map.of(),
                null,
                Stream.of(ITEM, far, farList.to(5))
                        .map(rowKey -> new Effect(rowKey, value, false))
                        .toList(),
                List.of()));
        object(10, new Shown(RowKey.NO_ID2, value));
        page(far, ReadRequest.Among.OBJECT, 12, false);
        assertBreaks(Rule.STATE, () -> page(far, ReadRequest.Among.OBJECT, 20, false));
        page(far, ReadRequest.Among.OBJECT, 15, false, new Shown(RowKey.NO_ID2, value));
        assertBreaks(Rule.STATE, () -> page(farList, ALL, 15, false));
    }

    @Test
    void aDeletedRowStaysAwayEvenFromAnImport() {
        write(Status.APPLIED, 10, 0, new Effect(WIDE.to(5), null, false));
        write(Status.APPLIED, 20, 0, new Effect(WIDE.to(5), value(2, 7, 0), true));
        page(WIDE, ALL, 20, false);
        assertBreaks(Rule.STATE, () -> page(WIDE, ALL, 21, false, new Shown(5, value(2, 7, 20))));
    }

    @Test
    void aPageHasEveryEdgeOfItsWindowInOrder() {
        Shown oldest = put(WIDE.to(9), 1, 10);
        Shown middle = put(WIDE.to(5), 2, 20);
        Shown newest = put(WIDE.to(6), 2, 30);
        var second = new ReadRequest.Span(false, Long.MIN_VALUE, Long.MAX_VALUE, null, 1, 1);
        page(WIDE, ReadRequest.Span.newest(2), 30, true, newest, middle);
        page(WIDE, ReadRequest.Span.newest(2).past(middle), 30, false, oldest);
        page(WIDE, new ReadRequest.Span(true, 2, 2, null, 0, 5), 30, false, middle, newest);
        page(WIDE, second, 30, true, middle);
        assertBreaks(Rule.PAGE, () -> page(WIDE, ReadRequest.Span.newest(2), 30, true, middle, newest));
        assertBreaks(Rule.PAGE, () -> page(WIDE, ReadRequest.Span.newest(2), 30, true, newest));
        assertBreaks(Rule.PAGE, () -> page(WIDE, ReadRequest.Span.newest(3), 30, true, newest, middle, oldest));
        assertBreaks(Rule.PAGE, () -> page(WIDE, second, 30, false, oldest));
        assertBreaks(Rule.STATE, () -> page(WIDE, ReadRequest.Span.newest(2), 30, true, newest, oldest));
        assertBreaks(Rule.STATE, () -> page(WIDE, ReadRequest.Span.newest(2), 30, false, newest, middle));
    }

    @Test
    void aCountIsItsListsLengthEvenWhileAnInverseIsOnItsWay() {
        put(FOLLOWS, 1, 10);
        count(FOLLOWS.list(), 10, 1);
        count(FOLLOWERS, 15, 0);
        count(FOLLOWERS, 16, 1);
        assertBreaks(Rule.COUNT, () -> count(FOLLOWS.list(), 11, 2));
        assertBreaks(Rule.COUNT, () -> count(FOLLOWERS, 17, 0));
    }

    @Test
    void anInverseOnceSeenNeverLeavesAndOnceQuietIsThere() {
        Shown first = new Shown(1, put(FOLLOWS, 1, 10).value());
        Shown second = new Shown(1, put(FOLLOWS, 2, 20).value());
        page(FOLLOWERS, ALL, 11, false);
        page(FOLLOWERS, ALL, 30, false, first);
        assertBreaks(Rule.STATE, () -> page(FOLLOWERS, ALL, 31, false));
        assertBreaks(Rule.STATE, () -> page(FOLLOWERS, ALL, 29, false, second));
        put(new RowKey(3, "follows", 2), 3, 40);
        demand = SETTLED;
        assertBreaks(Rule.INVERSE, () -> page(FOLLOWERS, ALL, 50, false, second));
    }

    @Test
    void anInverseThatIsDoneIsThere() {
        write(Status.APPLIED, 10, 12, new Effect(FOLLOWS, value(1, 1, 10), false));
        page(FOLLOWERS, ALL, 11, false);
        assertBreaks(Rule.STATE, () -> page(FOLLOWERS, ALL, 12, false));
    }

    @Test
    void ticketsLatestAndTheStalenessBoundHold() {
        WriteEvent write = write(Status.APPLIED, 10, 0, new Effect(WIDE.to(5), null, false));
        object(9);
        demand = new Demand(new RequiredStamp(10, write), false, Long.MAX_VALUE, false);
        assertBreaks(Rule.TICKET, () -> object(9));
        demand = new Demand(null, true, Long.MAX_VALUE, false);
        assertBreaks(Rule.LATEST, () -> object(9));
        nowNanos += 1_500_000_000L;
        demand = Demand.NONE;
        assertBreaks(Rule.STALENESS, () -> object(9));
        staleMs = 2000;
        object(9);
        demand = new Demand(null, false, 1900, false);
        assertBreaks(Rule.STALENESS, () -> object(10));
    }

    @Test
    void aWriteAppliesOnceAtAStampOfItsOwn() {
        put(ITEM, 0, 10);
        assertBreaks(Rule.ONCE, () -> object(12, new Shown(RowKey.NO_ID2, value(1, 0, 12))));
        assertBreaks(Rule.LATEST, () -> put(WIDE.to(5), 0, 11));
        long start = nowNanos;
        put(WIDE.to(6), 0, 20);
        assertBreaks(
                Rule.ONCE,
                () -> checker.record(new WriteEvent(
                        checker.begin(start),
                        "",
                        1,
                        start,
                        ++nowNanos,
                        Status.APPLIED,
                        20,
                        Map.of(),
                        Map.of(),
                        null,
                        List.of(new Effect(WIDE.to(7), null, false)),
                        List.of())));
    }

    @Test
    void anUnansweredWriteMayShowButARefusedOneMayNot() {
        write(Status.UNKNOWN, 0, 0, new Effect(ITEM, value(1, 0, 0), false));
        write(Status.REFUSED, 0, 0, new Effect(ITEM, value(2, 0, 0), false));
        object(5);
        object(20, new Shown(RowKey.NO_ID2, value(1, 0, 10)));
        assertBreaks(Rule.STATE, () -> object(10));
        assertBreaks(Rule.REFUSED, () -> object(30, new Shown(RowKey.NO_ID2, value(2, 0, 30))));
    }

    @Test
    void aReadWaitsForTheWritesThatItMayHaveSeen() {
        long number = checker.begin(++nowNanos);
        object(10, new Shown(RowKey.NO_ID2, value(number, 0, 10)));
        assertThat(checker.verdict().get(CoverageCounter.READS_CHECKED)).isZero();
        checker.record(new WriteEvent(
                number,
                "",
                1,
                1,
                ++nowNanos,
                Status.APPLIED,
                10,
                Map.of(),
                Map.of(),
                null,
                List.of(new Effect(ITEM, value(number, 0, 10), false)),
                List.of()));
        assertThat(checker.verdict())
                .isEqualTo(new Verdict(
                        Map.of(
                                CoverageCounter.READS_CHECKED,
                                1L,
                                CoverageCounter.READS_EXACT,
                                1L,
                                CoverageCounter.WRITES_ACKNOWLEDGED,
                                1L),
                        0,
                        List.of()));
    }

    @Test
    void anOutcomeFitsTheStateBeforeIt() {
        put(ITEM, 0, 10);
        write(Status.APPLIED, 20, 0, new Effect(ITEM, null, false), new Precondition.AtVersion(ITEM, 10));
        assertBreaks(
                Rule.OUTCOME,
                () -> write(Status.APPLIED, 30, 0, new Effect(ITEM, null, false), new Precondition.Exists(ITEM, true)));
    }

    @Test
    void everyFieldOfARowIsItsWrites() {
        Fields fields = Fields.of("mark", 1, "name", "Ada", "body", new byte[] {1, 2});
        write(Status.APPLIED, 10, 0, new Effect(ITEM, RowValue.of(fields, 0, 10), false));
        object(10, new Shown(RowKey.NO_ID2, RowValue.of(fields, 0, 10)));
        for (Fields wrong :
                List.of(fields.with("name", null), fields.with("body", new byte[] {2, 1}), fields.with("live", true))) {
            assertBreaks(Rule.STATE, () -> object(10, new Shown(RowKey.NO_ID2, RowValue.of(wrong, 0, 10))));
        }
    }

    @Test
    void aChangeOfTypeKeepsTheTimeAndTheSharedFields() {
        Fields kept = Fields.of("mark", 1, "name", "Ada");
        WriteStep change = WriteStep.changeType(WIDE.to(5), "link");
        LongConsumer add = stamp -> write(
                Status.APPLIED,
                stamp,
                0,
                new Effect(WIDE.to(5), RowValue.of(kept.with("score", 2.0), 7, stamp), false));
        add.accept(10);
        assertThat(answer(change, Outcome.REPLACED, RowValue.of(kept, 7, 11))).isTrue();
        add.accept(20);
        assertBreaks(Rule.OUTCOME, () -> answer(change, Outcome.REPLACED, RowValue.of(kept, 8, 21)));
        add.accept(30);
        assertBreaks(Rule.OUTCOME, () -> answer(change, Outcome.REPLACED, RowValue.of(kept.with("name", null), 7, 31)));
        add.accept(40);
        assertThat(answer(change, Outcome.REPLACED, RowValue.of(kept.with("owner", 3), 7, 41)))
                .isFalse();
    }

    @Test
    void aPatchSetsAndUnsetsWhatItNamesAndKeepsTheRest() {
        Fields first = Fields.of("mark", 1, "name", "Ada", "score", 2.0);
        WriteStep patch =
                WriteStep.of(WriteStep.Kind.PATCH, ITEM, OptionalLong.empty(), Fields.of("mark", 2, "score", null));
        Fields patched = Fields.of("mark", 2, "name", "Ada", "score", 0.5);
        write(Status.APPLIED, 10, 0, new Effect(ITEM, RowValue.of(first, 0, 10), false));
        assertThat(answer(patch, Outcome.REPLACED, RowValue.of(patched, 0, 11))).isTrue();
        assertThat(answer(patch, Outcome.REPLACED, RowValue.of(patched.with("score", 2.0), 0, 12)))
                .isFalse();
        assertBreaks(
                Rule.OUTCOME, () -> answer(patch, Outcome.REPLACED, RowValue.of(patched.with("name", null), 0, 13)));
    }

    @Test
    void anAddWithNoTimeKeepsThatOfTheEdgeItReplaces() {
        Fields fields = Fields.of("mark", 2);
        WriteStep add = WriteStep.of(WriteStep.Kind.PUT, FOLLOWS, OptionalLong.empty(), fields);
        put(FOLLOWS, 7, 10);
        assertThat(answer(add, Outcome.REPLACED, RowValue.of(fields, 7, 11))).isTrue();
        assertBreaks(Rule.OUTCOME, () -> answer(add, Outcome.REPLACED, RowValue.of(fields, 8, 12)));
        assertBreaks(Rule.OUTCOME, () -> answer(add, Outcome.CREATED, RowValue.of(fields, 9, 13)));
    }

    @Test
    void anImportIsSupersededOnlyByWhatOutranksIt() {
        LongFunction<WriteStep> importAt =
                time -> WriteStep.of(WriteStep.Kind.IMPORT, FOLLOWS, OptionalLong.of(time), Fields.of("mark", time));
        answer(importAt.apply(5), Outcome.CREATED, null, 10);
        answer(importAt.apply(4), Outcome.SUPERSEDED, null, 10);
        assertBreaks(Rule.OUTCOME, () -> answer(importAt.apply(3), Outcome.UNCHANGED, null, 10));
        assertBreaks(Rule.OUTCOME, () -> answer(importAt.apply(6), Outcome.CREATED, null, 20));
        assertBreaks(Rule.OUTCOME, () -> answer(importAt.apply(7), Outcome.SUPERSEDED, null, 20));
    }

    @Test
    void aHistoryThatCheckedTooLittleSaysSo() {
        object(5);
        assertThat(checker.verdict().shortfall(Map.of(CoverageCounter.READS_CHECKED, 1L)))
                .isEmpty();
        assertThat(checker.verdict()
                        .shortfall(Map.of(CoverageCounter.READS_CHECKED, 1L, CoverageCounter.WRITES_ACKNOWLEDGED, 2L)))
                .contains("too little was checked: writes_acknowledged is 0 and should be 2");
    }

    @Test
    void aRefusalNeedsAMomentAtWhichItsConditionFailed() {
        put(ITEM, 0, 10);
        var nothing = new Effect(ITEM, null, false);
        write(Status.REFUSED, 0, 0, nothing, new Precondition.AtVersion(ITEM, 9));
        assertBreaks(Rule.OUTCOME, () -> write(Status.REFUSED, 0, 0, nothing, new Precondition.AtVersion(ITEM, 10)));
    }

    @Test
    void anInverseThatAReadFoundDeletedDoesNotComeBack() {
        write(Status.APPLIED, 10, 12, new Effect(FOLLOWS, value(1, 1, 10), false));
        write(Status.APPLIED, 20, 0, new Effect(FOLLOWS, null, false));
        page(FOLLOWERS, ALL, 21, false);
        assertBreaks(Rule.STATE, () -> page(FOLLOWERS, ALL, 25, false, new Shown(1, value(1, 1, 10))));
    }

    @Test
    void aTransactionsInversesArriveTogether() {
        var value = value(1, 1, 10);
        checker.record(new WriteEvent(
                checker.begin(++nowNanos),
                "",
                1,
                nowNanos,
                ++nowNanos,
                Status.APPLIED,
                10,
                Map.of(),
                Map.of(),
                null,
                List.of(new Effect(FOLLOWS, value, false), new Effect(new RowKey(5, "follows", 2), value, false)),
                List.of()));
        page(FOLLOWERS, ALL, 11, false);
        assertBreaks(Rule.STATE, () -> page(FOLLOWERS, ALL, 12, false, new Shown(1, value)));
    }

    @Test
    void aFeedShowsEachEdgeThatStayedPutOnceAndNothingElse() {
        put(FOLLOWS, 1, 10);
        var older = new QueryEvent.Found(
                new RowKey(2, "wide", 7), put(new RowKey(2, "wide", 7), 1, 20).value(), null);
        var newer = new QueryEvent.Found(
                new RowKey(2, "wide", 8), put(new RowKey(2, "wide", 8), 2, 30).value(), null);
        var stranger = new QueryEvent.Found(
                new RowKey(3, "wide", 8), put(new RowKey(3, "wide", 8), 0, 40).value(), null);
        feed(newer, older);
        feed(false, newer);
        assertBreaks(Rule.PAGE, () -> feed(false, older));
        assertBreaks(Rule.PAGE, () -> feed(newer));
        assertBreaks(Rule.PAGE, () -> feed(older, newer));
        assertBreaks(Rule.STATE, () -> feed(newer, older, stranger));
    }

    @Test
    void aFilteredPageLeavesOutJustTheEdgesOfTheOtherList() {
        var kept = new QueryEvent.Found(
                FOLLOWS.list().to(7), put(FOLLOWS.list().to(7), 1, 10).value(), null);
        var hidden = new QueryEvent.Found(
                FOLLOWS.list().to(8), put(FOLLOWS.list().to(8), 2, 20).value(), null);
        put(WIDE.to(8), 0, 30);
        query(QueryEvent.Kind.EXCEPT, true, kept);
        assertBreaks(Rule.STATE, () -> query(QueryEvent.Kind.EXCEPT, true, hidden, kept));
        assertBreaks(Rule.PAGE, () -> query(QueryEvent.Kind.EXCEPT, true));
    }

    private void feed(QueryEvent.Found... rows) {
        feed(true, rows);
    }

    private void feed(boolean reachedEnd, QueryEvent.Found... rows) {
        query(QueryEvent.Kind.FEED, reachedEnd, rows);
    }

    private void query(QueryEvent.Kind kind, boolean reachedEnd, QueryEvent.Found... rows) {
        checker.record(new QueryEvent(
                "client",
                kind,
                FOLLOWS.list(),
                WIDE,
                true,
                Map.of(),
                ++nowNanos,
                ++nowNanos,
                0,
                List.of(rows),
                reachedEnd));
    }

    private void assertBreaks(Rule rule, Runnable step) {
        assertThat(checker.verdict().examples()).as("before the step").hasSize(expected);
        step.run();
        assertThat(checker.verdict().examples())
                .hasSize(++expected)
                .last()
                .extracting(Violation::rule)
                .isEqualTo(rule);
    }

    private static RowValue value(long mark, long time, long version) {
        return new RowValue(mark, time, version, Map.of());
    }

    private Shown put(RowKey rowKey, long time, long stamp) {
        var value = value(marks + 1, time, stamp);
        write(Status.APPLIED, stamp, 0, new Effect(rowKey, value, false));
        return new Shown(rowKey.id2(), value);
    }

    private WriteEvent write(
            Status status, long stamp, long inverseStamp, Effect effect, Precondition... preconditions) {
        long start = ++nowNanos;
        marks = checker.begin(start);
        var write = new WriteEvent(
                marks,
                effect.toString(),
                effect.rowKey().id(),
                start,
                ++nowNanos,
                status,
                stamp,
                Map.of(),
                inverseStamp == 0 ? Map.of() : Map.of(2, inverseStamp),
                null,
                List.of(effect),
                List.of(preconditions));
        checker.record(write);
        return write;
    }

    private boolean answer(WriteStep step, Outcome outcome, RowValue shown) {
        return answer(step, outcome, new CheckedClient.Row(step.target(), shown), shown.version());
    }

    /** Records a step's reply, and returns whether it is right as far as can be told without the history. */
    private boolean answer(WriteStep step, Outcome outcome, CheckedClient.Row shown, long stamp) {
        var reply = new CheckedClient.StepReply(outcome, shown);
        WriteModel.Expected right = new WriteModel(cluster).expect(step, reply, stamp);
        long start = ++nowNanos;
        checker.record(new WriteEvent(
                checker.begin(start),
                step.toString(),
                step.rowKey().id(),
                start,
                ++nowNanos,
                Status.APPLIED,
                stamp,
                Map.of(),
                Map.of(),
                null,
                right.effects(),
                right.preconditions()));
        return reply.equals(right.reply());
    }

    private void object(long stamp, Shown... found) {
        page(ITEM, ReadRequest.Among.OBJECT, stamp, false, found);
    }

    private void count(RowKey list, long stamp, long count) {
        read(list, new ReadRequest.Count(), stamp, new ReadEvent.Reply(List.of(), false, count));
    }

    private void page(RowKey list, ReadRequest request, long stamp, boolean more, Shown... rows) {
        read(list, request, stamp, new ReadEvent.Reply(List.of(rows), more, 0));
    }

    private void read(RowKey list, ReadRequest request, long stamp, ReadEvent.Reply reply) {
        checker.record(new ReadEvent("client", list, request, demand, ++nowNanos, ++nowNanos, stamp, staleMs, reply));
    }
}
