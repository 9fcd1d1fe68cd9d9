rule_files: [alerts.yml]
tests:
  - name: a takeover is no alarm, but shards that stay leaderless are one, whoever sees them
    interval: 15s
    input_series:
      - {series: 'tao_leaderless_shards{job="tao", instance="a", database="db1"}', values: 0 9 0x10 9x20}
      - {series: 'tao_leaderless_shards{job="tao", instance="b", database="db1"}', values: 0 9 0x10 9x20}
    alert_rule_test:
      - {eval_time: 1m, alertname: TaoShardsLeaderless}
      - eval_time: 6m
        alertname: TaoShardsLeaderless
        exp_alerts:
          - exp_labels: {job: tao, database: db1, severity: critical}
            exp_annotations: {summary: 9 shards of db1 have no leader}
  - name: an intent that outlasts a takeover is no alarm, but one that stays is
    interval: 15s
    input_series:
      - {series: 'tao_intent_age_seconds{job="tao", instance="a", database="db2"}', values: 0 12 0x6 15+15x20}
    alert_rule_test:
      - {eval_time: 2m, alertname: TaoTransactionStuck}
      - eval_time: 5m
        alertname: TaoTransactionStuck
        exp_alerts:
          - exp_labels: {job: tao, database: db2, severity: critical}
            exp_annotations: {summary: A transaction has held rows in db2 for 3m 0s}
  - name: a stopped mirror is an alarm, and a restarted one is not
    interval: 15s
    input_series:
      - {series: 'tao_mirror_lag_seconds{job="tao", instance="a"}', values: 0 40 0x6 15+15x20}
      - {series: 'tao_mirror_problems{job="tao", instance="a"}', values: 0 1 0x6 1x20}
    alert_rule_test:
      - {eval_time: 2m, alertname: TaoMirrorBehind}
      - {eval_time: 2m, alertname: TaoMirrorProblem}
      - eval_time: 5m
        alertname: TaoMirrorBehind
        exp_alerts:
          - exp_labels: {job: tao, severity: critical}
            exp_annotations: {summary: Mirrored types may be 3m 0s behind their tables}
      - eval_time: 5m
        alertname: TaoMirrorProblem
        exp_alerts:
          - exp_labels: {job: tao, severity: warning}
            exp_annotations: {summary: 'The mirror is stopped or reports a problem, which tao status names'}
  - name: one loss of history is an alarm
    interval: 1m
    input_series:
      - {series: 'tao_lost_histories_total{job="tao", instance="a"}', values: 0x5 1x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: TaoHistoryLost}
      - eval_time: 8m
        alertname: TaoHistoryLost
        exp_alerts:
          - exp_labels: {job: tao, severity: critical}
            exp_annotations: {summary: A database has lost commits that had been acknowledged}
  - name: failing commits are an alarm at once, with the database and the cause
    interval: 1m
    input_series:
      - {series: 'tao_problem{job="tao", instance="a", kind="commits", database="db2", cause="full"}', values: _ 1}
    alert_rule_test:
      - {eval_time: 0m, alertname: TaoCommitsFailing}
      - eval_time: 1m
        alertname: TaoCommitsFailing
        exp_alerts:
          - exp_labels: {job: tao, database: db2, cause: full, severity: critical}
            exp_annotations: {summary: Commits to db2 are failing (full)}
