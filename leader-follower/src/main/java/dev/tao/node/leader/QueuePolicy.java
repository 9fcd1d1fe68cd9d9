package dev.tao.node.leader;

import dev.tao.node.timing.Timing;
import dev.tao.protocol.write.TwoPhase;
import dev.tao.protocol.write.Write;

/** How a write waits for its database. The switch has no default, so a new kind of write must choose. */
enum QueuePolicy {
    ORDINARY,
    /** It does not wait for a database that is down: a new object can go to another, and a transaction holds rows meanwhile. */
    FAIL_FAST,
    /** It completes a write that was already accepted, so it is refused last. The outbox keeps it during an outage. */
    DELIVERY,
    IMPORT,
    DELIVERY_OF_IMPORT,
    /** Readers wait for it, so unlike an import it yields to nothing. */
    MIRROR,
    /** It must overtake nothing: a job writes a gate to be sure that the deliveries queued before it have committed. */
    BARRIER;

    static QueuePolicy of(Write write) {
        return switch (write.kind()) {
            case ALLOCATE, RESERVE_ID, ASK_OUTCOME -> FAIL_FAST;
            case PREPARE -> ((TwoPhase.Prepare) write).part() instanceof Write.Import ? IMPORT : FAIL_FAST;
            case RESOLVE -> DELIVERY;
            case DELIVER -> ((Write.Deliver) write).rows().get(0).row().imported() ? DELIVERY_OF_IMPORT : DELIVERY;
            case IMPORT -> IMPORT;
            case GATE -> BARRIER;
            case MIRROR_ROWS, STORE_MARK -> MIRROR;
            case PUT,
                    UPDATE,
                    UPDATE_EDGE,
                    DELETE,
                    CHANGE_TYPE,
                    REQUIRE,
                    TRANSACTION,
                    JOB_STEPS,
                    ERASE,
                    PURGE_TOMBSTONES,
                    RESEND_ALL,
                    RESEND,
                    RECOUNT,
                    ADD,
                    TRANSACTION_WITH_NEW_IDS,
                    CLAIM,
                    REPAIR_ENTRIES,
                    REPAIR_CLAIM,
                    REPAIR_SUM,
                    REPAIR_DUE_TIME,
                    EXPIRE,
                    RECLAIM,
                    ON_ERASE,
                    DISCARD -> ORDINARY;
        };
    }

    boolean hasLowPriority() {
        return this == IMPORT || this == DELIVERY_OF_IMPORT || this == BARRIER;
    }

    boolean isDelivery() {
        return this == DELIVERY || this == DELIVERY_OF_IMPORT;
    }

    boolean failsDuringOutage() {
        return this == FAIL_FAST || isDelivery();
    }

    /** Returns how long the reply waits for the write's derived rows. */
    Timing derivedWait() {
        return this == IMPORT || this == MIRROR ? Timing.IMPORT_DERIVED_WAIT : Timing.DERIVED_WAIT;
    }
}
