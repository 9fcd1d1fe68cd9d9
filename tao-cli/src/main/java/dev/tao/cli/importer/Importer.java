package dev.tao.cli.importer;

import dev.tao.cli.bulk.StoredRows;
import dev.tao.client.Tao;
import dev.tao.client.internal.admin.Admin;
import dev.tao.client.internal.admin.Endpoint;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Set;

/** One run of an import: reads the source, writes or verifies its records, and reports. */
record Importer(
        Endpoint server,
        ImportSource source,
        ReadOptions readOptions,
        WriteOptions options,
        PrintWriter out,
        PrintWriter err) {
    /** Each says what must change first, so the advice to run the import again would mislead. */
    private static final Set<ErrorCode> REFUSALS =
            Set.of(ErrorCode.CONDITION_FAILED, ErrorCode.MIRRORED, ErrorCode.FORBIDDEN, ErrorCode.UNAUTHORIZED);

    /**
     * Returns whether every row was good. Throws if the source is refused, if the source or the cluster fails part-way,
     * or if an earlier import's edges outrank the source's.
     */
    boolean write(Tao tao, StoredRows stored, ImportTarget target, boolean withBar) throws InterruptedException {
        Type type = target.type();
        long begunAt;
        try (Admin admin = server.admin()) {
            begunAt = admin.highestStamp();
        }
        RecordReader records = open(target);
        var progress = new ProgressReporter(err, source, withBar);
        var counts = new ImportCounts(source.unit(), progress::say);
        try (progress;
                var superseded = new SupersededRows(stored, type, options, counts)) {
            var window = new WriteWindow(tao, target, begunAt, new RateLimiter(options.rate), counts);
            write(records, target, new Resumer(stored, target, window, counts), window, superseded, counts, progress);
            counts.report(progress::say);
            superseded.report(progress::say);
        } finally {
            if (counts.finished() > 0) {
                err.println("resumed: " + counts.finished() + " rows needed no write, and were not sent");
            }
            out.println(type.name() + ": " + counts.summary());
        }
        return counts.bad() == 0;
    }

    /** Returns whether every row was good and nothing differs. */
    boolean verify(StoredRows stored, ImportTarget target, boolean withBar) throws InterruptedException {
        RecordReader records = open(target);
        var progress = new ProgressReporter(err, source, withBar);
        var counts = new ImportCounts(source.unit(), progress::say);
        var verifier = new Verifier(stored, target, source, readOptions, options, progress, counts, out);
        long good;
        try (progress) {
            good = verifier.run(records);
        } catch (IOException e) {
            throw TaoException.invalid("the verification is incomplete: " + source.describe(e));
        }
        out.println("%s: %s read, %s, %s bad"
                .formatted(
                        target.type().name(),
                        good + counts.bad(),
                        verifier.differences().summary(options.extra),
                        counts.bad()));
        if (verifier.differences().hasConflicts()) {
            err.println("if the source is meant to repeat rows with other fields, give --allow-repeats");
        }
        return counts.bad() == 0 && verifier.differences().isClean();
    }

    private RecordReader open(ImportTarget target) {
        try {
            RecordReader records = source.open(target, readOptions);
            records.notes().forEach(err::println);
            return records;
        } catch (Ambiguity e) {
            throw CommandSuggester.refine(e, source, target, readOptions);
        } catch (IOException e) {
            throw TaoException.invalid("nothing was written: " + source.describe(e));
        }
    }

    private void write(
            RecordReader records,
            ImportTarget target,
            Resumer resumer,
            WriteWindow window,
            SupersededRows superseded,
            ImportCounts counts,
            ProgressReporter progress)
            throws InterruptedException {
        var coalescer = new Coalescer(target, counts);
        IOException readFailure = null;
        long expired = 0;
        try {
            for (ImportRecord record; window.failure() == null && (record = records.next(counts)) != null; ) {
                expired += target.hasExpired(record.data()) ? 1 : 0;
                superseded.add(record);
                coalescer.add(record);
                while (coalescer.isOverfull()) {
                    resumer.add(coalescer.removeOldest());
                }
                progress.advance(counts.read());
            }
        } catch (IOException e) {
            readFailure = e;
        }
        while (coalescer.size() > 0) {
            resumer.add(coalescer.removeOldest());
        }
        resumer.finish();
        if (window.failure() == null && readFailure == null) {
            superseded.review(window);
        }
        progress.advance(counts.read());

        TaoException failure = window.failure();
        if (failure != null && REFUSALS.contains(failure.code())) {
            throw failure;
        }
        if (failure != null) {
            throw new TaoException(
                    failure.code(),
                    "the cluster failed part-way (" + failure.getMessage() + "); it is safe to run the import again",
                    failure);
        }
        if (expired > 0) {
            progress.say(expired + " are past their expiry time, and such rows are deleted as soon as they are stored");
        }
        if (window.derivedPending() && !OutboxWaiter.await(server)) {
            progress.say(
                    "some inverse edges or list entries are still queued; they will arrive unaided, and tao status counts them");
        }
        if (readFailure != null) {
            throw TaoException.invalid("stopped part-way: " + source.describe(readFailure) + "; it is safe to "
                    + (source.isLive() ? "run the import again" : "import a whole copy over this one"));
        }
    }
}
