package dev.tao.node.cache;

import dev.tao.protocol.async.Callback;
import dev.tao.protocol.async.Loop;
import dev.tao.protocol.read.Read;
import dev.tao.protocol.read.Snapshot;
import dev.tao.sql.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Batches the reads of one database, as its writes are: whatever arrives during one statement goes in the next. A full
 * batch does not wait, and nor does one behind a statement that is slow, so a cold disk is still read in parallel.
 */
final class ReadBatcher {
    private static final long WAIT_MS_MAX = 2;

    private record Waiting(Read read, Callback<Snapshot> callback) {}

    private final Store store;
    private final Loop loop;
    private List<Waiting> waiting = new ArrayList<>();
    private int inFlight;
    private long sent;
    private boolean sendQueued;
    private boolean timerSet;

    ReadBatcher(Store store, Loop loop) {
        this.store = store;
        this.loop = loop;
    }

    void read(Read read, Callback<Snapshot> callback) {
        if (!Store.canReadTogether(read)) {
            loop.when(store.read(read), callback);
            return;
        }
        waiting.add(new Waiting(read, callback));
        if (waiting.size() == Store.READS_TOGETHER_MAX) {
            send();
        } else {
            scheduleSend();
        }
    }

    /** The send runs after the tasks already on the loop, so that their reads join it. */
    private void scheduleSend() {
        if (waiting.isEmpty() || sendQueued) {
            return;
        }
        if (inFlight == 0) {
            sendQueued = true;
            loop.execute(() -> {
                sendQueued = false;
                send();
            });
        } else if (!timerSet) {
            timerSet = true;
            long sentBefore = sent;
            loop.schedule(WAIT_MS_MAX, () -> {
                timerSet = false;
                if (sent == sentBefore) {
                    send();
                }
                scheduleSend();
            });
        }
    }

    private void send() {
        List<Waiting> batch = waiting;
        if (batch.isEmpty()) {
            return;
        }
        waiting = new ArrayList<>();
        List<Read> reads = new ArrayList<>(batch.size());
        batch.forEach(each -> reads.add(each.read()));
        inFlight++;
        sent++;
        loop.when(store.readTogether(reads), answers -> onAnswers(batch, answers), failure -> {
            onEnded();
            batch.forEach(each -> each.callback().fail(failure));
        });
    }

    private void onAnswers(List<Waiting> batch, List<Optional<Snapshot>> answers) {
        onEnded();
        for (int i = 0; i < batch.size(); i++) {
            Waiting each = batch.get(i);
            Optional<Snapshot> answer = answers.get(i);
            if (answer.isPresent()) {
                each.callback().succeed(answer.get());
            } else {
                loop.when(store.read(each.read()), each.callback());
            }
        }
    }

    private void onEnded() {
        inFlight--;
        scheduleSend();
    }
}
