package dev.tao.loadtest.workload;

import dev.tao.schema.bytes.Blob;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.SplittableRandom;

/** One request stream's random generator, and the rows that it has added and so may remove. */
final class StreamState {
    private static final int REMEMBERED_MAX = 4096;

    private final SplittableRandom random;
    private final Queue<Request> addedEdges = new ArrayDeque<>();
    private final Queue<Request> addedObjects = new ArrayDeque<>();
    private long idNumber;
    private long millis;

    StreamState(long seed, long startMillis) {
        this.random = new SplittableRandom(seed);
        this.idNumber = HashMixer.hash(HashMixer.hash(0, seed), startMillis);
        this.millis = startMillis;
    }

    SplittableRandom random() {
        return random;
    }

    boolean chance(double share) {
        return random.nextDouble() < share;
    }

    long newId() {
        return HashMixer.id(idNumber++);
    }

    Request addEdge(String atype, long id1, long id2, Blob payload) {
        return remember(addedEdges, Request.assocAdd(atype, id1, id2, millis++, payload));
    }

    Request addObject(String type, Blob payload) {
        return remember(addedObjects, Request.objectWrite(Operation.OBJ_ADD, type, newId(), payload));
    }

    /** Deletes or moves the oldest addition that is remembered; with none, something that was never there. */
    Request remove(Operation operation, String type) {
        Request added = (operation.onObject() ? addedObjects : addedEdges).poll();
        return added == null
                ? Request.of(operation, type, newId(), operation.onObject() ? 0 : newId())
                : Request.of(operation, type, added.id1(), added.id2());
    }

    private static Request remember(Queue<Request> additions, Request added) {
        if (additions.size() < REMEMBERED_MAX) {
            additions.add(added);
        }
        return added;
    }
}
