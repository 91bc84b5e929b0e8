# Prometheus alert rules. They expect the scrape job to be called `paintwar`.
# A counter can rise before its first scrape, which `increase` does not see. So a rule about a rare event also fires on a
# counter that is above 0 and did not exist 15 minutes ago.
groups:
  - name: paintwar
    rules:
      - alert: PaintWarDown
        expr: 'up{job="paintwar"} == 0'
        for: 1m
        labels: {severity: page}
        annotations: {summary: '{{ $labels.instance }} does not answer'}
      - alert: PaintWarTicksLate
        expr: 'histogram_quantile(0.99, sum by (instance, le) (rate(paintwar_tick_lateness_seconds_bucket[5m]))) > 0.025'
        for: 5m
        labels: {severity: page}
        annotations: {summary: '{{ $labels.instance }} runs ticks over 25 ms late; add a node or a core'}
      - alert: PaintWarStoreFailing
        expr: 'rate(paintwar_store_failures_total[2m]) > 0'
        for: 2m
        labels: {severity: page}
        annotations: {summary: '{{ $labels.instance }} cannot write its journals, so a crash would lose play'}
      - alert: PaintWarJournalGap
        expr: 'increase(paintwar_journal_gaps_total[15m]) > 0 or (paintwar_journal_gaps_total > 0 unless paintwar_journal_gaps_total offset 15m)'
        for: 0m
        labels: {severity: ticket}
        annotations: {summary: '{{ $labels.instance }} has lost part of a journal'}
      - alert: PaintWarMatchSetAside
        expr: 'increase(paintwar_matches_set_aside_total[15m]) > 0 or (paintwar_matches_set_aside_total > 0 unless paintwar_matches_set_aside_total offset 15m)'
        for: 0m
        labels: {severity: ticket}
        annotations: {summary: '{{ $labels.instance }} could not load a match; the log says why'}
      - alert: PaintWarMatchPanicked
        expr: 'increase(paintwar_match_panics_total[15m]) > 0 or (paintwar_match_panics_total > 0 unless paintwar_match_panics_total offset 15m)'
        for: 0m
        labels: {severity: ticket}
        annotations: {summary: '{{ $labels.instance }} ended a match with a panic'}
      - alert: PaintWarDamagedEntries
        expr: 'increase(paintwar_damaged_entries_total[15m]) > 0 or (paintwar_damaged_entries_total > 0 unless paintwar_damaged_entries_total offset 15m)'
        for: 0m
        labels: {severity: ticket}
        annotations: {summary: '{{ $labels.instance }} passed over a damaged result or listing'}
      - alert: PaintWarScriptFailed
        expr: 'increase(paintwar_script_failures_total[15m]) > 0 or (paintwar_script_failures_total > 0 unless paintwar_script_failures_total offset 15m)'
        for: 0m
        labels: {severity: ticket}
        annotations: {summary: '{{ $labels.instance }} ended a match because its script failed'}
      - alert: PaintWarStoreFilling
        expr: 'predict_linear(paintwar_store_size_bytes[3h], 86400) > paintwar_store_limit_bytes and paintwar_store_limit_bytes > 0'
        for: 30m
        labels: {severity: page}
        annotations: {summary: 'The store of {{ $labels.instance }} will be full within a day'}
      - alert: PaintWarArchiveFailing
        expr: 'rate(paintwar_archive_failures_total[5m]) > 0'
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: '{{ $labels.instance }} cannot use its bucket, so finished matches pile up in the store'}
      - alert: PaintWarFull
        expr: 'sum by (instance) (rate(paintwar_refusals_total{code=~"too_many_(matches|tiles|connections)"}[5m])) > 0'
        for: 5m
        labels: {severity: page}
        annotations: {summary: '{{ $labels.instance }} turns players away at a limit'}
      - alert: PaintWarKeysStale
        expr: 'rate(paintwar_jwks_failures_total[5m]) > 0'
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: '{{ $labels.instance }} cannot fetch `jwks_url`, and will not know a new key'}
      - alert: PaintWarWebhookFailing
        expr: 'paintwar_webhook_pending > 0 and rate(paintwar_webhook_failures_total[5m]) > 0'
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: '{{ $labels.instance }} has results that the webhook does not take'}
      - alert: PaintWarWebhookGaveUp
        expr: 'paintwar_webhook_set_aside > 0 or paintwar_webhook_stopped > 0'
        for: 0m
        labels: {severity: ticket}
        annotations: {summary: '{{ $labels.instance }} has results that wait for the admin to send them again'}
      - alert: PaintWarReloadRefused
        expr: 'increase(paintwar_reload_failures_total[15m]) > 0 or (paintwar_reload_failures_total > 0 unless paintwar_reload_failures_total offset 15m)'
        for: 0m
        labels: {severity: ticket}
        annotations: {summary: '{{ $labels.instance }} kept its old presets, keys and certificate'}
