//! The lines of one bus, and of 16.

use multiplus_rtl::{Named, Probe};

use crate::{Completions, MODULES, Masks, SLAVES, Status};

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

impl Wires {
    /// Gives a waveform those that a brief probe takes.
    #[inline(always)]
    pub(crate) fn probe_main(&self, probe: &mut Probe) {
        probe.mask("request", MODULES as u32, self.request);
        probe.mask("grant", MODULES as u32, self.grant);
        probe.bit("address_strobe", self.address_strobe != 0);
        probe.bit("data_strobe", self.data_strobe != 0);
        probe.bit("ack", self.ack != 0);
        probe.hex("ad", 64, self.ad);
        probe.named("status", self.status);
    }

    /// Gives it the others.
    #[inline(always)]
    pub(crate) fn probe_details(&self, probe: &mut Probe) {
        probe.mask("selected", SLAVES as u32, self.selected);
        probe.mask("master_drive", MODULES as u32, self.master_drive);
        probe.mask("slave_drive", SLAVES as u32, self.slave_drive);
        probe.mask("done", MODULES as u32, self.completions.done());
        probe.mask("done_ack", MODULES as u32, self.done_ack);
    }
}

/// The [`Wires`] of 16 buses, under the same names.
#[derive(Clone, Copy, Debug, Default)]
#[expect(missing_docs)]
#[non_exhaustive]
#[repr(C)] // What every cycle reads comes first.
pub struct LaneWires {
    pub request: Masks,
    pub grant: Masks,
    pub address_strobe: Masks,
    pub data_strobe: Masks,
    pub done_ack: Masks,
    pub master_drive: Masks,
    pub selected: Masks,
    pub ack: Masks,
    pub slave_drive: Masks,
    pub done: Masks,
    /// The [`code`](Named::code) of each bus's status.
    pub status: Masks,
    pub ad: [u64; Masks::BUSES],
    /// The statuses that are bundled with `done`.
    pub completions: [Completions; Masks::BUSES],
}

impl LaneWires {
    /// Whether the status lines of a bus have `status`.
    #[inline(always)]
    pub fn has_status(&self, bus: usize, status: Status) -> bool {
        self.status[bus] == u16::from(status.code())
    }

    #[inline(always)]
    pub(crate) fn set_status(&mut self, bus: usize, status: Status) {
        self.status[bus] = status.code().into();
    }

    #[inline(always)]
    pub(crate) fn set_completions(&mut self, bus: usize, completions: Completions) {
        (self.completions[bus], self.done[bus]) = (completions, completions.done());
    }

    /// Takes all of `other` but its `completions`, which are many bytes and seldom change.
    #[inline(always)]
    pub fn copy_lines(&mut self, other: &Self) {
        self.request = other.request;
        self.grant = other.grant;
        self.address_strobe = other.address_strobe;
        self.data_strobe = other.data_strobe;
        self.done_ack = other.done_ack;
        self.master_drive = other.master_drive;
        self.selected = other.selected;
        self.ack = other.ack;
        self.slave_drive = other.slave_drive;
        self.done = other.done;
        self.status = other.status;
        self.ad = other.ad;
    }

    /// Those of one bus.
    #[inline(always)]
    pub fn bus(&self, bus: usize) -> Wires {
        Wires {
            request: self.request[bus],
            grant: self.grant[bus],
            address_strobe: self.address_strobe[bus],
            data_strobe: self.data_strobe[bus],
            done_ack: self.done_ack[bus],
            master_drive: self.master_drive[bus],
            selected: self.selected[bus],
            ack: self.ack[bus],
            slave_drive: self.slave_drive[bus],
            status: Status::ALL[usize::from(self.status[bus]).min(Status::ALL.len() - 1)],
            ad: self.ad[bus],
            completions: self.completions[bus],
        }
    }

    /// Drives those of one bus.
    pub fn set_bus(&mut self, bus: usize, wires: &Wires) {
        self.request[bus] = wires.request;
        self.grant[bus] = wires.grant;
        self.address_strobe[bus] = wires.address_strobe;
        self.data_strobe[bus] = wires.data_strobe;
        self.done_ack[bus] = wires.done_ack;
        self.master_drive[bus] = wires.master_drive;
        self.selected[bus] = wires.selected;
        self.ack[bus] = wires.ack;
        self.slave_drive[bus] = wires.slave_drive;
        self.ad[bus] = wires.ad;
        self.set_status(bus, wires.status);
        self.set_completions(bus, wires.completions);
    }
}
