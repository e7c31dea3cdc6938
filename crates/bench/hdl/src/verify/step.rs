//! What a stimulus is made of. Any list of steps keeps the rules that a block's neighbours owe it, so a
//! shrinker may leave out or simplify whichever it likes.

use std::fmt::{self, Display};

use multiplus_message::SizeCode;
use multiplus_rtl::mix;
use serde::{Deserialize, Serialize};

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The cycles in which a sender offers its next packet, or a receiver is ready.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Pace {
    #[default]
    Always,
    Mostly,
    Half,
    Seldom,
    Alternate,
    Bursts,
    /// A receiver that is ready only once it has seen `valid`.
    AfterValid,
}

impl Pace {
    /// Whether it moves in the `count`th cycle, where it `has_waited` in the last.
    #[inline]
    pub fn allows(self, count: u64, has_waited: bool) -> bool {
        match self {
            Self::Always => true,
            Self::Mostly => !mix(count).is_multiple_of(8),
            Self::Half => mix(count).is_multiple_of(2),
            Self::Seldom => mix(count).is_multiple_of(6),
            Self::Alternate => count.is_multiple_of(2),
            Self::Bursts => mix(count / 24).is_multiple_of(2),
            Self::AfterValid => has_waited,
        }
    }

    fn phrase(self) -> &'static str {
        match self {
            Self::Always => "in every cycle",
            Self::Mostly => "in most cycles",
            Self::Half => "in half of the cycles",
            Self::Seldom => "seldom",
            Self::Alternate => "in every other cycle",
            Self::Bursts => "in bursts",
            Self::AfterValid => "only after `valid`",
        }
    }
}

/// What happens to a message on its link.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Transit {
    #[serde(skip_serializing_if = "is_default")]
    pub pace: Pace,
    /// A packet's place, and the cycles of a gap before it.
    #[serde(skip_serializing_if = "is_default")]
    pub gap: Option<(u8, u32)>,
    /// Packets' places, and the wire of each that is inverted.
    #[serde(skip_serializing_if = "is_default")]
    pub flips: Vec<(u8, u8)>,
}

/// A message for a switch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Message {
    pub input: u8,
    pub route: u16,
    /// The two size packets.
    pub size: [u8; 2],
    /// Decides its other packets.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fill: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub transit: Transit,
}

/// A module that asks an arbiter for the bus.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Tenure {
    pub module: u8,
    /// The cycles that it waits first.
    pub pause: u32,
    /// Those for which it goes on asking after the first of its grant.
    pub hold: u32,
}

/// What comes of a transaction that an interface sends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Fate {
    #[default]
    Answered,
    Refused,
    Damaged,
    Lost,
    /// The reply comes again, with other data.
    Repeated,
    /// Each of these first gets a reply that differs from its own in one field.
    OtherEpoch,
    OtherSource,
    OtherModule,
    OtherType,
    OtherSize,
}

/// The fields of a bus access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Transfer {
    pub module: u8,
    /// The cluster that it goes to, or comes from.
    pub cluster: u8,
    pub read: bool,
    pub bytes: u8,
    /// Decides its address, the spare bits of its word, and its data.
    pub fill: u32,
}

/// A remote access by one of the cluster's masters.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Access {
    pub what: Transfer,
    #[serde(default, skip_serializing_if = "is_default")]
    pub fate: Fate,
    /// The cycles before its reply sets out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub delay: u32,
    /// That of its reply.
    #[serde(default, skip_serializing_if = "is_default")]
    pub transit: Transit,
}

/// The slave that a transaction is for. Its number is the position in the address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Target {
    #[default]
    Memory,
    OtherMemory,
    Slow,
    RetriesOnce,
    FailsAtOnce,
    FailsAtLast,
    Dead,
    Absent,
}

impl Target {
    pub const ALL: [Self; 8] = [
        Self::Memory,
        Self::OtherMemory,
        Self::Slow,
        Self::RetriesOnce,
        Self::FailsAtOnce,
        Self::FailsAtLast,
        Self::Dead,
        Self::Absent,
    ];
}

/// How a transaction departs from the usual.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Quirk {
    #[default]
    None,
    /// Its word goes the other way than its type.
    Contrary,
    /// Its length is not that of its word.
    Misfit,
    /// It comes even if the receive memory is full.
    Pushy,
}

/// A transaction that arrives at an interface.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Transaction {
    pub what: Transfer,
    #[serde(default, skip_serializing_if = "is_default")]
    pub target: Target,
    #[serde(default, skip_serializing_if = "is_default")]
    pub quirk: Quirk,
    #[serde(default, skip_serializing_if = "is_default")]
    pub transit: Transit,
}

/// Only `Wait`, `Drain` and `Reset` take time. The others join a queue, or change a receiver.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Step {
    Send(Message),
    Ask(Tenure),
    Access(Access),
    Arrive(Transaction),
    Receive {
        output: u8,
        pace: Pace,
    },
    Stall {
        output: u8,
        cycles: u32,
    },
    Wait(u32),
    /// Until all that is queued has been done.
    Drain,
    Reset,
}

impl Display for Transit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.pace != Pace::Always {
            write!(out, ", offered {}", self.pace.phrase())?;
        }
        self.gap.iter().try_for_each(|(packet, cycles)| {
            write!(out, ", with a gap of {cycles} before packet {packet}")
        })?;
        self.flips
            .iter()
            .try_for_each(|(packet, wire)| write!(out, ", bit {wire} of packet {packet} flipped"))
    }
}

impl Display for Transfer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "a {}-byte {} by module {}",
            self.bytes,
            if self.read { "read" } else { "write" },
            self.module
        )
    }
}

impl Display for Step {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Send(Message { input, route, size: [first, second], transit, .. }) => {
                let size = SizeCode::vote(*first, *second);
                write!(out, "input {input} is sent {} packets for output {}", size.packets(), route & 1)?;
                if [*first, *second] != [size.byte(); 2] {
                    write!(out, ", with sizes {first:#04x} and {second:#04x}")?;
                }
                transit.fmt(out)
            }
            Self::Ask(Tenure { module, pause, hold }) => {
                write!(out, "module {module} asks")?;
                if *pause > 0 {
                    write!(out, " after a pause of {pause}")?;
                }
                write!(out, ", for a tenure of {}", u64::from(*hold) + 1)
            }
            Self::Access(Access { what, fate, delay, transit }) => {
                let reply = match fate {
                    Fate::Answered => "comes",
                    Fate::Refused => "is REFUSED",
                    Fate::Damaged => "is DAMAGED",
                    Fate::Lost => "never comes",
                    Fate::Repeated => "comes twice",
                    Fate::OtherEpoch => "follows one of the other epoch",
                    Fate::OtherSource => "follows one from another cluster",
                    Fate::OtherModule => "follows one for another module",
                    Fate::OtherType => "follows one of another type",
                    Fate::OtherSize => "follows one of another size",
                };
                write!(out, "{what} goes to cluster {}; its reply {reply}", what.cluster)?;
                if *delay > 0 {
                    write!(out, " after {delay} cycles")?;
                }
                transit.fmt(out)
            }
            Self::Arrive(Transaction { what, target, quirk, transit }) => {
                let target = match target {
                    Target::Memory | Target::OtherMemory => "a memory",
                    Target::Slow => "a slow memory",
                    Target::RetriesOnce => "a slave that first answers Relinquish&Retry",
                    Target::FailsAtOnce => "a slave that fails its first beat",
                    Target::FailsAtLast => "a slave that fails its last beat",
                    Target::Dead => "a slave that answers no beat",
                    Target::Absent => "an absent node",
                };
                let quirk = match quirk {
                    Quirk::None => "",
                    Quirk::Contrary => ", with a word that goes the other way",
                    Quirk::Misfit => ", with a length that is not its word's",
                    Quirk::Pushy => ", even if there is no room",
                };
                write!(out, "{what} arrives from cluster {}, for {target}{quirk}{transit}", what.cluster)
            }
            Self::Receive { output, pace } => write!(out, "output {output} is ready {}", pace.phrase()),
            Self::Stall { output, cycles } => write!(out, "output {output} stalls for {cycles} cycles"),
            Self::Wait(cycles) => write!(out, "wait {cycles} cycles"),
            Self::Drain => write!(out, "wait until all is done"),
            Self::Reset => write!(out, "reset"),
        }
    }
}
