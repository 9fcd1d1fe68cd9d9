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
import java.time.Duration;

/** One run of an import: reads the source, writes or verifies its records, and reports. */
record Importer(
        Endpoint server,
        ImportSource source,
        ReadOptions readOptions,
        WriteOptions options,
        PrintWriter out,
        PrintWriter err) {
    private static final Duration INVERSES_WAIT = Duration.ofSeconds(60);
    private static final long INVERSES_POLL_MS = 100;

    /**
     * Returns whether every row was good. Throws if the source is refused, if the source or the cluster fails part-way,
     * or if an earlier import's edges outrank the source's.
     */
    boolean write(Tao tao, StoredRows stored, Type type, boolean withBar) throws InterruptedException {
        long begunAt;
        try (Admin admin = server.admin()) {
            begunAt = admin.highestStamp();
        }
        RecordReader records = open(stored, type);
        var progress = new ProgressReporter(err, source, withBar);
        var counts = new ImportCounts(source.unit(), progress::say);
        try (progress;
                var superseded = new SupersededRows(stored, type, options, counts)) {
            var window = new WriteWindow(tao, type, options.overwrite, begunAt, new RateLimiter(options.rate), counts);
            write(
                    records,
                    new Resumer(stored, type, options.overwrite, window, counts),
                    window,
                    superseded,
                    counts,
                    progress);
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
    boolean verify(StoredRows stored, Type type, boolean withBar) throws InterruptedException {
        RecordReader records = open(stored, type);
        var progress = new ProgressReporter(err, source, withBar);
        var counts = new ImportCounts(source.unit(), progress::say);
        var verifier = new Verifier(stored, type, source, readOptions, options, progress, out);
        long good;
        try (progress) {
            good = verifier.run(records, counts);
        } catch (IOException e) {
            throw TaoException.invalid("the verification is incomplete: " + source.describe(e));
        }
        out.println("%s: %s read, %s, %s bad"
                .formatted(
                        type.name(), good + counts.bad(), verifier.differences().summary(options.extra), counts.bad()));
        if (verifier.differences().hasConflicts()) {
            err.println("if the source is meant to repeat rows with other fields, give --allow-repeats");
        }
        return counts.bad() == 0 && verifier.differences().isClean();
    }

    private RecordReader open(StoredRows stored, Type type) {
        try {
            RecordReader records = source.open(stored.cluster().schema(), type, readOptions);
            records.notes().forEach(err::println);
            return records;
        } catch (Ambiguity e) {
            throw CommandSuggester.refine(e, source, stored.cluster().schema(), type, readOptions);
        } catch (IOException e) {
            throw TaoException.invalid("nothing was written: " + source.describe(e));
        }
    }

    private void write(
            RecordReader records,
            Resumer resumer,
            WriteWindow window,
            SupersededRows superseded,
            ImportCounts counts,
            ProgressReporter progress)
            throws InterruptedException {
        var coalescer = new Coalescer(counts, options.overwrite);
        IOException readFailure = null;
        try {
            for (ImportRecord record; window.failure() == null && (record = records.next(counts)) != null; ) {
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
        resumer.flush();
        window.drain();
        if (window.failure() == null && readFailure == null) {
            superseded.review(window);
        }
        progress.advance(counts.read());

        TaoException failure = window.failure();
        if (failure != null && failure.code() == ErrorCode.CONDITION_FAILED) {
            throw failure;
        }
        if (failure != null) {
            throw new TaoException(
                    failure.code(),
                    "the cluster failed part-way (" + failure.getMessage() + "); it is safe to run the import again",
                    failure);
        }
        if (window.inversesPending() && !awaitInverses()) {
            progress.say("some inverse edges are still queued; they will arrive unaided, and tao status counts them");
        }
        if (readFailure != null) {
            throw TaoException.invalid("stopped part-way: " + source.describe(readFailure) + "; it is safe to "
                    + (source.isLive() ? "run the import again" : "import a whole copy over this one"));
        }
    }

    private boolean awaitInverses() throws InterruptedException {
        long deadline = System.nanoTime() + INVERSES_WAIT.toNanos();
        try (Admin admin = server.admin()) {
            while (System.nanoTime() - deadline < 0) {
                if (admin.status().databases().stream()
                        .allMatch(
                                db -> db.pendingInverses() == 0 && db.failure().isEmpty())) {
                    return true;
                }
                Thread.sleep(INVERSES_POLL_MS);
            }
            return false;
        } catch (TaoException unknown) {
            return false;
        }
    }
}
