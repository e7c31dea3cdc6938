//! Another network in the place of a bare fabric's n-cube.

use std::fmt::Debug;

use multiplus_check::Checked;
use multiplus_rtl::{Cycle, Design};

use crate::traffic::Message;

/// A kind of network, with its size chosen.
pub trait Topology: Debug + Send + Sync {
    /// What a report says of it.
    fn outline(&self) -> Outline;

    /// One at reset.
    fn build(&self) -> Box<dyn Carrier>;

    /// The signals that show a message's way, for a view.
    fn way(&self, from: usize, to: usize) -> Vec<Leg>;
}

/// A network and its monitor, which take whole messages. Traffic, statistics, logs and waveforms
/// are then the n-cube's own.
pub trait Carrier: Debug {
    /// Its blocks, which a waveform has under `fabric`.
    fn hardware(&self) -> &dyn Design;

    /// Gives a source that is free its next message.
    fn start(&mut self, message: Message, now: Cycle);

    /// Checks this cycle. Returns the messages whose last packet arrives, each with the cycle of its first.
    fn observe(&mut self, now: Cycle) -> Checked<&[(Message, Cycle)]>;

    /// The clock edge, for every block if `all_awake`. Adds the sources that become free to `freed`.
    fn tick(&mut self, all_awake: bool, freed: &mut Vec<usize>);

    /// Whether nothing will change until a message starts.
    fn is_asleep(&self) -> bool;

    /// Whether every message that was started has arrived.
    fn is_drained(&self) -> bool;

    /// The earliest `at` of those that have not.
    fn earliest(&self) -> Option<Cycle>;

    /// Why a message that is due has yet to send its first packet.
    fn hindrance(&self, message: Message) -> Hindrance;
}

/// A network in a report.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outline {
    /// Its `topology`.
    pub name: &'static str,
    /// How many switches it has, of any kind.
    pub switches: usize,
    /// In how many stages or levels they lie.
    pub stages: usize,
    /// The same, in words.
    pub summary: String,
}

/// A part of a message's way.
#[derive(Clone, Debug)]
pub struct Leg {
    /// What happens there.
    pub title: String,
    /// The scopes to trace, each with those of its signals that are shown.
    pub blocks: Vec<(String, Vec<String>)>,
}

/// What a message waits for.
#[derive(Clone, Copy, Debug)]
pub enum Hindrance {
    /// Its source, which does this, perhaps for that message.
    Source(&'static str, Option<Message>),
    /// The network, which does this.
    Network(&'static str),
}
