//! The slave's side of the bus protocol.

use multiplus_message::Word;
use multiplus_rtl::{Cycle, NEVER, Probe, named};

use crate::{Status, Timing};

named! {
    /// What a slave is waiting for.
    pub enum SlaveState {
        /// An address strobe that selects it.
        Idle = "IDLE",
        /// That strobe to fall.
        AddressAck = "ADDRESS_ACK",
        /// A data strobe.
        Selected = "SELECTED",
        /// Its wait states to pass.
        Stretch = "STRETCH",
        /// The data strobe to fall, once it has answered.
        DataAck = "DATA_ACK",
        /// The data strobe to fall, though it will never answer.
        Silent = "SILENT",
    }
}

/// What a slave sees of the bus. Strobes have come through its synchronisers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SlaveInputs {
    /// The address strobe, when the word selects this slave.
    pub address_strobe: bool,
    /// The data strobe, while this slave is selected.
    pub data_strobe: bool,
    /// The address and data lines, bundled with either strobe.
    pub ad: u64,
}

/// What a slave drives onto the bus.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SlaveOutputs {
    /// It is the slave of the access in progress.
    pub selected: bool,
    /// The acknowledgement of either phase.
    pub ack: bool,
    /// Its answer to a transfer, or `Ok`.
    pub status: Status,
    /// Whether it drives `ad`.
    pub drive: bool,
    /// What it drives, if it does.
    pub ad: u64,
}

/// One beat of an access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Transfer {
    /// The access's address word.
    pub word: Word,
    /// Which beat, from 0.
    pub beat: u8,
    /// The data lines.
    pub data: u64,
}

/// How the block behind a slave answers a [`Transfer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer {
    status: Status,
    data: u64,
}

impl Answer {
    /// Success. A read puts `data` on the lines.
    #[inline]
    pub fn data(data: u64) -> Self {
        Self { status: Status::Ok, data }
    }

    /// A status and no data.
    #[inline]
    pub fn status(status: Status) -> Self {
        Self { status, data: 0 }
    }
}

/// How much longer than usual a slave takes over a transfer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WaitStates {
    /// No longer.
    #[default]
    None,
    /// At least one cycle, and at most [`Timing::patience`].
    Cycles(Cycle),
    /// It never answers, and leaves the transfer to the master's watchdog.
    Endless,
}

/// Runs the handshakes of an access for a memory or an interface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Slave {
    state: SlaveState,
    beat: u8,
    status: Status,
    drive: bool,
    word: Word,
    ad: u64,
    /// When the wait states end.
    deadline: Cycle,
}

impl Slave {
    /// Its state.
    #[inline]
    pub fn state(&self) -> SlaveState {
        self.state
    }

    /// The address word of the access in progress, or of the last.
    #[inline]
    pub fn word(&self) -> Word {
        self.word
    }

    /// Its lines on the bus.
    #[inline]
    pub fn outputs(&self) -> SlaveOutputs {
        SlaveOutputs {
            selected: self.state != SlaveState::Idle,
            ack: matches!(self.state, SlaveState::AddressAck | SlaveState::DataAck),
            status: self.status,
            drive: self.drive,
            ad: self.ad,
        }
    }

    /// The cycle in which it acts though no input changes.
    #[inline]
    pub fn alarm(&self) -> Cycle {
        if self.state == SlaveState::Stretch { self.deadline } else { NEVER }
    }

    /// The registers after the clock edge that ends cycle `now`. `respond` is the logic behind
    /// the slave, and is called once for each transfer that is answered.
    #[inline(always)]
    pub fn next(
        &self,
        now: Cycle,
        bus: &SlaveInputs,
        wait: WaitStates,
        timing: &Timing,
        respond: impl FnOnce(Transfer) -> Answer,
    ) -> Self {
        use SlaveState::*;
        // With one clock no strobe has to fall: in the cycle of its `ack` it is already in the state after.
        let this = match self.state {
            Idle if !bus.address_strobe => return *self,
            AddressAck | DataAck if timing.is_synchronous() => self.after_ack(),
            _ => *self,
        };
        let is_due = if this.state == Stretch {
            now >= this.deadline
        } else {
            bus.data_strobe && wait == WaitStates::None
        };
        match this.state {
            Idle if bus.address_strobe => Self { word: Word(bus.ad), beat: 0, ..this.entering(AddressAck) },
            AddressAck if !bus.address_strobe => this.after_ack(),
            Selected | Stretch if is_due => {
                let data = if this.state == Stretch && timing.is_synchronous() { this.ad } else { bus.ad };
                let Answer { status, data } = respond(Transfer { word: this.word, beat: this.beat, data });
                let drive = this.word.is_read() && status == Status::Ok;
                Self { status, drive, ad: if drive { data } else { 0 }, ..this.entering(DataAck) }
            }
            Selected if bus.data_strobe => match wait {
                WaitStates::Cycles(cycles) => {
                    // A synchronous master goes on to the next beat, so the slave keeps this one.
                    let ad = if timing.is_synchronous() && !this.word.is_read() { bus.ad } else { 0 };
                    Self { deadline: now + cycles, ad, ..this.entering(Stretch) }
                }
                _ => this.entering(Silent),
            },
            DataAck if !bus.data_strobe => this.after_ack(),
            Silent if !bus.data_strobe => this.entering(Idle),
            _ => this,
        }
    }

    #[inline(always)]
    fn entering(&self, state: SlaveState) -> Self {
        Self { state, status: Status::Ok, drive: false, ad: 0, ..*self }
    }

    #[inline(always)]
    fn after_ack(&self) -> Self {
        use SlaveState::*;
        match (self.state, self.status) {
            (AddressAck, _) => self.entering(Selected),
            (_, Status::Ok) if !self.word.is_last(self.beat) => {
                Self { beat: self.beat + 1, ..self.entering(Selected) }
            }
            _ => self.entering(Idle),
        }
    }

    /// Gives a waveform the ports and registers. Bundled inputs are the bus's own signals.
    pub fn probe(&self, bus: &SlaveInputs, probe: &mut Probe) {
        let Self { state, beat, status, drive, word, ad, deadline } = *self;
        let outputs = self.outputs();
        probe.named("state", state);
        probe.bit("address_strobe", bus.address_strobe);
        probe.bit("data_strobe", bus.data_strobe);
        probe.bit("selected", outputs.selected);
        probe.bit("ack", outputs.ack);
        probe.named("status", status);
        probe.bit("drive", drive);
        probe.hex("ad", 64, ad);
        probe.hex("word", 64, word.0);
        probe.count("beat", 4, beat);
        probe.count("deadline", 64, deadline);
    }
}
