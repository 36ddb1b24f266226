# Plain Prometheus rules, which the chart wraps in a PrometheusRule. Pods are left out of every alert's labels,
# so that a change of leader does not restart its clock.
groups:
- name: tenure
  rules:
  - alert: TenureDeletionHeld
    expr: max without (instance, pod) (tenure_held_objects) > 0
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: A deletion waits for approval.
      description: 'Objects held by a {{ $labels.kind }}: {{ $value }}. Find it with "kubectl tenure status -A", and review it with "kubectl tenure approve".'
  - alert: TenureResourceFailed
    expr: max without (instance, pod) (tenure_resources{state="Failed"}) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: A resource has been failing for 15 minutes.
      description: 'Failing resources of kind {{ $labels.kind }}: {{ $value }}. "kubectl tenure status -A" gives the causes.'
  - alert: TenureDeletionsFailing
    expr: sum without (instance, pod) (increase(tenure_deletion_failures_total[10m])) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: The API server keeps refusing deletions.
      description: Deletions with the cause {{ $labels.cause }} keep failing. See the resource's status, or for a TTL the NotDeleted events.
  - alert: TenureDriftPersists
    expr: sum without (instance, pod) (increase(tenure_drift_repairs_total[15m])) > 0
    for: 1h
    labels: {severity: info}
    annotations:
      summary: Something keeps changing what Tenure manages.
      description: Objects of a {{ $labels.kind }} have needed repair for an hour. Its events name them.
  - alert: TenureRunsLate
    expr: histogram_quantile(0.9, sum without (instance, pod) (rate(tenure_lateness_seconds_bucket[10m]))) > 60
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: Cleanup starts more than a minute late.
      description: Work with the cause {{ $labels.cause }} keeps starting late. Check the API server's latency and the operator's CPU.
  - alert: TenureHasNoLeader
    expr: absent(tenure_resources)
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No Tenure pod reports as the leader.
      description: Nothing is synced, repaired or cleaned up, or else the metrics cannot be scraped.
