//! What a bench needs of the block that it drives.

use multiplus_check::Checked;
use multiplus_compare::{BlockKind, Pinout, Setup};
use multiplus_rtl::Probe;

/// One instance of a block, by the [levels](multiplus_compare::Levels) of its pins.
pub(crate) trait Device {
    /// Takes the inputs among `levels`, and puts its outputs there.
    fn settle(&mut self, levels: &mut [u64], is_reset: bool) -> Checked;

    /// The clock edge that ends a cycle, once that is settled.
    fn tick(&mut self) -> Checked;

    /// Gives a waveform its inner signals.
    fn probe(&self, probe: &mut Probe);
}

/// How an instance begins.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Start {
    /// With the settings of this run.
    pub kind: BlockKind,
    /// Registers start as zeros if it is 0, as ones if it is 1, and else at random from this seed.
    pub power_up: u32,
    /// Whether what the design prints goes to standard error.
    pub echoes: bool,
}

/// What is known of a block before any instance is made.
#[derive(Clone, Debug)]
pub(crate) struct Outline {
    /// Its module's name.
    pub name: String,
    pub pinout: Pinout,
    pub setup: Setup,
    /// The settings that the user has fixed.
    pub fixed: Vec<&'static str>,
    pub reset_cycles: u32,
    /// The user's assertions and covers, fitted to its signals.
    pub properties: Vec<multiplus_property::Statement>,
    /// What the reader of a verdict should know.
    pub notes: Vec<String>,
}

/// A block of which instances can be made.
pub(crate) trait Specimen {
    fn outline(&self) -> &Outline;

    /// An instance that has just come out of reset.
    fn start(&self, start: Start) -> Checked<Box<dyn Device>>;
}
