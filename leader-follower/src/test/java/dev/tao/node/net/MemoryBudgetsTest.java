package dev.tao.node.net;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class MemoryBudgetsTest {
    private static final long MB = 1 << 20;

    private final AtomicLong nanos = new AtomicLong();
    private final MemoryBudgets memory = new MemoryBudgets(100 * MB, nanos::get);
    private final List<String> cutOff = new ArrayList<>();

    @Test
    void stalledConnectionsGoFirstAndThenTheLargest() {
        open("idle", 0);
        open("stalled", 5);
        aWhilePasses();
        open("small", 20);
        open("large", 45);
        MemoryBudgets.Account growing = open("growing", 30);
        assertThat(cutOff).isEmpty();
        growing.buffer(1);
        assertThat(cutOff).containsExactly("stalled", "large");
    }

    @Test
    void buffersAreFreedByDrainingOrClosingButOnlyOnce() {
        open("drained", 90).buffer(-90 * MB);
        MemoryBudgets.Account closed = open("closed", 90);
        closed.close();
        closed.buffer(-90 * MB);
        MemoryBudgets.Account last = open("last", 100);
        assertThat(cutOff).isEmpty();
        last.buffer(1);
        assertThat(cutOff).containsExactly("last");
    }

    @Test
    void nobodyGrowsLargeWhileThoseCutOffStillHoldAWholePool() {
        MemoryBudgets.Account slowToGo = open("slow to go", 101);
        open("tiny", 0).buffer(100);
        open("too soon", 1);
        slowToGo.close();
        open("later", 1);
        assertThat(cutOff).containsExactly("slow to go", "too soon");
    }

    @Test
    void lastQuarterOfTheRoomIsForSmallAndUrgentRequests() {
        MemoryBudgets.Account busy = open("busy", 0);
        assertThat(busy.admit(75 * MB, false)).isTrue();
        assertThat(busy.admit(100, false)).isFalse();
        assertThat(open("small", 0).admit(100, false)).isTrue();
        assertThat(busy.admit(24 * MB, true)).isTrue();
        assertThat(busy.admit(MB, true)).isFalse();
        busy.release(99 * MB);
        assertThat(busy.admit(70 * MB, false)).isTrue();
    }

    @Test
    void requestsGiveWayOnlyIfItIsTheirPeerThatHasStalled() {
        assertThat(open("waiting for the database", 0).admit(25 * MB, false)).isTrue();
        MemoryBudgets.Account longUrl = open("waiting, with a long URL", 1);
        longUrl.keep(MB);
        assertThat(longUrl.admit(MB, false)).isTrue();
        assertThat(open("stalled", 1).admit(24 * MB, false)).isTrue();
        MemoryBudgets.Account uploading = open("uploading", 1);
        assertThat(uploading.admit(25 * MB, false)).isTrue();
        aWhilePasses();
        uploading.progress();
        assertThat(open("new", 0).admit(MB, false)).isFalse();
        assertThat(cutOff).containsExactly("stalled");
    }

    @Test
    void bodiesLeaveRoomForTheCallsThatOtherNodesBodiesWaitFor() {
        MemoryBudgets.Account http = memory.openHttp(() -> {});
        assertThat(http.admit(75 * MB, false)).isTrue();
        assertThat(http.admit(MB, false)).isFalse();
        assertThat(open("another follower", 0).admit(75 * MB, false)).isTrue();
    }

    private MemoryBudgets.Account open(String name, long bufferedMb) {
        MemoryBudgets.Account account = memory.open(() -> cutOff.add(name));
        account.buffer(bufferedMb * MB);
        return account;
    }

    private void aWhilePasses() {
        nanos.addAndGet(TimeUnit.SECONDS.toNanos(2));
    }
}
