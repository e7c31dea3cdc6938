//! The wires of 16 buses, and the synchronisers at their receivers.

use multiplus_message::Word;
use multiplus_rtl::{Jitter, Lanes, Probe, Synchroniser, bit, ones};

use crate::levels::Levels;
use crate::{
    Decoder, LaneWires, MODULES, Masks, MasterInputs, MasterOutputs, Modules, SlaveInputs, SlaveOutputs,
    Status, Wires,
};

#[derive(Clone, Debug)]
#[repr(C)] // What every cycle reads comes first.
pub(crate) struct Backplanes {
    /// What the receivers see in this cycle.
    pub seen: Levels,
    /// The slave that each decoder selects.
    select: Masks,
    jitter: Option<Box<[Jitter; Masks::BUSES]>>,
    decoders: [Decoder; Masks::BUSES],
    pub wires: LaneWires,
    synchroniser: Synchroniser<Levels>,
}

impl Backplanes {
    pub fn new(decoders: [Decoder; Masks::BUSES], sync_stages: usize) -> Self {
        let (seen, select, wires) = Default::default();
        let synchroniser = Synchroniser::over_lanes(sync_stages);
        let mut buses = Self { seen, select, jitter: None, decoders, wires, synchroniser };
        (0..Masks::BUSES).for_each(|bus| buses.resolve(bus, |_| 0, |_| (0, Status::Ok)));
        buses
    }

    pub fn set_jitter(&mut self, jitter: impl FnMut(usize) -> Jitter) {
        self.jitter = Some(Box::new(std::array::from_fn(jitter)));
    }

    /// What enters the synchronisers. A shared line is gated before each, so that only the modules of the
    /// access in progress see it.
    #[inline(always)]
    fn lines(&self) -> Levels {
        let LaneWires { request, grant, done, done_ack, .. } = self.wires;
        Levels {
            request,
            grant,
            ack: self.wires.ack.anywhere() & grant,
            done,
            done_ack,
            address_strobe: self.wires.address_strobe.anywhere() & self.select,
            data_strobe: self.wires.data_strobe.anywhere() & self.wires.selected,
        }
    }

    /// The synchronisers that meet an edge in this cycle.
    pub fn edges(&self) -> Levels {
        self.synchroniser.edges(self.lines())
    }

    /// Whether it has two stages and no jitter.
    #[inline(always)]
    pub fn is_usual(&self) -> bool {
        self.jitter.is_none() && self.synchroniser.stages() == 2
    }

    /// A clock edge for the synchronisers. Returns the lanes in which one changed.
    #[inline(always)]
    pub fn clock(&mut self) -> Masks {
        match self.jitter {
            None => self.synchroniser.shift(self.lines()).merged(),
            Some(_) => self.clock_with_jitter(),
        }
    }

    #[inline(never)]
    fn clock_with_jitter(&mut self) -> Masks {
        let (edges, mut late) = (self.edges(), Levels::LOW);
        if let Some(jitter) = &mut self.jitter {
            edges.merged().buses().for_each(|bus| late.set_bus(bus, jitter[bus].late(edges.bus(bus))));
        }
        self.clock_late(late)
    }

    /// A clock edge at which the `late` ones of the [`edges`](Self::edges) take a cycle more.
    pub fn clock_late(&mut self, late: Levels) -> Masks {
        self.synchroniser.clock(self.lines(), late).merged()
    }

    /// Shows the receivers their synchronisers' outputs. Returns those that have changed.
    #[inline(always)]
    pub fn publish(&mut self) -> Levels {
        self.show(self.synchroniser.seen())
    }

    /// The same on a synchronous bus, whose receivers see the lines themselves. There `done` needs no
    /// answer, so the interface sees it in place of `done_ack`.
    #[inline(always)]
    pub fn publish_lines(&mut self) -> Levels {
        self.show(Levels { done_ack: self.wires.done_ack | self.wires.done, ..self.lines() })
    }

    #[inline(always)]
    fn show(&mut self, seen: Levels) -> Levels {
        std::mem::replace(&mut self.seen, seen) ^ seen
    }

    /// Drives the control lines of the master in `lane`.
    #[inline]
    pub fn drive_master(&mut self, lane: usize, outputs: &MasterOutputs) {
        self.wires.request.set(lane, outputs.request);
        self.wires.address_strobe.set(lane, outputs.address_strobe);
        self.wires.data_strobe.set(lane, outputs.data_strobe);
        self.wires.done_ack.set(lane, outputs.done_ack);
        self.wires.master_drive.set(lane, outputs.drive);
    }

    /// The same for a slave.
    #[inline]
    pub fn drive_slave(&mut self, lane: usize, outputs: &SlaveOutputs) {
        self.wires.selected.set(lane, outputs.selected);
        self.wires.ack.set(lane, outputs.ack);
        self.wires.slave_drive.set(lane, outputs.drive);
    }

    /// Sets all the lines of a bus.
    pub fn set_bus(&mut self, bus: usize, wires: &Wires) {
        self.wires.set_bus(bus, wires);
        self.select[bus] = self.decoders[bus].select(Word(wires.ad));
    }

    /// Gives a bus's bundled lines what their drivers have: `ad` is the OR of all, and the status is that
    /// of the slave which acknowledges.
    #[inline(always)]
    pub fn resolve(
        &mut self,
        bus: usize,
        master: impl Fn(usize) -> u64,
        slave: impl Fn(usize) -> (u64, Status),
    ) {
        let Wires { master_drive, slave_drive, ack, .. } = self.wires.bus(bus);
        let ad = wired_or(master_drive, master) | wired_or(slave_drive, |number| slave(number).0);
        let status = slave(ack.trailing_zeros() as usize % MODULES).1;
        self.wires.set_status(bus, std::hint::select_unpredictable(ack != 0, status, Status::Ok));
        self.wires.ad[bus] = ad;
        self.select[bus] = self.decoders[bus].select(Word(ad));
    }
}

/// There is one driver or none, in no pattern, so that much takes no branch.
#[inline(always)]
fn wired_or(drivers: u16, driven: impl Fn(usize) -> u64) -> u64 {
    let first = driven(drivers.trailing_zeros() as usize % MODULES) & u64::from(drivers != 0).wrapping_neg();
    ones(drivers ^ drivers.lowest()).fold(first, |ad, driver| ad | driven(driver))
}

/// A view of one bus.
#[derive(Clone, Copy, Debug)]
pub struct Bus<'a> {
    pub(crate) backplanes: &'a Backplanes,
    pub(crate) index: usize,
}

impl Bus<'_> {
    /// The lines, as their drivers give them.
    #[inline(always)]
    pub fn wires(&self) -> Wires {
        self.backplanes.wires.bus(self.index)
    }

    /// The request lines, as the arbiter sees them.
    #[inline(always)]
    pub fn seen_requests(&self) -> u16 {
        self.backplanes.seen.request[self.index]
    }

    /// The `done_ack` lines, as the network interface sees them.
    #[inline(always)]
    pub fn seen_done_acks(&self) -> u16 {
        self.backplanes.seen.done_ack[self.index]
    }

    /// What the master of `module` sees.
    #[inline(always)]
    pub fn master_inputs(&self, module: usize) -> MasterInputs {
        let (seen, wires) = (&self.backplanes.seen, self.wires());
        MasterInputs {
            grant: bit(seen.grant[self.index], module),
            ack: bit(seen.ack[self.index], module),
            done: bit(seen.done[self.index], module),
            status: wires.status,
            done_status: wires.completions.status(module),
            ad: wires.ad,
        }
    }

    /// What slave number `slave` sees.
    #[inline(always)]
    pub fn slave_inputs(&self, slave: usize) -> SlaveInputs {
        let seen = &self.backplanes.seen;
        SlaveInputs {
            address_strobe: bit(seen.address_strobe[self.index], slave),
            data_strobe: bit(seen.data_strobe[self.index], slave),
            ad: self.wires().ad,
        }
    }

    /// How many edges jitter has delayed.
    pub fn delayed_edges(&self) -> u64 {
        self.backplanes.jitter.as_ref().map_or(0, |jitter| jitter[self.index].delayed())
    }

    /// Gives a waveform the lines and the synchronisers' flip-flops.
    pub fn probe(&self, probe: &mut Probe) {
        self.wires().probe_main(probe);
        probe.details(|probe| {
            self.wires().probe_details(probe);
            for (stage, flops) in self.backplanes.synchroniser.flops().iter().enumerate() {
                let flops = flops.bus(self.index);
                probe.scope(format_args!("sync_{stage}"), |probe| {
                    for (place, name) in Levels::NAMES.iter().enumerate() {
                        probe.mask(name, MODULES as u32, (flops >> (MODULES * place)) as u16);
                    }
                });
            }
        });
    }
}
