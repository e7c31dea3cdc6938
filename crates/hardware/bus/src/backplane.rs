//! One bus by itself, for a testbench that clocks its own modules.

use multiplus_rtl::{Jitter, Lanes, Probe};

use crate::backplanes::{Backplanes, Bus};
use crate::levels::Levels;
use crate::{
    Completions, Decoder, MODULES, Masks, MasterInputs, MasterOutputs, SlaveInputs, SlaveOutputs, Status,
    Wires,
};

/// One bus: its wires, and a synchroniser for each receiver of each control line.
///
/// A shared line is gated before each synchroniser, so that only the modules of the access in
/// progress see it: the address strobe by the decoder, the data strobe by `selected`, and `ack`
/// by `grant`.
#[derive(Clone, Debug)]
pub struct Backplane {
    /// It is the first of these.
    lanes: Backplanes,
    /// What each module has for the bundled lines.
    masters: [u64; MODULES],
    slaves: [(u64, Status); MODULES],
}

impl Backplane {
    /// A bus at reset.
    pub fn new(decoder: Decoder, sync_stages: usize) -> Self {
        let (masters, slaves) = Default::default();
        Self { lanes: Backplanes::new([decoder; Masks::BUSES], sync_stages), masters, slaves }
    }

    /// Lets some edges take a cycle more.
    pub fn set_jitter(&mut self, jitter: Jitter) {
        self.lanes.set_jitter(|_| jitter.clone());
    }

    fn bus(&self) -> Bus<'_> {
        Bus { backplanes: &self.lanes, index: 0 }
    }

    /// How many edges jitter has delayed.
    pub fn delayed_edges(&self) -> u64 {
        self.bus().delayed_edges()
    }

    /// The lines, as their drivers give them.
    #[inline]
    pub fn wires(&self) -> Wires {
        self.bus().wires()
    }

    /// The request lines, as the arbiter sees them.
    pub fn seen_requests(&self) -> u16 {
        self.bus().seen_requests()
    }

    /// The `done_ack` lines, as the network interface sees them.
    pub fn seen_done_acks(&self) -> u16 {
        self.bus().seen_done_acks()
    }

    /// What the master of `module` sees.
    pub fn master_inputs(&self, module: usize) -> MasterInputs {
        self.bus().master_inputs(module)
    }

    /// What slave number `slave` sees.
    pub fn slave_inputs(&self, slave: usize) -> SlaveInputs {
        self.bus().slave_inputs(slave)
    }

    /// A bit for each synchroniser that meets an edge in this cycle.
    pub fn edges(&self) -> u128 {
        self.lanes.edges().bus(0)
    }

    /// A clock edge for the synchronisers. Returns whether any changed.
    pub fn clock(&mut self) -> bool {
        self.lanes.clock().any()
    }

    /// A clock edge at which the `late` ones of the [`edges`](Self::edges) take a cycle more.
    pub fn clock_late(&mut self, late: u128) -> bool {
        let mut levels = Levels::LOW;
        levels.set_bus(0, late);
        self.lanes.clock_late(levels).any()
    }

    /// Shows the receivers their synchronisers' new outputs.
    pub fn publish(&mut self) {
        self.lanes.publish();
    }

    /// On a synchronous bus, shows the receivers the lines themselves, once all are driven.
    pub fn publish_lines(&mut self) {
        self.lanes.publish_lines();
    }

    /// Drives the arbiter's lines.
    pub fn drive_grant(&mut self, grant: u16) {
        self.lanes.wires.grant[0] = grant;
    }

    /// Drives the network interface's `done` lines.
    pub fn drive_completions(&mut self, completions: Completions) {
        self.lanes.wires.set_completions(0, completions);
    }

    /// Drives the lines of the master of `module`.
    pub fn drive_master(&mut self, module: usize, outputs: &MasterOutputs) {
        self.masters[module] = outputs.ad;
        self.lanes.drive_master(module, outputs);
        self.resolve();
    }

    /// Drives the lines of slave number `slave`.
    pub fn drive_slave(&mut self, slave: usize, outputs: &SlaveOutputs) {
        self.slaves[slave] = (outputs.ad, outputs.status);
        self.lanes.drive_slave(slave, outputs);
        self.resolve();
    }

    fn resolve(&mut self) {
        self.lanes.resolve(0, |module| self.masters[module], |slave| self.slaves[slave]);
    }

    /// Gives a waveform the lines and the synchronisers' flip-flops.
    pub fn probe(&self, probe: &mut Probe) {
        self.bus().probe(probe);
    }
}
