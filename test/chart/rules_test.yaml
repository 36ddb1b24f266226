# For `promtool test rules`, which `make verify` runs. Each alert fires on its fault, and not on a passing one.
rule_files: [../../charts/tenure/monitoring/rules.yaml]
evaluation_interval: 1m
tests:
- name: a hold outlasts a change of leader, and ends with its approval
  interval: 1m
  input_series:
  - {series: 'tenure_held_objects{kind="GitTrack", pod="a"}', values: 0 5 5 5 stale}
  - {series: 'tenure_held_objects{kind="GitTrack", pod="b"}', values: _ _ _ _ 5 5 5 5 0}
  alert_rule_test:
  - {eval_time: 5m, alertname: TenureDeletionHeld}
  - eval_time: 6m
    alertname: TenureDeletionHeld
    exp_alerts:
    - exp_labels: {kind: GitTrack, severity: warning}
      exp_annotations:
        summary: A deletion waits for approval.
        description: 'Objects held by a GitTrack: 5. Find it with "kubectl tenure status -A", and review it with "kubectl tenure approve".'
  - {eval_time: 8m, alertname: TenureDeletionHeld}

- name: only a lasting failure counts, and only a lost leader
  interval: 1m
  input_series:
  - {series: 'tenure_resources{kind="GitTrack", state="Failed"}', values: 2x20 stale}
  - {series: 'tenure_resources{kind="Distribution", state="Failed"}', values: 1x5 0x14 stale}
  - {series: 'tenure_resources{kind="AgentAction", state="Pending"}', values: 1x20 stale}
  alert_rule_test:
  - eval_time: 16m
    alertname: TenureResourceFailed
    exp_alerts:
    - exp_labels: {kind: GitTrack, state: Failed, severity: warning}
      exp_annotations:
        summary: A resource has been failing for 15 minutes.
        description: 'Failing resources of kind GitTrack: 2. "kubectl tenure status -A" gives the causes.'
  - {eval_time: 24m, alertname: TenureHasNoLeader}
  - eval_time: 27m
    alertname: TenureHasNoLeader
    exp_alerts:
    - exp_labels: {severity: critical}
      exp_annotations:
        summary: No Tenure pod reports as the leader.
        description: Nothing is synced, repaired or cleaned up, or else the metrics cannot be scraped.

- name: retries at the slowest pace count, and one refusal or repair does not
  interval: 5m
  input_series:
  - {series: 'tenure_deletion_failures_total{cause="ttl"}', values: 0+1x20}
  - {series: 'tenure_deletion_failures_total{cause="prune"}', values: 0 0 1x18}
  - {series: 'tenure_drift_repairs_total{kind="GitTrack"}', values: 0+1x20}
  - {series: 'tenure_drift_repairs_total{kind="Distribution"}', values: 0 50x19}
  alert_rule_test:
  - eval_time: 25m
    alertname: TenureDeletionsFailing
    exp_alerts:
    - exp_labels: {cause: ttl, severity: warning}
      exp_annotations:
        summary: The API server keeps refusing deletions.
        description: Deletions with the cause ttl keep failing. See the resource's status, or for a TTL the NotDeleted events.
  - eval_time: 70m
    alertname: TenureDriftPersists
    exp_alerts:
    - exp_labels: {kind: GitTrack, severity: info}
      exp_annotations:
        summary: Something keeps changing what Tenure manages.
        description: Objects of a GitTrack have needed repair for an hour. Its events name them.

- name: late runs count, and punctual ones do not
  interval: 1m
  input_series:
  - {series: 'tenure_lateness_seconds_bucket{cause="cleanup", le="60"}', values: 0x30}
  - {series: 'tenure_lateness_seconds_bucket{cause="cleanup", le="300"}', values: 0+1x30}
  - {series: 'tenure_lateness_seconds_bucket{cause="cleanup", le="+Inf"}', values: 0+1x30}
  - {series: 'tenure_lateness_seconds_bucket{cause="ttl", le="60"}', values: 0+1x30}
  - {series: 'tenure_lateness_seconds_bucket{cause="ttl", le="+Inf"}', values: 0+1x30}
  alert_rule_test:
  - eval_time: 20m
    alertname: TenureRunsLate
    exp_alerts:
    - exp_labels: {cause: cleanup, severity: warning}
      exp_annotations:
        summary: Cleanup starts more than a minute late.
        description: Work with the cause cleanup keeps starting late. Check the API server's latency and the operator's CPU.
