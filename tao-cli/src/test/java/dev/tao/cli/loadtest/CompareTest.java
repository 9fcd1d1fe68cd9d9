package dev.tao.cli.loadtest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tao.schema.testing.Slow;
import dev.tao.system.testing.ClassArchive;
import dev.tao.system.testing.Cli;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code tao loadtest compare}, far too small to say anything about speed, with the real servers. */
@Slow
class CompareTest {
    @TempDir
    Path folder;

    @Test
    void measuresEveryRatioAndLeavesNoServerBehind() throws Exception {
        ClassArchive.use();
        Set<ProcessHandle> before = ProcessHandle.current().children().collect(Collectors.toSet());
        Path plot = folder.resolve("ratios.svg");

        Cli run = Cli.run("loadtest", "compare", "--scale", "0.0001", "--json", "--plot", plot.toString());

        assertThat(run.exit()).as(run.err()).isZero();
        JsonNode report = new ObjectMapper().readTree(run.out());
        assertThat(report.path("ratios").fieldNames())
                .toIterable()
                .containsExactly(
                        "pipelined_vs_best",
                        "single_vs_best",
                        "gateway_vs_best",
                        "mix_vs_lookaside",
                        "small_cache_vs_lookaside",
                        "linkbench_vs_lookaside",
                        "linkbench_4_vs_lookaside",
                        "tao_mix_vs_mysql",
                        "all_writes_vs_mysql",
                        "page_vs_mysql",
                        "memory_vs_best");
        assertThat(report.path("ratios")).allMatch(JsonNode::isNumber);
        assertThat(report.at("/sides/redis_get_single/runs")).hasSize(3).allMatch(figure -> figure.asLong() > 0);
        assertThat(report.at("/sides/tao_linkbench/cpu_us_per_request").fieldNames())
                .toIterable()
                .containsExactly("leader", "follower", "mysql", "trimming");
        assertThat(report.at("/figures/pipelined_vs_best/peers")).hasSize(5);
        assertThat(report.at("/figures/page_vs_mysql/peers")).hasSize(2);
        assertThat(report.at("/sides/tao_page/cpu_us_per_request").fieldNames())
                .toIterable()
                .contains("leader", "follower", "mysql");
        assertThat(report.at("/sides/tao_page/hit_rate").asDouble()).isEqualTo(1);
        assertThat(report.at("/sides/lookaside_mix/warm_up_requests").asLong())
                .isPositive()
                .isEqualTo(report.at("/sides/tao_mix/warm_up_requests").asLong());
        JsonNode audits = report.at("/extras/wrong_entries");
        assertThat(audits)
                .hasSize(5)
                .allMatch(side -> side.path("entries_after_kills").asLong() > 0);
        assertThat(List.of("wrong_after_kills", "wrong_reads_after_kills", "wrong_reads_after_leader_kill"))
                .allMatch(count -> audits.at("/tao_linkbench_and_mix/" + count).asInt(-1) == 0);
        assertThat(report.path("versions"))
                .hasSize(4)
                .allMatch(version -> version.asText().matches("\\d+.*"));
        assertThat(DocumentBuilderFactory.newInstance()
                        .newDocumentBuilder()
                        .parse(plot.toFile())
                        .getElementsByTagName("g")
                        .getLength())
                .isEqualTo(11);
        assertThat(run.out() + run.err()).doesNotContain("password");
        assertThat(ProcessHandle.current().children()).isSubsetOf(before);
    }

    @ParameterizedTest
    @CsvSource({
        "--only, fastest, pipelined_vs_best",
        "--scale, 0, above 0",
        "--runs, 2, at least 3",
        "--plot, no/such/folder.svg, cannot be written"
    })
    void refusesABadFlagBeforeStartingAnything(String flag, String value, String cure) {
        Cli run = Cli.run("loadtest", "compare", flag, value);

        assertThat(run.exit()).isEqualTo(2);
        assertThat(run.err()).contains(flag, cure).hasLineCount(1);
    }
}
