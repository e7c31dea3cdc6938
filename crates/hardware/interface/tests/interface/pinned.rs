//! A DMA controller with the slave and the masters that a machine keeps in its buses.

use multiplus_bus::{DMA_MODULE, Master, MasterInputs, Slave, SlaveInputs, Timing, WaitStates};
use multiplus_interface::{Config, Dma, DmaInputs};
use multiplus_rtl::{Block, Cycle, Edge, NEVER, Probe, latch};

pub struct Pinned {
    pub dma: Dma,
    pub slave: Slave,
    pub masters: Vec<Master>,
    timing: Timing,
    /// The controller is ticked only when a machine would tick it.
    is_awake: bool,
}

impl Pinned {
    pub fn new(cluster: usize, config: &Config) -> Self {
        let masters = vec![Master::default(); config.dma_blocks.into()];
        Self {
            dma: Dma::new(cluster, config),
            slave: Slave::default(),
            masters,
            timing: config.timing,
            is_awake: true,
        }
    }

    /// Returns whether any register changed.
    pub fn tick(&mut self, now: Cycle, slave: &SlaveInputs, lines: &[MasterInputs]) -> bool {
        let Self { dma, timing, .. } = self;
        let (mut inputs, mut changed) = (DmaInputs::default(), false);
        let accesses = dma.outputs(&inputs).access;
        for (channel, master) in self.masters.iter_mut().enumerate() {
            inputs.response[channel] = master.response();
            let (bus, burst) =
                (lines.get(channel).copied().unwrap_or_default(), dma.burst(DMA_MODULE + channel));
            changed |= latch(master, master.next(now, accesses[channel], &bus, burst, timing));
        }
        self.is_awake |= inputs != DmaInputs::default();
        self.is_awake = self.is_awake && dma.tick(&inputs, Edge::at(now));
        let next = self.slave.next(now, slave, WaitStates::None, timing, |transfer| {
            self.is_awake = true;
            dma.respond(now, transfer)
        });
        changed | latch(&mut self.slave, next) | self.is_awake
    }

    pub fn alarm(&self) -> Cycle {
        self.masters.iter().map(Master::alarm).fold(NEVER, Cycle::min)
    }

    pub fn probe(&self, probe: &mut Probe) {
        self.dma.probe_with(
            |probe| self.slave.probe(&SlaveInputs::default(), probe),
            |module, probe| self.masters[module - DMA_MODULE].probe(&MasterInputs::default(), probe),
            probe,
        );
    }
}
