//! A diagnosis as text and as JSON.

use std::fmt::{self, Display, Formatter};

use multiplus_input::printable;

use super::damage::{Change, Damaged};
use super::findings::{Diagnosis, History, Path};

impl Diagnosis {
    /// One JSON object.
    pub fn to_json(&self) -> String {
        format!("{:#}", serde_json::json!(self))
    }
}

/// A title and its lines, if there are any.
fn section(
    out: &mut Formatter<'_>,
    title: &str,
    lines: impl IntoIterator<Item = impl Display>,
) -> fmt::Result {
    lines.into_iter().enumerate().try_for_each(|(place, line)| match place {
        0 => write!(out, "\n\n{title}:\n  {line}"),
        _ => write!(out, "\n  {line}"),
    })
}

/// The switches of a path, with their network named once.
fn route(switches: &[String]) -> String {
    let later = switches.iter().skip(1).filter_map(|switch| Some(switch.split_once('.')?.1));
    Vec::from_iter(switches.first().map(String::as_str).into_iter().chain(later)).join(" > ")
}

fn write_damage(out: &mut Formatter<'_>, damaged: &Damaged) -> fmt::Result {
    let Damaged { message, from, to, reached, sender, path, changes, .. } = damaged;
    let astray = reached
        .filter(|port| port != to)
        .map_or(String::new(), |port| format!(", but it reached port {port}"));
    let head = [
        message.clone(),
        format!("sent by {sender}, from port {from} to port {to}{astray}"),
        format!("path: {}", route(path)),
    ];
    let change =
        |Change { cycle, link, sender, receiver, packet, field, expected, actual, causes }: &Change| {
            format!(
                "cycle {cycle}: packet {packet} ({field}) should be {expected}, and becomes {actual}\n    \
             on {link}, from {sender} to {receiver}\n    by {}",
                printable(&causes.join(" and "))
            )
        };
    section(out, "A damaged message", head.into_iter().chain(changes.iter().map(change)))
}

fn write_history(
    out: &mut Formatter<'_>,
    History { address, size, is_preloaded, writes }: &History,
) -> fmt::Result {
    let lines = writes.iter().map(|write| {
        let late = if write.is_after_the_read { ", after the read" } else { "" };
        format!(
            "cycle {}: master {} wrote {} at {:#x}{late}",
            write.cycle, write.master, write.data, write.address
        )
    });
    let origin = match (is_preloaded, writes.is_empty()) {
        (true, true) => Some("none; they are as `[[memory]]` preloaded them".into()),
        (true, false) => Some("at the start: `[[memory]]` preloaded them".into()),
        (false, true) => Some("none; memory starts as zeros".into()),
        (false, false) => None,
    };
    section(
        out,
        &format!("The last writes to the {size} bytes at {address:#x}"),
        origin.into_iter().chain(lines),
    )
}

impl Display for Diagnosis {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{}, seed {}: {}", printable(&self.scenario), self.seed, self.violation)?;
        let pin = self
            .violation
            .pin
            .iter()
            .map(|pin| format!("{}: expected {}, actual {}", pin.name, pin.expected, pin.actual));
        section(out, "The pin that shows it", pin)?;
        section(out, "It concerns", &self.accesses)?;
        let path =
            |Path { from, to, switches }: &Path| format!("port {from} to port {to}: {}", route(switches));
        section(out, "Its messages' paths", self.paths.iter().filter(|_| self.damaged.is_empty()).map(path))?;
        self.damaged.iter().try_for_each(|damaged| write_damage(out, damaged))?;
        self.memory.iter().try_for_each(|history| write_history(out, history))?;
        let ring = Vec::from_iter(self.ring.iter().chain(self.ring.first()).map(|wait| &*wait.block));
        section(out, "The ring", (!ring.is_empty()).then(|| ring.join(" > ")))?;
        let tenures = self.bus.iter().map(|tenure| format!("cycle {}: {}", tenure.cycle, tenure.transaction));
        section(out, "The bus's last transactions", tenures)?;
        section(out, "Faults on the way", self.faults.iter().filter(|_| self.damaged.is_empty()))?;
        section(out, "Forces", self.forces.iter().map(|force| printable(force)))
    }
}
