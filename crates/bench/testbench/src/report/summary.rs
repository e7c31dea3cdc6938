//! A report as text.

use std::fmt::{self, Display, Formatter};

use multiplus_fabric::Variant;
use multiplus_rtl::CYCLE_NS;

use multiplus_input::printable;
use multiplus_scenario::hex;

use super::{
    AccessStats, Ending, FabricResults, LONG_TIMEOUT, MachineResults, MessageCounts, Report, Results,
};
use crate::{Latency, Measurement, Outcome, PropertyTally, Rule, Saturation, Switching};

/// Cycles as time at 25 MHz.
fn time(cycles: f64) -> String {
    match cycles * CYCLE_NS as f64 {
        nanoseconds @ ..1e3 => format!("{nanoseconds:.0} ns"),
        nanoseconds @ ..1e6 => format!("{:.2} µs", nanoseconds / 1e3),
        nanoseconds @ ..1e9 => format!("{:.2} ms", nanoseconds / 1e6),
        nanoseconds => format!("{:.2} s", nanoseconds / 1e9),
    }
}

fn counted(count: impl TryInto<u64>, one: &str, many: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {}", if count == 1 { one } else { many })
}

fn unless_the_papers(switching: Switching, variant: Option<Variant>) -> String {
    match (switching, variant) {
        (_, Some(variant)) => format!(", {} buffers", variant.name()),
        (Switching::Wormhole, None) => String::new(),
        (other, None) => format!(", {other}"),
    }
}

fn latency_header(title: &str) -> String {
    format!(
        "{title:<16}{:>9} {:>8} {:>10} {:>7} {:>7} {:>8} {:>11}",
        "count", "min", "mean", "p50", "p99", "max", "mean time"
    )
}

fn latency_row(title: &str, latency: &Latency) -> String {
    let mean = latency.mean();
    format!(
        "{title:<16}{:>9} {:>8} {mean:>10.1} {:>7} {:>7} {:>8} {:>11}",
        latency.count(),
        latency.min(),
        latency.percentile(50.0),
        latency.percentile(99.0),
        latency.max(),
        time(mean)
    )
}

/// A line for each of the first nodes whose programs have recorded results.
fn write_records(out: &mut Formatter<'_>, records: &[(usize, String, f64)]) -> fmt::Result {
    const MOST_NODES: usize = 16;
    let mut nodes = records.chunk_by(|a, b| a.0 == b.0);
    for records in nodes.by_ref().take(MOST_NODES) {
        let values = records.iter().map(|(_, name, value)| match value.abs() {
            0.0 | 1e-4..1e16 => format!("{} = {value}", printable(name)),
            _ => format!("{} = {value:e}", printable(name)),
        });
        writeln!(out, "node {} records: {}", records[0].0, values.collect::<Vec<_>>().join(", "))?;
    }
    match nodes.count() {
        0 => Ok(()),
        more => writeln!(out, "and so do {} more; JSON has them all", counted(more, "node", "nodes")),
    }
}

impl Report {
    fn write_machine(&self, out: &mut Formatter<'_>, machine: &MachineResults) -> fmt::Result {
        let config = &machine.config;
        writeln!(
            out,
            "{}, {} and {}; {} buses, {} switches{}",
            counted(config.clusters, "cluster", "clusters"),
            counted(config.nodes().count(), "node", "nodes"),
            counted(config.clusters * config.io_per_cluster, "I/O processor", "I/O processors"),
            2 * config.clusters,
            2 * config.cube().switches(),
            unless_the_papers(config.switching, config.variant),
        )?;
        writeln!(out, "\n{} {:>9} {:>7}", latency_header("latency, cycles"), "retries", "errors")?;
        let mut row = |title: &str, stats: &AccessStats| {
            writeln!(out, "{} {:>9} {:>7}", latency_row(title, &stats.latency), stats.retries, stats.errors())
        };
        self.accesses()
            .try_for_each(|(op, class, stats)| row(&format!("{:<6}{}", op.name(), class.name()), stats))?;
        let all = self.all_accesses();
        row("all", &all)?;
        let ops = self.mega_rate(all.latency.count());
        writeln!(out, "\nthroughput: {ops:.3} million ops/s, {:.2} MB/s", self.mega_rate(all.bytes))?;
        if all.errors() > 0 {
            let errors = Outcome::ALL[1..].iter().map(|&outcome| format!("{} {outcome}", all.ended(outcome)));
            writeln!(out, "errors: {}", errors.collect::<Vec<_>>().join(", "))?;
        }
        let (timeouts, timeout) = (all.ended(Outcome::Timeout), config.interface().timeout);
        if timeouts > 0 && timeout >= LONG_TIMEOUT {
            let ops = counted(timeouts, "op", "ops");
            writeln!(out, "{ops} waited for a time-out of {timeout} cycles; `interface.timeout` sets that")?;
        }
        let MessageCounts { sent, outvoted, damaged, unmatched, overflowed } = machine.messages;
        write!(out, "messages: {sent} sent")?;
        let troubles = [
            (outvoted, "with a size outvoted"),
            (damaged, "dropped for a damaged header"),
            (unmatched, "dropped as late or unmatched replies"),
            (overflowed, "dropped at a full receive memory"),
        ];
        troubles
            .iter()
            .filter(|(count, _)| *count > 0)
            .try_for_each(|(count, what)| write!(out, ", {count} {what}"))?;
        writeln!(out)?;
        if !machine.labelled.is_empty() {
            let values = machine.labelled.iter().map(|(label, bytes)| format!("{label} = {}", hex(bytes)));
            writeln!(out, "labelled reads: {}", values.collect::<Vec<_>>().join(", "))?;
        }
        write_records(out, &machine.records)
    }

    fn write_fabric(&self, out: &mut Formatter<'_>, fabric: &FabricResults) -> fmt::Result {
        let (cube, switches) = (fabric.cube, counted(fabric.cube.switches(), "switch", "switches"));
        write!(out, "bare fabric of {} ports; ", cube.ports())?;
        match &fabric.other {
            None => writeln!(
                out,
                "{switches}, FIFO depth {}{}",
                fabric.depth,
                unless_the_papers(fabric.switching, fabric.variant)
            )?,
            Some(other) => writeln!(out, "{}", other.summary)?,
        }
        writeln!(out, "\n{}", latency_header("latency, cycles"))?;
        writeln!(out, "{}", latency_row("from `at`", &fabric.latency))?;
        writeln!(out, "{}", latency_row("from injection", &fabric.network_latency))?;
        let (load, rate) = (self.fabric_load(fabric), self.mega_rate(fabric.packets));
        writeln!(out, "\nthroughput: {load:.4} packets per port per cycle, {rate:.2} million packets/s")?;
        let errors =
            [(fabric.damaged, "with bad parity"), (fabric.misrouted, "misrouted"), (fabric.lost, "lost")];
        let errors = errors.into_iter().filter(|(count, _)| *count > 0);
        let errors: Vec<_> =
            errors.map(|(count, how)| format!("{} {how}", counted(count, "message", "messages"))).collect();
        if !errors.is_empty() {
            writeln!(out, "errors: {}", errors.join(", "))?;
        }
        Ok(())
    }

    fn write_measurement(&self, out: &mut Formatter<'_>, measured: &Measurement) -> fmt::Result {
        let (unit, things) = match self.results {
            Results::Machine(_) => ("ops per master", "ops"),
            _ => ("packets per port", "messages"),
        };
        let (first, last) = (measured.window.start, measured.window.end - 1);
        writeln!(out, "\nmeasured in cycles {first} to {last}, without warm-up and drain:")?;
        writeln!(out, "{}", latency_header("latency, cycles"))?;
        writeln!(out, "{}", latency_row("source queue", &measured.queueing))?;
        writeln!(out, "{}", latency_row("network", &measured.network))?;
        writeln!(out, "{}", latency_row("total", &measured.latency))?;
        let Measurement { offered, accepted, fairness, abandoned, .. } = measured;
        let digits = if *accepted < 0.01 { 6 } else { 4 };
        writeln!(out, "load: {offered:.digits$} offered, {accepted:.digits$} accepted, in {unit} per cycle")?;
        writeln!(out, "fairness: {fairness:.3}")?;
        let saturation = match measured.saturation() {
            Saturation::Saturated => {
                "SATURATED: the sources' queues keep growing, so latency depends on the run's length"
            }
            Saturation::NotSaturated => "saturation: no, the hardware keeps up",
            Saturation::Inconclusive => {
                "saturation: inconclusive, so latency may depend on the run's length; \
                 give more `traffic.cycles`, or sweep more seeds"
            }
        };
        writeln!(out, "{saturation}")?;
        if *abandoned > 0 {
            writeln!(
                out,
                "{abandoned} {things} never left their sources; `traffic.drain` gives them longer"
            )?;
        }
        Ok(())
    }

    /// Says which of the figures above stand for a complete run that has enough ops or messages to sum up.
    fn write_headline(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Some(measured) = self.measurement().filter(|_| self.latency().count() >= 20) else {
            return Ok(());
        };
        let mean_and_tail = |latency: &Latency| {
            format!("a mean of {:.1} cycles and a p99 of {}", latency.mean(), latency.percentile(99.0))
        };
        let row = if let Results::Machine(_) = self.results { "of `all`" } else { "from `at`" };
        match (measured.is_open_loop, measured.saturation()) {
            (false, _) => writeln!(
                out,
                "to quote: the latency {row}, {}, and the throughput",
                mean_and_tail(&self.latency())
            ),
            (true, Saturation::Saturated) => {
                writeln!(out, "to quote: the accepted load as the throughput, and no latency")
            }
            (true, _) => writeln!(
                out,
                "to quote: the `total` latency, {}, and the accepted load as the throughput",
                mean_and_tail(&measured.latency)
            ),
        }
    }

    /// The end of the summary: whether the run passed, and why not.
    pub fn verdict(&self) -> String {
        let mut text = String::new();
        let _ = self.write_verdict(&mut text);
        text.trim_start().into()
    }

    fn write_verdict(&self, out: &mut impl fmt::Write) -> fmt::Result {
        let verdict = if self.passed() { "PASSED" } else { "FAILED" };
        write!(
            out,
            "\n{verdict} after {} ({})",
            counted(self.cycles, "cycle", "cycles"),
            time(self.cycles as f64)
        )?;
        match (&self.ending, &self.expected) {
            (Ending::Complete, None) => Ok(()),
            (Ending::Complete, Some(rule)) => {
                write!(out, ": the scenario expects a violation of {rule}, and there was none")
            }
            (Ending::Unfinished, _) => write!(out, ": the run was stopped before its end"),
            (Ending::CycleLimit, _) => {
                write!(out, ": the cycle limit was reached with work left; `max_cycles` sets it")
            }
            (Ending::Violation(violation), _) => {
                let expected = if self.passed() { ", as the scenario expects" } else { "" };
                let what = if violation.rule == Rule::NoDeadlock { "deadlock" } else { "violation" };
                write!(out, ": {what}{expected}\n{violation}")
            }
        }
    }
}

impl Display for Report {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{}, seed {}: ", printable(&self.name), self.seed)?;
        match &self.results {
            Results::Machine(machine) => self.write_machine(out, machine)?,
            Results::Fabric(fabric) => self.write_fabric(out, fabric)?,
        }
        if let Some(measured) = self.measurement().filter(|measured| measured.is_open_loop) {
            self.write_measurement(out, measured)?;
        }
        self.write_headline(out)?;
        if let Some(width) = self.faults().iter().map(|account| account.fault.len()).max() {
            writeln!(
                out,
                "\n{:<width$} {:>9} {:>10} {:>9} {:>11}",
                "fault", "hits", "corrected", "reported", "undetected"
            )?;
            for account in self.faults() {
                let (fault, hits, corrected) = (&account.fault, account.hits, account.corrected);
                writeln!(
                    out,
                    "{fault:<width$} {hits:>9} {corrected:>10} {:>9} {:>11}",
                    account.reported, account.undetected
                )?;
            }
        }
        match self.replaced() {
            [] => {}
            [first, .., last] if self.replaced().len() > 3 => {
                writeln!(out, "\nreplaced: {} blocks, from {first} to {last}", self.replaced().len())?
            }
            few => writeln!(out, "\nreplaced: {}", few.join(", "))?,
        }
        for waiver in self.waivers() {
            let (blocks, times) =
                (counted(waiver.blocks, "block", "blocks"), counted(waiver.breaches, "time", "times"));
            writeln!(out, "waived: {} in {blocks}, and broken {times}", waiver.rule)?;
        }
        if !self.properties.is_empty() {
            write!(out, "\n{}", PropertyTally::table(&self.properties))?;
        }
        let not_checked = self.not_checked();
        if !not_checked.is_empty() {
            writeln!(out, "\nnot checked: {}", not_checked.join("\nnot checked: "))?;
        }
        self.write_verdict(out)
    }
}
