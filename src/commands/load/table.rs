//! A load test's report as text.

use std::io::Write;

use paintwar_load::{Percentiles, Report};

pub fn print(report: &Report, out: &mut impl Write) -> std::io::Result<()> {
    writeln!(out, "second    open   inputs  messages        KB  resyncs  errors  p99 ms")?;
    for s in &report.series {
        let (second, open, inputs, frames, kb, resyncs, errors) =
            (s.second, s.open, s.inputs, s.frames, s.bytes / 1000, s.resyncs, s.errors);
        writeln!(out, "{second:6} {open:7} {inputs:8} {frames:9} {kb:9} {resyncs:8} {errors:7} {:7.1}", s.p99_ms)?;
    }
    let Report { clients, connected, errors, desyncs, resyncs, resumes, ends, .. } = report;
    writeln!(out, "\nconnected  {connected} of {clients}")?;
    writeln!(
        out,
        "counts     {errors} errors, {desyncs} desyncs, {resyncs} resyncs, {resumes} resumes, {ends} results"
    )?;
    let (inputs, frames, kb) = (report.inputs_per_second, report.frames_per_second, report.bytes_per_second / 1000.0);
    writeln!(out, "a second   {inputs:.0} inputs, {frames:.0} messages, {kb:.0} KB")?;
    for (name, times) in [("latency", report.latency_ms), ("ping", report.ping_ms), ("own lag", report.own_lag_ms)] {
        if let Percentiles { samples: 1.., p50, p90, p99, max } = times {
            writeln!(out, "{name:10} p50 {p50:.1}  p90 {p90:.1}  p99 {p99:.1}  max {max:.1} ms")?;
        }
    }
    if let Some(lateness) = report.lateness_p99_ms() {
        let most = |value: fn(&_) -> f64| report.server_series().iter().map(value).fold(0.0, f64::max);
        let (cpu, memory) = (most(|it| it.cpu_percent), most(|it| it.memory_mib));
        writeln!(
            out,
            "server     ticks up to {lateness} ms late at p99; at most {cpu:.0}% of a core and {memory:.0} MiB"
        )?;
    }
    report.causes.iter().try_for_each(|(cause, count)| writeln!(out, "{count:9}× {}", cause.escape_debug()))?;
    for note in &report.notes {
        writeln!(out, "{}", note.escape_debug())?;
    }
    if report.was_bottleneck {
        writeln!(out, "This tool could not keep up with its own schedule, so the latencies are partly its own.")?;
    }
    match (report.capacity, &report.limited_by) {
        (Some(capacity), Some(cause)) => writeln!(out, "capacity   {capacity} clients, limited by {}", cause.message),
        (Some(capacity), None) => writeln!(out, "capacity   {capacity} clients or more: raise --clients to find it"),
        (None, _) => Ok(()),
    }
}
