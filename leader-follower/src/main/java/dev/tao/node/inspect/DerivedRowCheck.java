package dev.tao.node.inspect;

import dev.tao.node.placement.ShardLocator;
import dev.tao.node.role.SchemaManager;
import dev.tao.protocol.async.Callback;
import dev.tao.protocol.read.ScanFilter;
import dev.tao.protocol.shard.Key;
import dev.tao.protocol.shard.KeyedRow;
import dev.tao.protocol.shard.ScanCursor;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Runs an audit over one shard for {@code tao check}, and reports only what live writes cannot explain.
 *
 * <p>Say that a first comparison finds an entry stale, and that no message for it is in the outbox a moment later. Then either it has been
 * delivered, and a second comparison finds the entry changed, or it never will be. But by then another write may have changed the source
 * and put it back. So this is done twice: the derived row is the same from before the second comparison until after everything which that
 * one saw has arrived. A row that keeps changing is left for the next check.
 */
final class DerivedRowCheck {
    private static final int PAGE_ROWS = 1000;
    private static final int CONFIRMATIONS = 2;

    private final Audit audit;
    private final int shard;
    private final ShardLocator locator;
    private final ClusterReader reader;
    private final SchemaManager schemas;
    private final CheckRun run;

    /** What the last page found, since each page of a long list finds the same fault in its total. */
    private Set<String> lastFound = Set.of();

    DerivedRowCheck(
            Audit audit, int shard, ShardLocator locator, ClusterReader reader, SchemaManager schemas, CheckRun run) {
        this.audit = audit;
        this.shard = shard;
        this.locator = locator;
        this.reader = reader;
        this.schemas = schemas;
        this.run = run;
    }

    void run(Callback<Boolean> done) {
        scan(
                ScanFilter.Source.EDGES,
                ScanCursor.START,
                done.after(ended -> scan(ScanFilter.Source.OBJECTS, ScanCursor.START, done)));
    }

    private void scan(ScanFilter.Source table, ScanCursor after, Callback<Boolean> done) {
        ScanFilter filter = audit.filter(table, PAGE_ROWS);
        if (filter.types().isEmpty()) {
            done.succeed(true);
            return;
        }
        locator.ask(shard, store -> store.inspector().scan(shard, filter, after), done.after(page -> {
            ScanCursor next = page.next();
            check(page.rows(), next == null ? done : done.after(checked -> scan(table, next, done)));
        }));
    }

    private void check(List<KeyedRow> rows, Callback<Boolean> done) {
        run.addChecked(rows.size());
        audit.compareAll(rows, done.after(found -> {
            List<Discrepancy> suspects = found.stream()
                    .filter(each -> !lastFound.contains(each.description()))
                    .toList();
            lastFound = found.stream().map(Discrepancy::description).collect(Collectors.toSet());
            confirm(suspects, CONFIRMATIONS, done.after(wrong -> run.addWrong(wrong, done)));
        }));
    }

    private void confirm(List<Discrepancy> suspects, int times, Callback<List<Discrepancy>> done) {
        if (times == 0 || suspects.isEmpty()) {
            done.succeed(suspects);
            return;
        }
        Set<Key> rows = suspects.stream().flatMap(each -> each.rows().stream()).collect(Collectors.toSet());
        audit.findInTransit(rows, done.after(inTransit -> {
            List<Discrepancy> settled = suspects.stream()
                    .filter(each -> each.rows().stream().noneMatch(inTransit::contains))
                    .toList();
            run.addPending(suspects.size() - settled.size());
            // The rows of an index that has just been removed are being deleted.
            schemas.refresh(Callback.always(() ->
                    compareAgain(settled, done.after(same -> confirm(same, times - 1, done)))));
        }));
    }

    private void compareAgain(List<Discrepancy> suspects, Callback<List<Discrepancy>> done) {
        List<KeyedRow> scanned =
                suspects.stream().map(Discrepancy::scanned).distinct().toList();
        reader.rows(
                scanned.stream().map(KeyedRow::key).toList(),
                Long.MAX_VALUE,
                done.after(now -> audit.compareAll(
                        scanned.stream()
                                .filter(row -> row.row().equals(now.get(row.key())))
                                .toList(),
                        done.mapping(found -> found.stream()
                                .filter(new HashSet<>(suspects)::contains)
                                .toList()))));
    }
}
