//! Where the twin has each of the model's signals.
//!
//! A signal has the same name in both unless a rule here says otherwise, so one that the model gains
//! fails the run until the twin has it too.

use multiplus_rtl::Signal;

/// The twin's counterpart of a signal.
#[derive(Debug, PartialEq, Eq)]
pub struct Counterpart {
    pub variable: String,
    /// The lowest bit and the width, if the signal is only a field of the variable.
    pub field: Option<(usize, usize)>,
}

/// Patterns for the signals that are not compared: registers that no other block reads and that the
/// twin, being written apart, does not have. `#` stands for a number.
const PRIVATE: &[&str] = &[
    "deadline",
    "output_#.fifo_#",
    "output_#.owner",
    "slot_#.bytes",
    "serialiser.order",
    "serialiser.queued",
    "serialiser.peer",
    "serialiser.size",
    "deserialiser.index",
    "deserialiser.damaged",
    // Copies of each master's and slave's `drive`, which is compared.
    "master_drive",
    "slave_drive",
    // Only a guard.
    "core.has_read",
];

/// Signals that mean nothing while another signal of their scope is zero, with that signal.
const GUARDS: &[(&str, &str)] = &[
    ("commit_word", "commit"),
    ("commit_beat", "commit"),
    ("commit_data", "commit"),
    ("rx_data", "rx_valid"),
    ("serialiser.index", "state"),
    ("core.burst_sum", "has_read"),
];

/// Replacements, made in order. A `#` on the right takes the number on the left.
const RENAMES: &[(&str, &str)] = &[
    ("data_network", "network[0].fabric"),
    ("instruction_network", "network[1].fabric"),
    ("stage_#", "stage[#]"),
    ("switch_#", "switch[#].unit"),
    ("fifo_count", "fifo.count"),
    ("fifo_full", "fifo.full"),
    ("cluster_#", "clusters[#].unit"),
    ("data_bus.arbiter", "side[0].arbiter"),
    ("instruction_bus.arbiter", "side[1].arbiter"),
    ("data_bus", "side[0].bus"),
    ("instruction_bus", "side[1].bus"),
    ("bus.status", "status"),
    ("data_interface", "side[0].ni"),
    ("instruction_interface", "side[1].ni"),
    ("acceptor", "acceptor.slave"),
    ("slave.command", "command"),
    ("deserialiser.peer", "deserialiser.source"),
    ("memory", "node.memory"),
    ("node_port.commit_word", "node_port.word"),
    ("node_port.commit_data", "storage.moved_0"),
    ("data_port.commit_data", "storage.moved_1"),
    ("instruction_port.commit_data", "storage.moved_2"),
    ("data_port.commit", "data_commit"),
    ("instruction_port.commit", "instruction_commit"),
    ("data_port.commit_beat", "data_port.beat"),
    ("instruction_port.commit_beat", "instruction_port.beat"),
    ("commit_word", "word"),
];

/// As [`RENAMES`], but the number picks a field of the variable.
const PACKED: &[(&str, &str)] = &[
    ("slot_#", "slots"),
    ("status_#", "statuses"),
    ("sync_#.request", "request_sync.flops"),
    ("sync_#.grant", "grant_sync.flops"),
    ("sync_#.ack", "ack_sync.flops"),
    ("sync_#.done", "done_sync.flops"),
    ("sync_#.done_ack", "done_ack_sync.flops"),
    ("sync_#.address_strobe", "address_sync.flops"),
    ("sync_#.data_strobe", "data_sync.flops"),
];

/// The fields of a tag, with their lowest bits.
const TAG: &[(&str, usize)] = &[("module", 0), ("epoch", 4), ("kind", 5)];

/// Finds `pattern` as whole levels of `name`. Returns what is before it, its last number, and what is after.
fn find<'a>(name: &'a str, pattern: &str) -> Option<(&'a str, usize, &'a str)> {
    let mut starts = std::iter::once(0).chain(name.match_indices('.').map(|(dot, _)| dot + 1));
    starts.find_map(|start| {
        let mut pieces = pattern.split('#');
        let (mut rest, mut number) = (name[start..].strip_prefix(pieces.next()?)?, 0);
        for piece in pieces {
            let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
            number = rest[..digits].parse().ok()?;
            rest = rest[digits..].strip_prefix(piece)?;
        }
        (rest.is_empty() || rest.starts_with('.')).then_some((&name[..start], number, rest))
    })
}

/// Whether the last levels of `name` are `pattern`.
pub fn ends_with(name: &str, pattern: &str) -> bool {
    find(name, pattern).is_some_and(|(_, _, after)| after.is_empty())
}

/// The signal that must not be zero for this one to count.
pub fn guard(name: &str) -> Option<String> {
    let (_, guard) = GUARDS.iter().find(|(pattern, _)| ends_with(name, pattern))?;
    Some(format!("{}.{guard}", name.rsplit_once('.')?.0))
}

/// The twin's counterpart of a signal that has its full name, unless it is private.
pub fn counterpart(signal: &Signal) -> Option<Counterpart> {
    let name = signal.name.as_str();
    // The model pads the slaves' synchronisers to 16 bits.
    let width = if name.ends_with("_strobe") { 10 } else { signal.width as usize };
    if PRIVATE.iter().any(|pattern| ends_with(name, pattern)) {
        return None;
    }
    let (mut variable, mut field) = (name.to_owned(), None);
    for (pattern, first) in [("node_#", 0), ("io_#", 8)] {
        if let Some((before, number, after)) = find(&variable, pattern) {
            variable = format!("{before}member[{}].fitted.unit{after}", first + number % 8);
        }
    }
    for (pattern, replacement) in RENAMES {
        if let Some((before, number, after)) = find(&variable, pattern) {
            variable = format!("{before}{}{after}", replacement.replace('#', &number.to_string()));
        }
    }
    for (pattern, replacement) in PACKED {
        if let Some((before, number, after)) = find(&variable, pattern) {
            (variable, field) = (format!("{before}{replacement}{after}"), Some((number * width, width)));
        }
    }
    if let Some((scope, last)) = variable.rsplit_once('.').filter(|(scope, _)| scope.ends_with("serialiser"))
        && let Some(&(_, lowest)) = TAG.iter().find(|(field, _)| *field == last)
    {
        (variable, field) = (format!("{scope}.tag"), Some((lowest, width)));
    }
    Some(Counterpart { variable, field })
}
