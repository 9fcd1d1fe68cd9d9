package dev.tao.sql.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MysqlProblemsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            group_replication_group_name=g group_replication_consistency=EVENTUAL                   | BEFORE_ON_PRIMARY_FAILOVER
            group_replication_group_name=g                                                          | BEFORE_ON_PRIMARY_FAILOVER
            group_replication_group_name=g group_replication_consistency=BEFORE_ON_PRIMARY_FAILOVER |
            group_replication_group_name= group_replication_consistency=EVENTUAL                    |
            wsrep_provider=galera.so wsrep_on=ON wsrep_sync_wait=0                                  | wsrep_sync_wait=1
            wsrep_provider=galera.so wsrep_sync_wait=6                                              | wsrep_sync_wait=1
            wsrep_provider=galera.so wsrep_on=ON wsrep_sync_wait=7                                  |
            wsrep_provider=galera.so wsrep_on=OFF wsrep_sync_wait=0                                 |
            log_bin=OFF sync_binlog=0 binlog_format=STATEMENT max_allowed_packet=16777216           |
            log_bin=ON sync_binlog=0                                                                | sync_binlog=1
            log_bin=ON binlog_format=STATEMENT                                                      | binlog_format=ROW
            max_allowed_packet=4194304                                                              | max_allowed_packet=16M
            """)
    void aSettingThatBreaksAGuaranteeIsNamedWithItsCure(String settings, String advice) {
        List<String> problems = MysqlSettings.problems(Arrays.stream(settings.split(" "))
                .map(setting -> setting.split("=", -1))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));

        assertThat(problems).hasSize(advice == null ? 0 : 1).allMatch(problem -> problem.contains(advice));
    }
}
