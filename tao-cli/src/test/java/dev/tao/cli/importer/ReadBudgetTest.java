package dev.tao.cli.importer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReadBudgetTest {
    private final ReadBudget budget = new ReadBudget();
    private final Random random = new Random(11);

    @BeforeEach
    void rest() {
        for (int i = 0; i < 500; i++) {
            budget.addResting(ReadBudget.Probe.HIT, 100 + random.nextInt(100));
            budget.addResting(ReadBudget.Probe.DEEP, 1_000 + random.nextInt(1_000));
        }
    }

    @Test
    void rampsUpWhileEachKindOfReadIsAsFastAsAtRest() {
        assertThat(budget.rowsPerSecond()).isEqualTo(ReadBudget.RATE_MIN);
        for (int i = 0; i < 5_000; i++) {
            budget.addRunning(ReadBudget.Probe.HIT, 200);
            budget.addRunning(ReadBudget.Probe.DEEP, 2_000);
        }
        assertThat(budget.rowsPerSecond()).isEqualTo(ReadBudget.RATE_MAX);
    }

    @Test
    void settlesWhereOneReadInAHundredIsSlow() {
        int slow = 0;
        for (int i = 0; i < 100_000; i++) {
            boolean delayed = random.nextDouble() < budget.rowsPerSecond() / 500_000;
            budget.addRunning(ReadBudget.Probe.HIT, delayed ? 900 : 150);
            slow += delayed ? 1 : 0;
        }
        assertThat(slow).isBetween(800, 1_000);
    }

    @Test
    void neverStopsAndLearnsWhenReadsAreSlowWithoutIt() {
        IntStream.range(0, 1_000).forEach(i -> budget.addRunning(ReadBudget.Probe.HIT, 5_000));
        assertThat(budget.rowsPerSecond()).isEqualTo(ReadBudget.RATE_MIN);

        IntStream.range(0, 100).forEach(i -> budget.addResting(ReadBudget.Probe.HIT, 5_000));
        IntStream.range(0, 1_000).forEach(i -> budget.addRunning(ReadBudget.Probe.HIT, 5_000));
        assertThat(budget.rowsPerSecond()).isGreaterThan(2 * ReadBudget.RATE_MIN);
    }
}
