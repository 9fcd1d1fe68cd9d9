package dev.tao.node.mirror;

import dev.tao.node.commit.CommitClock;
import dev.tao.node.role.Role;
import dev.tao.node.timing.Timing;
import dev.tao.node.timing.Timings;
import dev.tao.protocol.ClusterHolder;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.async.Periodic;
import dev.tao.protocol.mirror.Mark;
import dev.tao.protocol.mirror.MirrorStatus;
import dev.tao.protocol.mirror.Moment;
import dev.tao.protocol.mirror.Progress;
import dev.tao.protocol.read.Answer;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.wire.ClientCall;
import dev.tao.protocol.wire.FreshnessBound;
import dev.tao.schema.Schema;
import dev.tao.schema.SystemTypes;
import dev.tao.schema.TableMapping;
import dev.tao.schema.Tables;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import dev.tao.schema.bytes.MalformedException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows the mirror's marks, for as long as the schema names a table. It runs on the loop of the mark's shard, and any thread may ask it. */
public final class MarkWatch {
    /** The slot of the reads that name no type. */
    private static final int ANY_OBJECT = 0;

    /** What is known, replaced as a whole. {@code byNumber} has a slot for each type and index. */
    private record State(Mark mark, long changedNanos, List<@Nullable MarkHistory> byNumber) {}

    private final ClusterHolder cluster;
    private final Role role;
    private final Loop loop;
    private final LongSupplier nowMicros;
    private final MirrorClock clock = new MirrorClock();
    private volatile State state;
    private long nextSampleNanos;

    /** {@code nowMicros} gives the time as the cluster has it. */
    public MarkWatch(ClusterHolder cluster, Role role, Loop loop, LongSupplier nowMicros) {
        this.cluster = cluster;
        this.role = role;
        this.loop = loop;
        this.nowMicros = nowMicros;
        this.nextSampleNanos = loop.nanoTime();
        this.state = new State(Mark.NONE, loop.nanoTime(), List.of());
    }

    public void start(Timings timings) {
        loop.execute(new Periodic(loop, round -> poll(round, timings))::start);
    }

    /** Returns the history that a read's staleness depends on, or null if no table feeds what it reads. This is on the hit path. */
    public @Nullable MarkHistory historyOf(Read read) {
        Tables tables = cluster.schema().tables();
        if (tables.isEmpty()) {
            return null;
        }
        int number = numberOf(read);
        boolean isFed = number == ANY_OBJECT ? !sourcesOf(ANY_OBJECT, tables).isEmpty() : tables.feed(number);
        return isFed ? historyOf(number) : null;
    }

    /** Refuses the use of a type or an index whose table has not been copied. */
    public void requireCopied(int number) {
        if (cluster.schema().tables().feed(number) && historyOf(number).newest() == null) {
            throw notCopied(number);
        }
    }

    TaoException notCopied(int number) {
        Tables tables = cluster.schema().tables();
        String what = sourcesOf(number, tables).stream()
                .filter(type -> historyOf(type.number()).newest() == null)
                .findFirst()
                .map(type -> type.name() + " has not been copied from the table "
                        + TaoException.quote(tables.of(type).name()) + " yet")
                .orElse("no mark of the mirror covers this yet");
        return TaoException.unavailable(
                what + (isRunning(state) ? "; tao status shows how far that is" : "; start tao mirror"));
    }

    /** Says why a mirror may be behind. */
    String diagnose() {
        State now = state;
        List<String> problems = now.mark().progress().problems();
        return !isRunning(now)
                ? "no mirror is running"
                : problems.isEmpty()
                        ? "the mirror is catching up"
                        : "the mirror reports problems, which tao status shows";
    }

    public MirrorStatus status() {
        Tables tables = cluster.schema().tables();
        State now = state;
        Progress progress = now.mark().progress();
        return tables.isEmpty()
                ? MirrorStatus.NONE
                : new MirrorStatus(
                        isRunning(now),
                        tables.mirroredTypes().stream()
                                .map(type -> statusOf(type, tables.of(type), progress))
                                .toList(),
                        progress.problems());
    }

    /** Returns the number of the type or the index that a read depends on. All the sums that it can name are of one list. */
    static int numberOf(Read read) {
        return read.key().typeIndex() == SystemTypes.SUMS
                        && read instanceof Read.Members sums
                        && !sums.id2s().isEmpty()
                ? (int) Math.min(sums.id2s().get(0), Integer.MAX_VALUE)
                : read.key().typeIndex();
    }

    MarkHistory historyOf(int number) {
        List<@Nullable MarkHistory> all = state.byNumber();
        return number < all.size() ? Objects.requireNonNullElse(all.get(number), MarkHistory.EMPTY) : MarkHistory.EMPTY;
    }

    private MirrorStatus.MirroredType statusOf(Type type, TableMapping table, Progress progress) {
        MarkHistory.Sighting newest = historyOf(type.number()).newest();
        Optional<Progress.Copy> copy = progress.copyOf(type);
        return new MirrorStatus.MirroredType(
                type.name(),
                table.name(),
                newest != null,
                newest == null ? 0 : (loop.nanoTime() - newest.asOfNanos()) / 1_000_000,
                progress.isCopying(type, table),
                copy.map(Progress.Copy::rows).orElse(0L),
                copy.map(Progress.Copy::rowsExpected).orElse(0L));
    }

    private boolean isRunning(State now) {
        return !now.mark().isReleased() && loop.nanoTime() - now.changedNanos() < Mark.LEASE.toNanos();
    }

    private void poll(Periodic.Round round, Timings timings) {
        if (cluster.schema().tables().isEmpty()) {
            state = new State(Mark.NONE, loop.nanoTime(), List.of());
            round.repeatAfter(timings.ms(Timing.SCHEMA_POLL));
            return;
        }
        long beganNanos = loop.nanoTime();
        boolean samples = beganNanos - nextSampleNanos >= 0;
        if (samples) {
            nextSampleNanos = beganNanos + timings.nanos(Timing.MARK_SAMPLE);
            read(
                    FreshnessBound.LATEST,
                    Callback.of(
                            mark -> {
                                clock.onLatest(mark, beganNanos);
                                onMark(mark);
                            },
                            failure -> {}));
        }
        // Peeking keeps these many reads out of the hit rate.
        Answer cached = role.cache().peek(Mark.READ, Integer.MAX_VALUE);
        Callback<Mark> done = round.thenRepeatAfter(timings.ms(Timing.MARK_POLL));
        Callback<Mark> onRead = done.after(mark -> {
            // Beside replicas, the cache is behind the samples.
            if (mark.sequence() > state.mark().sequence()) {
                onMark(mark);
            }
            done.succeed(mark);
        });
        if (cached == null) {
            read(FreshnessBound.NONE, onRead);
        } else {
            decode(cached, onRead);
        }
    }

    private void read(FreshnessBound bound, Callback<Mark> done) {
        role.answer(new ClientCall.Query(bound, Mark.READ), done.after(response -> decode(response.answer(), done)));
    }

    /** A damaged row must not stop every follower. Reads then say how long ago the last good mark was. */
    private static void decode(Answer answer, Callback<Mark> done) {
        Mark mark;
        try {
            mark = Mark.in(answer);
        } catch (MalformedException damaged) {
            done.fail(TaoException.from(damaged));
            return;
        }
        done.succeed(mark);
    }

    private void onMark(Mark mark) {
        State old = state;
        if (mark.equals(old.mark())) {
            return;
        }
        long now = loop.nanoTime();
        clock.onMark(mark, now);
        Schema schema = cluster.schema();
        Tables tables = schema.tables();
        var next = new @Nullable MarkHistory[schema.lastNumber() + 1];
        for (Type type : tables.mirroredTypes()) {
            next[type.number()] = advance(type, tables.of(type), mark.progress(), now);
        }
        Stream.concat(Stream.of(ANY_OBJECT), tables.fed().stream())
                .filter(number -> next[number] == null)
                .forEach(number -> next[number] = combine(number, sourcesOf(number, tables), next, now));
        // The first mark that is seen may be a stopped mirror's.
        boolean isNews = old.mark().sequence() != 0 || isRecent(mark.progress().asOf());
        state = new State(mark, isNews ? now : now - Mark.LEASE.toNanos(), Arrays.asList(next));
    }

    private MarkHistory advance(Type type, TableMapping table, Progress progress, long nowNanos) {
        MarkHistory history = historyOf(type.number());
        Moment moment = progress.asOf(type, table).orElse(null);
        if (moment == null || moment.equals(Moment.NEVER)) {
            return history;
        }
        OptionalLong measured = clock.toOwn(moment);
        if (measured.isPresent()) {
            return history.with(nowNanos, measured.getAsLong());
        }
        // Only a node that has never seen this type's mirror at work goes by the time of day.
        return history.newest() == null ? history.with(nowNanos, nowNanos - 1000 * ageMicros(moment)) : history;
    }

    /** What is kept from several types is as old as the oldest of them. */
    private MarkHistory combine(int number, List<Type> sources, @Nullable MarkHistory[] ofSources, long nowNanos) {
        long ageNanos = 0;
        for (Type source : sources) {
            MarkHistory.Sighting newest =
                    Objects.requireNonNull(ofSources[source.number()]).newest();
            if (newest == null) {
                return MarkHistory.EMPTY;
            }
            ageNanos = Math.max(ageNanos, nowNanos - newest.asOfNanos());
        }
        return sources.size() == 1
                ? Objects.requireNonNull(ofSources[sources.get(0).number()])
                : historyOf(number).with(nowNanos, nowNanos - ageNanos);
    }

    private boolean isRecent(Moment moment) {
        return ageMicros(moment) < CommitClock.TOLERANCE_MICROS + Mark.LEASE.toNanos() / 1000;
    }

    /** A stamp that is ahead of the time tells nothing of its age. */
    private long ageMicros(Moment moment) {
        long age = nowMicros.getAsLong() - moment.stamp() + CommitClock.TOLERANCE_MICROS;
        return age < 0 ? nowMicros.getAsLong() : age;
    }

    private static List<Type> sourcesOf(int number, Tables tables) {
        return number == ANY_OBJECT ? tables.mirroredObjectTypes() : tables.sourcesOf(number);
    }
}
