package dev.tao.loadtest.servers;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CoresTest {
    @Test
    void theServersGetTheLastCoreAndTheDriverTheRest() {
        assertThat(Cores.split("0-1")).contains(new Cores("0-1", "1", "0"));
        assertThat(Cores.split("2,4-6")).contains(new Cores("2,4-6", "6", "2,4,5"));
        assertThat(Cores.split("3")).isEmpty();
    }
}
