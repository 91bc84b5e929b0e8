# For `promtool test rules`. Each rule must fire for the instance that is sick, and for no other.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{instance="sick",job="paintwar"}', values: '0x9'}
      - {series: 'up{instance="well",job="paintwar"}', values: '1x9'}
    alert_rule_test:
      - alertname: PaintWarDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {instance: sick, severity: page, job: paintwar}
            exp_annotations: {summary: 'sick does not answer'}
  - interval: 1m
    input_series:
      - {series: 'paintwar_tick_lateness_seconds_bucket{instance="sick",le="0.01"}', values: '0+50x30'}
      - {series: 'paintwar_tick_lateness_seconds_bucket{instance="sick",le="0.1"}', values: '0+100x30'}
      - {series: 'paintwar_tick_lateness_seconds_bucket{instance="sick",le="+Inf"}', values: '0+100x30'}
      - {series: 'paintwar_tick_lateness_seconds_bucket{instance="well",le="0.01"}', values: '0+100x30'}
      - {series: 'paintwar_tick_lateness_seconds_bucket{instance="well",le="0.1"}', values: '0+100x30'}
      - {series: 'paintwar_tick_lateness_seconds_bucket{instance="well",le="+Inf"}', values: '0+100x30'}
    alert_rule_test:
      - alertname: PaintWarTicksLate
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: sick, severity: page}
            exp_annotations: {summary: 'sick runs ticks over 25 ms late; add a node or a core'}
  - interval: 1m
    input_series:
      - {series: 'paintwar_store_failures_total{instance="sick"}', values: '0+1x30'}
      - {series: 'paintwar_store_failures_total{instance="well"}', values: '3x30'}
    alert_rule_test:
      - alertname: PaintWarStoreFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: sick, severity: page}
            exp_annotations: {summary: 'sick cannot write its journals, so a crash would lose play'}
  - interval: 1m
    input_series:
      - {series: 'paintwar_journal_gaps_total{instance="sick"}', values: '0x19 1x10'}
      - {series: 'paintwar_journal_gaps_total{instance="new"}', values: '_x20 2x10'}
      - {series: 'paintwar_journal_gaps_total{instance="well"}', values: '3x30'}
    alert_rule_test:
      - alertname: PaintWarJournalGap
        eval_time: 25m
        exp_alerts:
          - exp_labels: {instance: new, severity: ticket}
            exp_annotations: {summary: 'new has lost part of a journal'}
          - exp_labels: {instance: sick, severity: ticket}
            exp_annotations: {summary: 'sick has lost part of a journal'}
  - interval: 1m
    input_series:
      - {series: 'paintwar_matches_set_aside_total{instance="sick"}', values: '0x19 1x10'}
      - {series: 'paintwar_matches_set_aside_total{instance="new"}', values: '_x20 2x10'}
      - {series: 'paintwar_matches_set_aside_total{instance="well"}', values: '3x30'}
    alert_rule_test:
      - alertname: PaintWarMatchSetAside
        eval_time: 25m
        exp_alerts:
          - exp_labels: {instance: new, severity: ticket}
            exp_annotations: {summary: 'new could not load a match; the log says why'}
          - exp_labels: {instance: sick, severity: ticket}
            exp_annotations: {summary: 'sick could not load a match; the log says why'}
  - interval: 1m
    input_series:
      - {series: 'paintwar_match_panics_total{instance="sick"}', values: '0x19 1x10'}
      - {series: 'paintwar_match_panics_total{instance="new"}', values: '_x20 2x10'}
      - {series: 'paintwar_match_panics_total{instance="well"}', values: '3x30'}
    alert_rule_test:
      - alertname: PaintWarMatchPanicked
        eval_time: 25m
        exp_alerts:
          - exp_labels: {instance: new, severity: ticket}
            exp_annotations: {summary: 'new ended a match with a panic'}
          - exp_labels: {instance: sick, severity: ticket}
            exp_annotations: {summary: 'sick ended a match with a panic'}
  - interval: 1m
    input_series:
      - {series: 'paintwar_damaged_entries_total{instance="sick"}', values: '0x19 1x10'}
      - {series: 'paintwar_damaged_entries_total{instance="new"}', values: '_x20 2x10'}
      - {series: 'paintwar_damaged_entries_total{instance="well"}', values: '3x30'}
    alert_rule_test:
      - alertname: PaintWarDamagedEntries
        eval_time: 25m
        exp_alerts:
          - exp_labels: {instance: new, severity: ticket}
            exp_annotations: {summary: 'new passed over a damaged result or listing'}
          - exp_labels: {instance: sick, severity: ticket}
            exp_annotations: {summary: 'sick passed over a damaged result or listing'}
  - interval: 1m
    input_series:
      - {series: 'paintwar_script_failures_total{instance="sick"}', values: '0x19 1x10'}
      - {series: 'paintwar_script_failures_total{instance="new"}', values: '_x20 2x10'}
      - {series: 'paintwar_script_failures_total{instance="well"}', values: '3x30'}
    alert_rule_test:
      - alertname: PaintWarScriptFailed
        eval_time: 25m
        exp_alerts:
          - exp_labels: {instance: new, severity: ticket}
            exp_annotations: {summary: 'new ended a match because its script failed'}
          - exp_labels: {instance: sick, severity: ticket}
            exp_annotations: {summary: 'sick ended a match because its script failed'}
  - interval: 1m
    input_series:
      - {series: 'paintwar_reload_failures_total{instance="sick"}', values: '0x19 1x10'}
      - {series: 'paintwar_reload_failures_total{instance="new"}', values: '_x20 2x10'}
      - {series: 'paintwar_reload_failures_total{instance="well"}', values: '3x30'}
    alert_rule_test:
      - alertname: PaintWarReloadRefused
        eval_time: 25m
        exp_alerts:
          - exp_labels: {instance: new, severity: ticket}
            exp_annotations: {summary: 'new kept its old presets, keys and certificate'}
          - exp_labels: {instance: sick, severity: ticket}
            exp_annotations: {summary: 'sick kept its old presets, keys and certificate'}
  - interval: 5m
    input_series:
      - {series: 'paintwar_store_size_bytes{instance="sick"}', values: '100+10x40'}
      - {series: 'paintwar_store_limit_bytes{instance="sick"}', values: '1500x40'}
      - {series: 'paintwar_store_size_bytes{instance="well"}', values: '100+1x40'}
      - {series: 'paintwar_store_limit_bytes{instance="well"}', values: '1500x40'}
      - {series: 'paintwar_store_size_bytes{instance="unlimited"}', values: '100+10x40'}
      - {series: 'paintwar_store_limit_bytes{instance="unlimited"}', values: '0x40'}
    alert_rule_test:
      - alertname: PaintWarStoreFilling
        eval_time: 3h
        exp_alerts:
          - exp_labels: {instance: sick, severity: page}
            exp_annotations: {summary: 'The store of sick will be full within a day'}
  - interval: 1m
    input_series:
      - {series: 'paintwar_refusals_total{instance="sick",code="too_many_matches"}', values: '0+1x30'}
      - {series: 'paintwar_refusals_total{instance="well",code="not_found"}', values: '0+1x30'}
    alert_rule_test:
      - alertname: PaintWarFull
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: sick, severity: page}
            exp_annotations: {summary: 'sick turns players away at a limit'}
  - interval: 1m
    input_series:
      - {series: 'paintwar_archive_failures_total{instance="sick"}', values: '0+1x30'}
      - {series: 'paintwar_archive_failures_total{instance="well"}', values: '3x30'}
    alert_rule_test:
      - alertname: PaintWarArchiveFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: sick, severity: ticket}
            exp_annotations: {summary: 'sick cannot use its bucket, so finished matches pile up in the store'}
  - interval: 1m
    input_series:
      - {series: 'paintwar_jwks_failures_total{instance="sick"}', values: '0+1x30'}
      - {series: 'paintwar_jwks_failures_total{instance="well"}', values: '3x30'}
    alert_rule_test:
      - alertname: PaintWarKeysStale
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: sick, severity: ticket}
            exp_annotations: {summary: 'sick cannot fetch `jwks_url`, and will not know a new key'}
  - interval: 1m
    input_series:
      - {series: 'paintwar_webhook_failures_total{instance="sick"}', values: '0+1x30'}
      - {series: 'paintwar_webhook_failures_total{instance="well"}', values: '3x30'}
      - {series: 'paintwar_webhook_pending{instance="sick"}', values: '2x30'}
      - {series: 'paintwar_webhook_pending{instance="well"}', values: '2x30'}
    alert_rule_test:
      - alertname: PaintWarWebhookFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: sick, severity: ticket}
            exp_annotations: {summary: 'sick has results that the webhook does not take'}
  - interval: 1m
    input_series:
      - {series: 'paintwar_webhook_set_aside{instance="sick"}', values: '1x9'}
      - {series: 'paintwar_webhook_stopped{instance="stopped"}', values: '1x9'}
      - {series: 'paintwar_webhook_set_aside{instance="well"}', values: '0x9'}
    alert_rule_test:
      - alertname: PaintWarWebhookGaveUp
        eval_time: 5m
        exp_alerts:
          - exp_labels: {instance: sick, severity: ticket}
            exp_annotations: {summary: 'sick has results that wait for the admin to send them again'}
          - exp_labels: {instance: stopped, severity: ticket}
            exp_annotations: {summary: 'stopped has results that wait for the admin to send them again'}
