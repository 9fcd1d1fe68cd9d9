package dev.tao.cli.importer;

import dev.tao.cli.bulk.StoredRows;
import dev.tao.client.Admin;
import dev.tao.client.Endpoint;
import dev.tao.client.Tao;
import dev.tao.schema.ErrorCode;
import dev.tao.schema.TaoException;
import dev.tao.schema.Type;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;

/** One run of an import: reads the source, writes or verifies its entries, and reports. */
final class Importer {
    private static final Duration INVERSES_WAIT = Duration.ofSeconds(60);
    private static final long INVERSES_POLL_MS = 100;

    private final Endpoint server;
    private final ImportSource source;
    private final ReadOptions reading;
    private final WriteOptions options;
    private final PrintWriter out;
    private final PrintWriter err;

    Importer(
            Endpoint server,
            ImportSource source,
            ReadOptions reading,
            WriteOptions options,
            PrintWriter out,
            PrintWriter err) {
        this.server = server;
        this.source = source;
        this.reading = reading;
        this.options = options;
        this.out = out;
        this.err = err;
    }

    /** Returns whether every row was good. Throws if the source is refused, if it or the cluster fails part-way, or if another import outranks it. */
    boolean write(Tao tao, StoredRows stored, Type type, boolean withBar) throws InterruptedException {
        long begunAt;
        try (Admin admin = server.admin()) {
            begunAt = admin.highestStamp();
        }
        RecordReader entries = open(stored, type);
        var progress = new ProgressReporter(err, source, withBar);
        var tally = new ImportCounts(source.unit(), progress::say);
        try (progress;
                var losses = new SupersededRows(stored, type, options, tally)) {
            var window = new WriteWindow(tao, type, options.overwrite, begunAt, new RateLimiter(options.rate), tally);
            write(
                    entries,
                    new Resumer(stored, type, options.overwrite, window, tally),
                    window,
                    losses,
                    tally,
                    progress);
            losses.report(progress::say);
        } finally {
            if (tally.finished() > 0) {
                err.println("resumed: " + tally.finished() + " rows needed no write, and were not sent");
                err.flush();
            }
            out.println(type.name() + ": " + tally.summary());
            out.flush();
        }
        return tally.bad() == 0;
    }

    /** Returns whether every row was good and nothing differs. */
    boolean verify(StoredRows stored, Type type, boolean withBar) throws InterruptedException {
        RecordReader entries = open(stored, type);
        var progress = new ProgressReporter(err, source, withBar);
        var tally = new ImportCounts(source.unit(), progress::say);
        var verifier = new Verifier(stored, type, source, reading, options, progress, out);
        long good;
        try (progress) {
            good = verifier.run(entries, tally);
        } catch (IOException e) {
            throw TaoException.invalid("the verification is incomplete: " + source.describe(e));
        }
        out.println("%s: %s read, %s, %s bad"
                .formatted(
                        type.name(), good + tally.bad(), verifier.differences().summary(options.extra), tally.bad()));
        out.flush();
        if (verifier.differences().hasConflicts()) {
            err.println("if the source is meant to repeat rows with other fields, give --allow-repeats");
            err.flush();
        }
        return tally.bad() == 0 && verifier.differences().isClean();
    }

    private RecordReader open(StoredRows stored, Type type) {
        try {
            RecordReader entries = source.open(stored.cluster().schema(), type, reading);
            entries.notes().forEach(err::println);
            err.flush();
            return entries;
        } catch (Ambiguity e) {
            throw CommandSuggester.tried(e, source, stored.cluster().schema(), type, reading);
        } catch (IOException e) {
            throw TaoException.invalid("nothing was written: " + source.describe(e));
        }
    }

    private void write(
            RecordReader entries,
            Resumer resumer,
            WriteWindow window,
            SupersededRows losses,
            ImportCounts tally,
            ProgressReporter progress)
            throws InterruptedException {
        var repeats = new Coalescer(tally, options.overwrite);
        IOException unreadable = null;
        try {
            for (ImportRecord entry; window.failure() == null && (entry = entries.next(tally)) != null; ) {
                losses.add(entry);
                repeats.add(entry);
                while (repeats.isOverfull()) {
                    resumer.add(repeats.removeOldest());
                }
                progress.advance(tally.read());
            }
        } catch (IOException e) {
            unreadable = e;
        }
        while (repeats.size() > 0) {
            resumer.add(repeats.removeOldest());
        }
        resumer.flush();
        window.drain();
        if (window.failure() == null && unreadable == null) {
            losses.review(window);
        }
        progress.advance(tally.read());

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
        if (unreadable != null) {
            throw TaoException.invalid("stopped part-way: " + source.describe(unreadable) + "; it is safe to "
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
