//! The signals that coverage reads, and the points that their changes stand for.

use multiplus_bus::Status;
use multiplus_message::{Kind, LENGTHS};
use multiplus_rtl::{Format, Lanes, Names, Probe, Wide};

use super::points::{message, status, transition};

const FIFO: Names = Names { of: "Fifo", values: &["EMPTY", "PARTIAL", "FULL"] };

/// What to read in a block's probe, by the places of signals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Tap {
    State(&'static Names, usize),
    /// `fifo_count`, with `fifo_full` after it.
    Fifo(usize),
    Message {
        state: usize,
        kind: usize,
        size: usize,
    },
    BusStatus {
        /// The line that tells an answer from the `ack` of an address: `data_strobe`, or on a
        /// synchronous bus `ack` itself, as the last answer has no strobe beside it.
        data_strobe: usize,
        ack: usize,
        status: usize,
    },
    Outcome(usize),
}

/// Those of a block, from a brief probe that describes. `has` asks for a signal among all of its own.
pub(super) fn taps(probe: &Probe, has: impl Fn(&str) -> bool) -> Vec<Tap> {
    let place = |name: &str| probe.signals().iter().position(|signal| signal.name == name);
    let simple = probe.signals().iter().enumerate().filter_map(|(place, signal)| match signal.format {
        Format::Named(names) if signal.name.ends_with("state") => Some(Tap::State(names, place)),
        _ => signal.name.ends_with("fifo_count").then_some(Tap::Fifo(place)),
    });
    let message = || {
        Some(Tap::Message {
            state: place("serialiser.state")?,
            kind: place("serialiser.kind")?,
            size: place("serialiser.size")?,
        })
    };
    let bus = || {
        place("address_strobe").filter(|_| has("slave_drive"))?;
        let data_strobe = place(if has("sync_0.ack") { "data_strobe" } else { "ack" })?;
        Some(Tap::BusStatus { data_strobe, ack: place("ack")?, status: place("status")? })
    };
    let outcome = || place("start").and(place("status")).map(Tap::Outcome);
    simple.chain(message()).chain(bus()).chain(outcome()).collect()
}

impl Tap {
    pub fn group(self) -> &'static str {
        match self {
            Self::State(names, _) => names.of,
            Self::Fifo(_) => FIFO.of,
            Self::Message { .. } => "message",
            Self::BusStatus { .. } => "bus status",
            Self::Outcome(_) => "outcome",
        }
    }

    /// Its values are below this.
    pub fn values(self) -> usize {
        match self {
            Self::State(names, _) => names.values.len(),
            Self::Fifo(_) => FIFO.values.len(),
            Self::Message { .. } => 1 + 16 * Kind::ALL.len(),
            Self::BusStatus { .. } | Self::Outcome(_) => 1 + Status::ALL.len(),
        }
    }

    /// For a block that is a lane: takes the `wires` of the signal at `place` into the bits of its `value`.
    /// Returns whether that is now whole.
    pub fn take_wires(self, place: usize, wires: &[Wide], value: &mut [Wide; 3]) -> bool {
        match self {
            Self::State(_, own) if own == place => {
                value.iter_mut().zip(wires).for_each(|(bit, &wire)| *bit = wire)
            }
            Self::Fifo(count) if count == place => {
                value[0] = wires.iter().fold(Wide::LOW, |any, &wire| any | wire);
                return false;
            }
            Self::Fifo(count) if count + 1 == place => {
                [value[0], value[1]] = [value[0] & !wires[0], wires[0]]
            }
            _ => return false,
        }
        true
    }

    /// Zero at reset. For all but states, zero is "nothing to see".
    #[inline]
    pub fn value(self, values: &[u64]) -> usize {
        let value = match self {
            Self::State(_, place) => values[place],
            Self::Fifo(place) => values[place].min(1) + values[place + 1],
            Self::Message { state, kind, size } => {
                values[state].min(1) * (1 + 16 * values[kind] + values[size])
            }
            Self::BusStatus { data_strobe, ack, status } => {
                values[data_strobe] * values[ack] * (1 + values[status])
            }
            // A processor's `state` comes two places before its `status`.
            Self::Outcome(status) => {
                u64::from(values[status - 2] == multiplus_machine::ProcessorState::Done as u64)
                    * (1 + values[status])
            }
        };
        value as usize
    }

    pub fn point(self, old: usize, new: usize) -> Option<String> {
        let names = match self {
            Self::State(names, _) => names,
            Self::Fifo(_) => &FIFO,
            Self::Message { .. } => {
                return new
                    .checked_sub(1)
                    .map(|code| message(Kind::ALL[code / 16], LENGTHS[code % 16].into()));
            }
            Self::BusStatus { .. } | Self::Outcome(_) => {
                return new.checked_sub(1).map(|code| status(self.group(), Status::ALL[code]));
            }
        };
        Some(transition(names.of, names.values[old], names.values[new]))
    }
}
