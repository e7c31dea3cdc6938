//! The wires of one bus, and the synchronisers at their receivers.

use std::ops::{Index, IndexMut};

use bytemuck::cast;
use multiplus_message::Word;
use multiplus_rtl::{Jitter, Probe, Synchroniser, bit, ones, set_bit};

use crate::{
    Completions, Decoder, MODULES, MasterInputs, MasterOutputs, SLAVES, SlaveInputs, SlaveOutputs, Status,
};

/// The lines of a bus in one cycle. A mask has a bit for each module id, or each slave number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Wires {
    /// The masters that request the bus.
    pub request: u16,
    /// The masters that it is granted to.
    pub grant: u16,
    /// The masters that raise the address strobe.
    pub address_strobe: u16,
    /// The masters that raise the data strobe.
    pub data_strobe: u16,
    /// The masters that answer `done`.
    pub done_ack: u16,
    /// The masters that drive `ad`.
    pub master_drive: u16,
    /// The slaves that are selected.
    pub selected: u16,
    /// The slaves that acknowledge.
    pub ack: u16,
    /// The slaves that drive `ad`.
    pub slave_drive: u16,
    /// The status lines.
    pub status: Status,
    /// The address and data lines: the OR of what is driven.
    pub ad: u64,
    /// The `done` lines and their statuses.
    pub completions: Completions,
}

/// The groups of 16 synchronisers, in their order in the [`Synchroniser`].
#[derive(Clone, Copy)]
enum Group {
    Request,
    Grant,
    Ack,
    Done,
    DoneAck,
    AddressStrobe,
    DataStrobe,
}

impl Group {
    const NAMES: [&str; 7] = ["request", "grant", "ack", "done", "done_ack", "address_strobe", "data_strobe"];
}

/// A level for each synchroniser.
#[derive(Clone, Copy, Debug, Default)]
struct Levels([u16; 8]);

impl Levels {
    #[inline(always)]
    fn of(bits: u128) -> Self {
        Self(cast(bits))
    }

    #[inline(always)]
    fn bits(self) -> u128 {
        cast(self.0)
    }
}

impl Index<Group> for Levels {
    type Output = u16;

    #[inline(always)]
    fn index(&self, group: Group) -> &u16 {
        &self.0[group as usize]
    }
}

impl IndexMut<Group> for Levels {
    #[inline(always)]
    fn index_mut(&mut self, group: Group) -> &mut u16 {
        &mut self.0[group as usize]
    }
}

/// The block behind a synchroniser.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receiver {
    /// The arbiter, for a request.
    Arbiter,
    /// The master with this module id, for its grant, `ack` or `done`.
    Master(usize),
    /// The slave with this number, for a strobe.
    Slave(usize),
    /// The network interface, for a `done_ack`.
    DoneAck,
}

impl Receiver {
    /// That of one of [`Stirred::lines`].
    pub const fn of_line(line: usize) -> Self {
        match line / 16 {
            group if group == Group::Request as usize => Self::Arbiter,
            group if group == Group::DoneAck as usize => Self::DoneAck,
            group if group >= Group::AddressStrobe as usize => Self::Slave(line % 16),
            _ => Self::Master(line % 16),
        }
    }
}

/// The synchronisers whose outputs have changed. Bundled lines stir nobody, because a receiver reads
/// them only under their strobe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stirred(u128);

impl Stirred {
    /// Their numbers are below this.
    pub const LINES: usize = 128;

    /// Whether there is one.
    #[inline(always)]
    pub fn any(self) -> bool {
        self.0 != 0
    }

    /// Their numbers.
    #[inline(always)]
    pub fn lines(self) -> impl Iterator<Item = usize> {
        let mut left = self.0;
        std::iter::from_fn(move || {
            let line = std::num::NonZero::new(left)?.trailing_zeros();
            left &= left - 1;
            Some(line as usize)
        })
    }
}

/// One bus: its wires, and a synchroniser for each receiver of each control line.
///
/// A shared line is gated before each synchroniser, so that only the modules of the access in
/// progress see it: the address strobe by the decoder, the data strobe by `selected`, and `ack`
/// by `grant`.
#[derive(Clone, Debug)]
#[repr(C, align(64))] // What every cycle reads comes first.
pub struct Backplane {
    /// What the receivers see in this cycle.
    seen: Levels,
    wires: Wires,
    /// What enters the synchronisers in this cycle.
    lines: Levels,
    jitter: Option<Box<Jitter>>,
    decoder: Decoder,
    synchroniser: Synchroniser,
    /// What each master and each slave drives onto `ad`.
    driven: ([u64; MODULES], [u64; SLAVES]),
}

impl Backplane {
    /// A bus at reset.
    pub fn new(decoder: Decoder, sync_stages: usize) -> Self {
        Self {
            seen: Levels::default(),
            lines: Levels::default(),
            jitter: None,
            decoder,
            synchroniser: Synchroniser::new(sync_stages),
            wires: Wires::default(),
            driven: Default::default(),
        }
    }

    /// Lets some edges take a cycle more.
    pub fn set_jitter(&mut self, jitter: Jitter) {
        self.jitter = Some(Box::new(jitter));
    }

    /// How many edges jitter has delayed.
    pub fn delayed_edges(&self) -> u64 {
        self.jitter.as_deref().map_or(0, Jitter::delayed)
    }

    /// The lines, as their drivers give them.
    #[inline]
    pub fn wires(&self) -> &Wires {
        &self.wires
    }

    /// The synchronisers.
    pub fn synchroniser(&self) -> &Synchroniser {
        &self.synchroniser
    }

    /// The synchronisers that meet an edge in this cycle, for [`Backplane::clock_late`].
    #[inline]
    pub fn edges(&self) -> u128 {
        self.synchroniser.edges(self.lines.bits())
    }

    /// The request lines, as the arbiter sees them.
    #[inline]
    pub fn seen_requests(&self) -> u16 {
        self.seen[Group::Request]
    }

    /// The `done_ack` lines, as the network interface sees them.
    #[inline]
    pub fn seen_done_acks(&self) -> u16 {
        self.seen[Group::DoneAck]
    }

    /// What the master of `module` sees.
    #[inline(always)]
    pub fn master_inputs(&self, module: usize) -> MasterInputs {
        MasterInputs {
            grant: bit(self.seen[Group::Grant], module),
            ack: bit(self.seen[Group::Ack], module),
            done: bit(self.seen[Group::Done], module),
            status: self.wires.status,
            done_status: self.wires.completions.status(module),
            ad: self.wires.ad,
        }
    }

    /// What slave number `slave` sees.
    #[inline(always)]
    pub fn slave_inputs(&self, slave: usize) -> SlaveInputs {
        SlaveInputs {
            address_strobe: bit(self.seen[Group::AddressStrobe], slave),
            data_strobe: bit(self.seen[Group::DataStrobe], slave),
            ad: self.wires.ad,
        }
    }

    /// A clock edge for the synchronisers. Returns whether any changed.
    #[inline(always)]
    pub fn clock(&mut self) -> bool {
        match &mut self.jitter {
            Some(jitter) => {
                let late = jitter.late(self.synchroniser.edges(self.lines.bits()));
                self.clock_late(late)
            }
            None => self.clock_late(0),
        }
    }

    /// A clock edge at which the `late` ones of [`Backplane::edges`] take a cycle more.
    #[inline(always)]
    pub fn clock_late(&mut self, late: u128) -> bool {
        self.synchroniser.clock(self.lines.bits(), late)
    }

    /// A [`clock`](Self::clock) edge and then [`publish`](Self::publish). Also returns whether
    /// another edge would change any synchroniser.
    #[inline(always)]
    pub fn tick(&mut self) -> (Stirred, bool) {
        #[inline(always)]
        fn tick(bus: &mut Backplane) -> (Stirred, bool) {
            bus.clock();
            (bus.publish(), bus.synchroniser.is_moving(bus.lines.bits()))
        }
        #[inline(never)]
        fn tick_unusual(bus: &mut Backplane) -> (Stirred, bool) {
            tick(bus)
        }
        // The usual bus gets a copy in which the compiler knows its shape.
        if self.jitter.is_none() && self.synchroniser.stages() == 2 { tick(self) } else { tick_unusual(self) }
    }

    /// Shows the receivers their synchronisers' new outputs.
    #[inline]
    pub fn publish(&mut self) -> Stirred {
        self.show(Levels::of(self.synchroniser.seen()))
    }

    /// On a synchronous bus, shows the receivers the lines themselves, once all are driven. There
    /// `done` needs no answer, so the interface sees it in place of `done_ack`.
    #[inline]
    pub fn publish_lines(&mut self) -> Stirred {
        let mut seen = self.lines;
        seen[Group::DoneAck] |= self.wires.completions.done();
        self.show(seen)
    }

    #[inline(always)]
    fn show(&mut self, seen: Levels) -> Stirred {
        Stirred(std::mem::replace(&mut self.seen, seen).bits() ^ seen.bits())
    }

    /// Drives the arbiter's lines.
    #[inline]
    pub fn drive_grant(&mut self, grant: u16) {
        (self.wires.grant, self.lines[Group::Grant]) = (grant, grant);
        self.gate();
    }

    /// Drives the network interface's `done` lines.
    #[inline]
    pub fn drive_completions(&mut self, completions: Completions) {
        (self.wires.completions, self.lines[Group::Done]) = (completions, completions.done());
    }

    /// Drives the lines of the master of `module`.
    #[inline(always)]
    pub fn drive_master(&mut self, module: usize, outputs: &MasterOutputs) {
        let wires = &mut self.wires;
        set_bit(&mut wires.request, module, outputs.request);
        set_bit(&mut wires.address_strobe, module, outputs.address_strobe);
        set_bit(&mut wires.data_strobe, module, outputs.data_strobe);
        set_bit(&mut wires.done_ack, module, outputs.done_ack);
        (self.lines[Group::Request], self.lines[Group::DoneAck]) = (wires.request, wires.done_ack);
        if outputs.drive || bit(wires.master_drive, module) {
            set_bit(&mut wires.master_drive, module, outputs.drive);
            self.driven.0[module] = outputs.ad;
            self.resolve_ad();
        }
        self.gate();
    }

    /// Drives the lines of slave number `slave`.
    #[inline(always)]
    pub fn drive_slave(&mut self, slave: usize, outputs: &SlaveOutputs) {
        let wires = &mut self.wires;
        // The status lines belong to the slave that acknowledges, or last did.
        if outputs.ack || bit(wires.ack, slave) {
            wires.status = outputs.status;
        }
        set_bit(&mut wires.selected, slave, outputs.selected);
        set_bit(&mut wires.ack, slave, outputs.ack);
        if outputs.drive || bit(wires.slave_drive, slave) {
            set_bit(&mut wires.slave_drive, slave, outputs.drive);
            self.driven.1[slave] = outputs.ad;
            self.resolve_ad();
        }
        self.gate();
    }

    #[inline(always)]
    fn resolve_ad(&mut self) {
        let masters = ones(self.wires.master_drive).fold(0, |ad, module| ad | self.driven.0[module]);
        self.wires.ad = ones(self.wires.slave_drive).fold(masters, |ad, slave| ad | self.driven.1[slave]);
    }

    /// Gates the shared lines.
    #[inline(always)]
    fn gate(&mut self) {
        let Self { wires, lines, decoder, .. } = self;
        let when = |drivers: u16, receivers: u16| if drivers != 0 { receivers } else { 0 };
        lines[Group::Ack] = when(wires.ack, wires.grant);
        lines[Group::AddressStrobe] = when(wires.address_strobe, decoder.select(Word(wires.ad)));
        lines[Group::DataStrobe] = when(wires.data_strobe, wires.selected);
    }

    /// Gives a waveform the lines and the synchronisers' flip-flops.
    pub fn probe(&self, probe: &mut Probe) {
        let Wires {
            request,
            grant,
            address_strobe,
            data_strobe,
            done_ack,
            master_drive,
            selected,
            ack,
            slave_drive,
            status,
            ad,
            completions,
        } = self.wires;
        let (modules, slaves) = (MODULES as u32, SLAVES as u32);
        probe.mask("request", modules, request);
        probe.mask("grant", modules, grant);
        probe.bit("address_strobe", address_strobe != 0);
        probe.bit("data_strobe", data_strobe != 0);
        probe.bit("ack", ack != 0);
        probe.hex("ad", 64, ad);
        probe.named("status", status);
        probe.details(|probe| {
            probe.mask("selected", slaves, selected);
            probe.mask("master_drive", modules, master_drive);
            probe.mask("slave_drive", slaves, slave_drive);
            probe.mask("done", modules, completions.done());
            probe.mask("done_ack", modules, done_ack);
            for (stage, flops) in self.synchroniser.flops().iter().enumerate() {
                probe.scope(format_args!("sync_{stage}"), |probe| {
                    for (group, name) in Group::NAMES.iter().enumerate() {
                        probe.mask(name, modules, (flops >> (16 * group)) as u16);
                    }
                });
            }
        });
    }
}
