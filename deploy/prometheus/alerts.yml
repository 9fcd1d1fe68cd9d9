# docs/operations.md says what to do about each.
groups:
  - name: tao
    rules:
      - alert: TaoNodeDown
        expr: up{job="tao"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.instance }} does not answer'
      - alert: TaoDatabaseUnreachable
        expr: tao_database_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: '{{ $labels.instance }} cannot read {{ $labels.database }}'
      - alert: TaoCommitsFailing
        expr: max by (job, database, cause) (tao_problem{kind="commits"}) > 0
        labels: {severity: critical}
        annotations:
          summary: 'Commits to {{ $labels.database }} are failing ({{ $labels.cause }})'
      - alert: TaoNoFollower
        expr: max by (job) (tao_followers) == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: 'No follower is alive'
      - alert: TaoCopyOfDatabase
        expr: max by (job, database) (tao_problem{kind="copy"}) > 0
        labels: {severity: critical}
        annotations:
          summary: 'A node was given a copy of {{ $labels.database }}'
      - alert: TaoNodeProblem
        expr: tao_problem{kind=~"clock|lock|settings|address"} > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.instance }} reports a problem: {{ $labels.kind }} {{ $labels.database }}'
      - alert: TaoShardsLeaderless
        expr: max by (job, database) (tao_leaderless_shards) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: '{{ $value }} shards of {{ $labels.database }} have no leader'
      - alert: TaoFollowerLeads
        expr: max by (job) (tao_stand_in_shards) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: 'No leader is alive, and a follower leads {{ $value }} shards'
      - alert: TaoShardsUnsettled
        expr: max by (job) (tao_unsettled_shards) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: '{{ $value }} shards are claimed by two databases or by none'
      - alert: TaoCacheStale
        expr: tao_staleness_seconds > 10
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: 'The cache of {{ $labels.instance }} may be {{ $value | humanizeDuration }} behind'
      - alert: TaoReplicaBehind
        expr: tao_replica_lag_seconds > 5
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: 'The replicas beside {{ $labels.instance }} are behind'
      - alert: TaoInversesOverdue
        expr: max by (job, database) (tao_outbox_age_seconds) > 60
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: 'Inverses or other messages have waited in {{ $labels.database }} for {{ $value | humanizeDuration }}'
      - alert: TaoTransactionStuck
        expr: max by (job, database) (tao_intent_age_seconds) > 30
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: 'A transaction has held rows in {{ $labels.database }} for {{ $value | humanizeDuration }}'
      - alert: TaoExpiryBehind
        expr: tao_expiry_lag_seconds > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: 'Rows that {{ $labels.instance }} should have expired are {{ $value | humanizeDuration }} overdue'
      - alert: TaoMirrorBehind
        expr: max by (job) (tao_mirror_lag_seconds) > 30
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: 'Mirrored types may be {{ $value | humanizeDuration }} behind their tables'
      - alert: TaoMirrorProblem
        expr: max by (job) (tao_mirror_problems) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: 'The mirror is stopped or reports a problem, which tao status names'
      - alert: TaoHistoryLost
        expr: sum by (job) (increase(tao_lost_histories_total[10m])) > 0
        labels: {severity: critical}
        annotations:
          summary: 'A database has lost commits that had been acknowledged'
      - alert: TaoShedding
        expr: sum by (job, instance) (rate(tao_shed_total[5m])) > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.instance }} refuses requests as overloaded'
      - alert: TaoRequestsFailing
        expr: sum by (job, instance) (rate(tao_requests_total{outcome=~"unavailable|outcome_unknown|too_stale|internal"}[5m])) > 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: 'Requests fail on {{ $labels.instance }}'
      - alert: TaoPoolWaits
        expr: rate(tao_pool_wait_seconds_sum{pool=~"reader|writer"}[5m]) / rate(tao_pool_wait_seconds_count[5m]) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: 'Work waits for the {{ $labels.pool }} connections to {{ $labels.database }}'
