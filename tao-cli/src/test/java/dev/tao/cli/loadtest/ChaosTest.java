package dev.tao.cli.loadtest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tao.schema.testing.Slow;
import dev.tao.system.testing.ClassArchive;
import dev.tao.system.testing.Cli;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A short {@code tao loadtest chaos}, with the real servers. */
@Slow
class ChaosTest {
    private static final List<String> FAULTS = List.of(
            "move_shard",
            "kill_leader",
            "stall_replication",
            "isolate_node",
            "jump_database_clock",
            "jump_node_clock",
            "fail_commits",
            "change_schema",
            "stray_node");

    @Test
    void findsNothingWrongUnderFaultsAndLeavesNoProcessBehind() throws Exception {
        ClassArchive.use();
        Set<ProcessHandle> before = ProcessHandle.current().children().collect(Collectors.toSet());

        Cli run = Cli.run(
                "loadtest",
                "chaos",
                "--seconds=10",
                "--seed=12140",
                "--faults=" + String.join(",", FAULTS),
                "--fault-gap=600",
                "--read-rate=1000",
                "--simple-read-rate=2000",
                "--json");

        assertThat(run.exit()).as(run.err() + run.out()).isZero();
        JsonNode report = new ObjectMapper().readTree(run.out());
        assertThat(report.get("violations").asLong()).isZero();
        assertThat(List.of(
                        "reads_checked",
                        "reads_simple",
                        "queries_checked",
                        "writes_acknowledged",
                        "gateway_calls",
                        "reads_of_long_lists",
                        "transfers",
                        "names_taken",
                        "lists_checked",
                        "expiries"))
                .allSatisfy(key -> assertThat(report.get(key).asLong()).as(key).isPositive());
        assertThat(report.get("faults_by_kind").fieldNames()).toIterable().containsExactlyInAnyOrderElementsOf(FAULTS);
        assertThat(report.get("moves").asInt()).isPositive();
        assertThat(report.get("schema_changes").asInt()).isPositive();
        assertThat(report.get("strays").asInt()).isPositive();
        assertThat(report.get("restores").asInt()).isOne();
        assertThat(run.err().lines().filter(line -> line.contains("fault: ")))
                .hasSize(report.get("faults").asInt());
        assertThat(run.out() + run.err()).doesNotContain("password");
        assertThat(ProcessHandle.current().children()).isSubsetOf(before);
    }

    @ParameterizedTest
    @ValueSource(strings = {"--seconds", "--read-rate", "--simple-read-rate", "--write-rate", "--fault-gap"})
    void refusesABadFlagBeforeStartingAnything(String flag) {
        Cli run = Cli.run("loadtest", "chaos", flag, "0");

        assertThat(run.exit()).isEqualTo(2);
        assertThat(run.err()).contains(flag + " must be at least 1").hasLineCount(1);
    }

    @Test
    void namesTheKindsOfFaultWhenOneIsUnknown() {
        Cli run = Cli.run("loadtest", "chaos", "--faults", "kill_leader,meteor");

        assertThat(run.exit()).isEqualTo(2);
        assertThat(run.err()).contains("--faults takes any of", "stray_node").hasLineCount(1);
    }
}
