//! An explanation as text and as JSON.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::ops::Range;

use multiplus_input::printable;
use multiplus_rtl::Cycle;
use multiplus_testbench::Fate;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::subject::Found;
use crate::{Delay, Explanation, Part};

/// Of more parts than twice this, only so many at each end are shown, unless the format is `{:#}`.
const EDGE: usize = 60;
const MOST_BLOCKERS: usize = 3;
const MOST_REFUSALS: usize = 12;

fn length(cycles: &Range<Cycle>) -> Cycle {
    cycles.end - cycles.start
}

#[derive(Serialize)]
struct Json {
    subject: String,
    fate: &'static str,
    start: Cycle,
    end: Cycle,
    latency: Option<Cycle>,
    totals: Map<String, Value>,
    parts: Vec<PartJson>,
    refusals: Vec<Span>,
}

#[derive(Serialize)]
struct PartJson {
    #[serde(flatten)]
    span: Span,
    kind: &'static str,
    block: String,
    what: String,
    blockers: Vec<String>,
}

#[derive(Serialize)]
struct Span {
    from: Cycle,
    cycles: Cycle,
}

fn span(cycles: &Range<Cycle>) -> Span {
    Span { from: cycles.start, cycles: length(cycles) }
}

/// The first few of some items, or all of them if the format is `{:#}`.
fn few(items: Vec<String>, most: usize, out: &Formatter<'_>) -> String {
    match items.len() > most + 1 && !out.alternate() {
        true => format!("{} and {} more", items[..most].join(", "), items.len() - most),
        false => items.join(", "),
    }
}

impl Explanation {
    /// The cycles of each kind of delay that occurs.
    pub fn totals(&self) -> BTreeMap<Delay, Cycle> {
        let mut totals = BTreeMap::new();
        self.parts().iter().for_each(|part| *totals.entry(part.delay).or_default() += length(&part.cycles));
        totals
    }

    /// What became of the message, or of the op's messages.
    pub fn fate(&self) -> Fate {
        match &self.found {
            Found::Op(op) => op.fate,
            Found::Message(message) => message.fate,
        }
    }

    fn has_ended(&self) -> bool {
        !matches!(&self.found, Found::Message(message) if message.reached.is_none())
    }

    fn subject(&self) -> String {
        match &self.found {
            Found::Op(op) => {
                let to = if op.target == op.address { String::new() } else { format!(" to {}", op.target) };
                let (master, number, kind, node) = (op.master, op.number, op.op.name(), op.target.node());
                let cause = if op.fate == Fate::Ok {
                    String::new()
                } else {
                    format!(", after a {} message", op.fate)
                };
                format!(
                    "master {master}, op {number}: {kind} of {} bytes at {}{to}, in node {node}: {}{cause}",
                    op.size, op.address, op.outcome
                )
            }
            Found::Message(one) => {
                let (packets, from, to) = (one.packets, one.from, one.to);
                let message = format!("the message of {packets} packets from port {from}");
                match (one.fate, one.reached) {
                    (Fate::Ok, _) => format!("{message} to port {to}"),
                    (Fate::Misrouted, Some(port)) => {
                        format!("{message}, meant for port {to}: misrouted to port {port}")
                    }
                    (fate, Some(_)) => format!("{message} to port {to}: it arrives {fate}"),
                    (fate, None) => format!("{message}, meant for port {to}: {fate} when the run ends"),
                }
            }
        }
    }

    /// The explanation as one JSON object, which `docs/explain.md` describes.
    pub fn to_json(&self) -> String {
        let part = |Part { cycles, delay, block, what, blockers }| PartJson {
            span: span(&cycles),
            kind: delay.name(),
            block,
            what,
            blockers,
        };
        let json = Json {
            subject: self.subject(),
            fate: self.fate().name(),
            start: self.cycles().start,
            end: self.cycles().end,
            latency: self.has_ended().then(|| length(&self.cycles())),
            totals: self
                .totals()
                .into_iter()
                .map(|(delay, cycles)| (delay.name().into(), cycles.into()))
                .collect(),
            parts: self.parts().iter().cloned().map(part).collect(),
            refusals: self.refusals().iter().map(span).collect(),
        };
        format!("{:#}", serde_json::json!(json))
    }

    fn write_parts(&self, parts: &[Part], out: &mut Formatter<'_>) -> fmt::Result {
        let width = self.parts().iter().map(|part| part.block.len()).max().unwrap_or(0);
        parts.iter().try_for_each(|Part { cycles, block, what, blockers, .. }| {
            let behind = if blockers.is_empty() { "" } else { ", behind " };
            let blockers = few(blockers.clone(), MOST_BLOCKERS, out);
            writeln!(
                out,
                "{:>8} {:>7}  {block:<width$}  {what}{behind}{blockers}",
                cycles.start,
                length(cycles)
            )
        })
    }
}

impl Display for Explanation {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (cycles, parts) = (self.cycles(), self.parts());
        writeln!(out, "{}, seed {}: {}", printable(&self.plan.name), self.plan.seed, self.subject())?;
        let title = if self.has_ended() { "latency" } else { "it never arrives; followed for" };
        writeln!(
            out,
            "{title}: {} cycles, from cycle {} to {}\n",
            length(&cycles),
            cycles.start,
            cycles.end
        )?;
        writeln!(out, "{:>8} {:>7}  where, and what", "from", "cycles")?;
        if parts.len() > 2 * EDGE + 1 && !out.alternate() {
            let hidden = parts[EDGE].cycles.start..parts[parts.len() - EDGE].cycles.start;
            self.write_parts(&parts[..EDGE], out)?;
            let count = parts.len() - 2 * EDGE;
            writeln!(
                out,
                "{:>8} {:>7}  {count} more parts, which --all shows",
                hidden.start,
                length(&hidden)
            )?;
            self.write_parts(&parts[parts.len() - EDGE..], out)?;
        } else {
            self.write_parts(parts, out)?;
        }
        if !self.refusals().is_empty() {
            let spans =
                self.refusals().iter().map(|cycles| format!("{} to {}", cycles.start, cycles.end - 1));
            let spans = few(spans.collect(), MOST_REFUSALS, out);
            writeln!(out, "\nattempts that got Relinquish&Retry, in cycles: {spans}")?;
        }
        let (totals, mut sum) = (self.totals(), 0);
        writeln!(out)?;
        for (delay, spent) in totals {
            writeln!(
                out,
                "{:<16}{spent:>8} {:>5.1}%",
                delay.name(),
                100.0 * spent as f64 / length(&cycles) as f64
            )?;
            sum += spent;
        }
        write!(out, "{:<16}{sum:>8}", "total")
    }
}
