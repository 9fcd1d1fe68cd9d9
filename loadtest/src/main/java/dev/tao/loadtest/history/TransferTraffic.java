package dev.tao.loadtest.history;

import static java.util.Objects.requireNonNull;

import dev.tao.client.Ticket;
import dev.tao.loadtest.history.CheckedClient.Freshness;
import dev.tao.loadtest.history.CheckedClient.Row;
import dev.tao.loadtest.history.WriteStep.Kind;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.Fields;
import dev.tao.schema.TaoException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Moves money between a few accounts on different shards, whose total stays 0. Every write to an account also counts itself there, so the replies give each
 * account's writes their order. A transfer leaves a receipt at each of its accounts, which shows in the end where it applied.
 */
final class TransferTraffic implements Scenario {
    private static final String ACCOUNT = "account";
    private static final String RECEIPTS = "receipts";
    private static final String BALANCE = "balance";
    private static final String WRITES = "writes";
    private static final String AMOUNT = "amount";
    private static final int ACCOUNTS = 4;
    private static final int OPEN_MAX = 12;

    /** An acknowledged write to one account, and the account as its reply showed it. */
    private record Posting(long amount, RowValue after, WriteReply write) {}

    /** A transfer's receipts have its number as their id2. */
    private record Transfer(long number, Set<Long> accounts, WriteReply write) {}

    private final TrafficState traffic;
    private final ScenarioClient client;
    private final List<Long> accounts;

    /** By account, and then by its count of writes. */
    private final Map<Long, NavigableMap<Long, Posting>> postings = new HashMap<>();

    private final List<Transfer> transfers = new ArrayList<>();
    private @Nullable CompletableFuture<?> opened;
    private long lastNumber;

    TransferTraffic(TrafficState traffic) {
        this.traffic = traffic;
        this.client = new ScenarioClient(traffic, Violation.Rule.TRANSACTION, OPEN_MAX);
        this.accounts = traffic.freshIds(ACCOUNTS);
    }

    /** Starts several at once, so that they contend even in a healthy cluster. */
    @Override
    public void start() {
        for (int left = 1 + traffic.random.nextInt(3); left > 0; left--) {
            client.start(() -> open().thenCompose(done -> traffic.oneIn(4) ? touch() : transfer()));
        }
    }

    @Override
    public CompletableFuture<?> verify() {
        return ScenarioClient.forEach(opened == null ? List.<Long>of() : accounts, this::verify)
                .thenAccept(receipts -> transfers.forEach(transfer -> checkWhole(transfer, receipts)));
    }

    private CompletableFuture<?> open() {
        if (opened == null) {
            opened = client.write(
                    accounts.stream()
                            .map(id -> WriteStep.of(Kind.PUT, RowKey.of(id, ACCOUNT), Fields.NONE))
                            .toList(),
                    Ticket.NONE);
        }
        return opened;
    }

    /** A single write, which races the transactions. */
    private CompletableFuture<Boolean> touch() {
        return client.attempt(List.of(add(traffic.anyOf(accounts), 0)))
                .thenCompose(write -> onEnded(write, OptionalInt.empty()));
    }

    private CompletableFuture<Boolean> transfer() {
        long number = ++lastNumber;
        List<Long> rest = new ArrayList<>(accounts);
        List<WriteStep> steps = new ArrayList<>();
        long owed = 0;
        for (int left = traffic.oneIn(4) ? ACCOUNTS : 2; left > 0; left--) {
            long account = rest.remove(traffic.random.nextInt(rest.size()));
            long amount = left == 1 ? -owed : traffic.random.nextLong(-1000, 1000);
            owed += amount;
            steps.add(add(account, amount));
            steps.add(WriteStep.of(Kind.PUT, new RowKey(account, RECEIPTS, number), Fields.of(AMOUNT, amount)));
        }
        Set<Long> named = steps.stream().map(step -> step.rowKey().id()).collect(Collectors.toSet());
        OptionalInt failing =
                traffic.oneIn(6) ? OptionalInt.of(traffic.random.nextInt(steps.size() + 1)) : OptionalInt.empty();
        failing.ifPresent(step -> steps.add(step, WriteStep.of(Kind.REQUIRE, RowKey.of(traffic.freshId(), ACCOUNT))));
        return client.attempt(
                        new CheckedClient.Submission(steps, traffic.oneIn(2) ? null : client.newKey(), Ticket.NONE))
                .thenCompose(write -> {
                    transfers.add(new Transfer(number, named, write));
                    if (traffic.spansShards(steps) && !write.failedWith(ErrorCode.OUTCOME_UNKNOWN)) {
                        traffic.checker.count(
                                write.isApplied() ? CoverageCounter.TRANSFERS : CoverageCounter.TRANSFERS_REFUSED);
                    }
                    return onEnded(write, failing);
                });
    }

    private CompletableFuture<Boolean> onEnded(WriteReply write, OptionalInt failing) {
        TaoException failure = write.failure();
        client.expect(
                failure == null
                        ? failing.isEmpty()
                        : failure.code().retryable()
                                || (failure.code() == ErrorCode.CONDITION_FAILED && failing.equals(failure.step())),
                () -> "the step that must fail is " + failing + " in " + write);
        if (failure != null) {
            return CompletableFuture.completedFuture(false);
        }
        List<Row> shown = new ArrayList<>();
        for (int i = 0; i < write.steps().size(); i++) {
            if (write.steps().get(i).kind() == Kind.ADD) {
                Row account = requireNonNull(write.applied().value().get(i).row());
                shown.add(account);
                record(
                        account.rowKey().id(),
                        new Posting(write.steps().get(i).fields().getLong(BALANCE), account.value(), write));
            }
        }
        client.expect(
                shown.size() < ACCOUNTS
                        || shown.stream()
                                        .mapToLong(row -> row.value().amount(BALANCE))
                                        .sum()
                                == 0,
                () -> "the total is not 0 in " + shown + " after " + write);
        return ScenarioClient.forEach(shown, account -> readBack(account, write))
                .thenApply(all -> true);
    }

    private void record(long account, Posting posting) {
        Posting other = postingsOf(account).put(posting.after().amount(WRITES), posting);
        client.expect(
                other == null,
                () -> "one of two writes to account " + account + " was lost: " + other + " and " + posting);
        client.expect(
                posting.after().version() == posting.write().applied().stamp(),
                () -> "a row does not have its transaction's version: " + posting);
    }

    private CompletableFuture<Boolean> readBack(Row written, WriteReply write) {
        return client.get(written.rowKey(), Freshness.of(write.applied().ticket()))
                .thenApply(found -> client.expect(
                        found.filter(row -> row.equals(written.value())
                                        || row.amount(WRITES) > written.value().amount(WRITES))
                                .isPresent(),
                        () -> "a read with its ticket shows " + found + " and not " + written + " of " + write));
    }

    /** Checks an account against its receipts, and returns those. */
    private CompletableFuture<Set<RowKey>> verify(long account) {
        checkOrder(account);
        long touches = postingsOf(account).values().stream()
                .filter(posting -> posting.write().steps().size() == 1)
                .count();
        return client.get(RowKey.of(account, ACCOUNT), Freshness.LATEST)
                .thenCombine(client.list(RowKey.of(account, RECEIPTS), Freshness.LATEST), (found, receipts) -> {
                    long sum = ListModel.sumOf(receipts, AMOUNT);
                    client.expect(
                            found.filter(row -> row.amount(BALANCE) == sum
                                            && row.amount(WRITES) == receipts.size() + touches)
                                    .isPresent(),
                            () -> "account %d is %s after %d single writes and %d transfers of %d in all"
                                    .formatted(account, found, touches, receipts.size(), sum));
                    return receipts.stream().map(Row::rowKey).collect(Collectors.toSet());
                });
    }

    /** If every account's writes are in order of version, then that one order explains them all. */
    private void checkOrder(long account) {
        NavigableMap<Long, Posting> all = postingsOf(account);
        all.headMap(all.isEmpty() ? 0 : all.lastKey()).forEach((count, earlier) -> {
            Posting next = all.higherEntry(count).getValue();
            client.expect(
                    next.after().version() > earlier.after().version()
                            && (!all.containsKey(count + 1)
                                    || next.after().amount(BALANCE)
                                            == earlier.after().amount(BALANCE) + next.amount()),
                    () -> "on account " + account + ", " + next + " does not follow from " + earlier);
        });
    }

    private void checkWhole(Transfer transfer, List<Set<RowKey>> receipts) {
        Set<Long> reached = accounts.stream()
                .filter(account -> receipts.get(accounts.indexOf(account))
                        .contains(new RowKey(account, RECEIPTS, transfer.number())))
                .collect(Collectors.toSet());
        boolean applied = transfer.write().isApplied()
                || (transfer.write().failedWith(ErrorCode.OUTCOME_UNKNOWN) && !reached.isEmpty());
        client.expect(
                reached.equals(applied ? transfer.accounts() : Set.of()),
                () -> "the accounts " + reached + " have receipts of " + transfer.write());
    }

    private NavigableMap<Long, Posting> postingsOf(long account) {
        return postings.computeIfAbsent(account, first -> new TreeMap<>());
    }

    private static WriteStep add(long account, long amount) {
        return WriteStep.of(Kind.ADD, RowKey.of(account, ACCOUNT), Fields.of(BALANCE, amount, WRITES, 1));
    }
}
