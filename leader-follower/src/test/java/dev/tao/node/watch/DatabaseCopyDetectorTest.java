package dev.tao.node.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tao.node.timing.Timings;
import dev.tao.sql.Beacon;
import dev.tao.sql.BeaconStore;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DatabaseCopyDetectorTest {
    private static final int DATABASES = 4;

    private long nanos;
    private final DatabaseCopyDetector detector =
            new DatabaseCopyDetector(1, "newcomer", DATABASES, () -> nanos, Timings.DEFAULT);

    @Test
    void aRunningProcessWhoseBeaconsNeverShowHasAnotherCopy() {
        for (long sequence = 9; sequence <= 11; sequence++) {
            assertThat(detector.conflict()).isEmpty();
            findBeaconIn(1, sequence);
            findNothingInTheFirst();
        }

        assertThat(detector.conflict()).contains(new DatabaseCopyDetector.Mismatch("other", 0));
    }

    @Test
    void beaconsThatAStoppedProcessCouldNotRemoveProveNothing() {
        for (int database = 1; database < DATABASES; database++) {
            findBeaconIn(database, 7 + 2 * database);
            findNothingInTheFirst();
        }

        assertThat(detector.conflict()).isEmpty();
    }

    @Test
    void aRefusalOutlastsItsBeacon() {
        findBeaconIn(1, 9, new Beacon.Verdict(1, 0, false));

        IntStream.range(0, DATABASES).forEach(database -> list(database, List.of()));

        assertThat(detector.conflict()).contains(new DatabaseCopyDetector.Mismatch("other", 0));
        assertThat(detector.isAdmitted(0)).isFalse();
    }

    @Test
    void aRefusalEndsOnceTheNewcomersBeaconIsSeen() {
        findBeaconIn(1, 9, new Beacon.Verdict(1, 0, false));

        findBeaconIn(1, 10, new Beacon.Verdict(1, 0, true));

        assertThat(detector.conflict()).isEmpty();
    }

    @Test
    void aProvisionalProcessCanWithdrawItsOwnRefusal() {
        for (boolean same : List.of(false, true)) {
            Beacon beacon = beacon(9, Beacon.Admission.PROVISIONAL, new Beacon.Verdict(1, 0, same));

            list(1, List.of(new BeaconStore.Stored(beacon, 0)));

            assertThat(detector.conflict().isEmpty()).isEqualTo(same);
        }
    }

    @Test
    void aBeaconThatLooksOldKeepsTheNewcomerWaitingUntilItHasStoodStill() {
        var old = new BeaconStore.Stored(beacon(9, Beacon.Admission.CONFIRMED), -TimeUnit.HOURS.toMicros(1));
        IntStream.range(0, DATABASES).forEach(database -> list(database, List.of(old)));
        assertThat(detector.isAdmitted(0)).isFalse();

        nanos += TimeUnit.SECONDS.toNanos(2);
        list(0, List.of(old));
        assertThat(detector.isAdmitted(0))
                .as("before the others are listed again")
                .isFalse();

        IntStream.range(1, DATABASES).forEach(database -> list(database, List.of(old)));
        assertThat(detector.isAdmitted(0)).isTrue();
    }

    @Test
    void aProcessRefusesAnotherOnlyWhileItCanWriteToTheDatabase() {
        IntStream.range(0, DATABASES).forEach(database -> list(database, List.of()));
        var refusal = new Beacon.Verdict(2, 0, false);
        for (long sequence = 9; sequence <= 11; sequence++) {
            list(1, List.of(new BeaconStore.Stored(beacon(sequence, Beacon.Admission.NONE), 0)));
            findNothingInTheFirst();
        }
        assertThat(detector.verdicts()).contains(refusal);

        detector.onWritten(0, false);
        findNothingInTheFirst();

        assertThat(detector.verdicts()).doesNotContain(refusal);
    }

    private void findBeaconIn(int database, long sequence, Beacon.Verdict... verdicts) {
        list(database, List.of(new BeaconStore.Stored(beacon(sequence, Beacon.Admission.CONFIRMED, verdicts), 0)));
    }

    private static Beacon beacon(long sequence, Beacon.Admission admission, Beacon.Verdict... verdicts) {
        var use = new Beacon.Use(sequence, admission);
        return new Beacon(2, "other", Collections.nCopies(DATABASES, use), List.of(verdicts));
    }

    private void findNothingInTheFirst() {
        list(0, List.of());
    }

    private void list(int database, List<BeaconStore.Stored> stored) {
        detector.onListed(database, new BeaconStore.Listing(0, stored), detector.claimsOn(database));
    }
}
