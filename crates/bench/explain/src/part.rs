//! The kinds of delay, and the stretches that a latency is made of.

use std::ops::Range;

use multiplus_rtl::Cycle;

/// A kind of delay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Delay {
    /// Behind earlier work of its own source or master.
    SourceQueue,
    /// In the processor, its own memory, or the DMA controller.
    Local,
    /// Waiting for a bus.
    Arbitration,
    /// In a bus's address and data phases.
    Bus,
    /// Pausing before a repeat, or taking the `done` line.
    Collection,
    /// Behind other work in an interface or the DMA controller.
    InterfaceQueue,
    /// In an interface, with nothing ahead of it.
    Interface,
    /// Passing switches that are free.
    Switching,
    /// Held up in the network by another message or a fault.
    Blocked,
    /// Waiting for the packets behind the first.
    Serialisation,
    /// Lost, until the timer fires.
    Lost,
}

impl Delay {
    /// Every kind, in order.
    pub fn all() -> &'static [Self] {
        use Delay::*;
        &[
            SourceQueue,
            Local,
            Arbitration,
            Bus,
            Collection,
            InterfaceQueue,
            Interface,
            Switching,
            Blocked,
            Serialisation,
            Lost,
        ]
    }

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::SourceQueue => "source queue",
            Self::Local => "local",
            Self::Arbitration => "arbitration",
            Self::Bus => "bus",
            Self::Collection => "collection",
            Self::InterfaceQueue => "interface queue",
            Self::Interface => "interface",
            Self::Switching => "switching",
            Self::Blocked => "blocked",
            Self::Serialisation => "serialisation",
            Self::Lost => "lost",
        }
    }
}

/// Some cycles in which the subject waits on one thing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// The cycles.
    pub cycles: Range<Cycle>,
    /// Its kind.
    pub delay: Delay,
    /// Where, by a waveform's hierarchy.
    pub block: String,
    /// What happens.
    pub what: String,
    /// Who is in the way, one after another.
    pub blockers: Vec<String>,
}
