//! The slave's side of the bus protocol.

use std::fmt::Display;

use multiplus_message::Word;
use multiplus_rtl::{Cycle, NEVER, Probe, Wire, named, wires};

use crate::{Status, Timing};

mod synchronous;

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

wires! {
    /// What a slave sees of the bus. Strobes have come through its synchronisers.
    pub struct SlaveInputs {
        /// The address strobe, when the word selects this slave.
        pub address_strobe: bool,
        /// The data strobe, while this slave is selected.
        pub data_strobe: bool,
        /// The address and data lines, bundled with either strobe.
        pub ad: u64 as "ad_in",
    }
}

wires! {
    /// What a slave drives onto the bus.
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
}

wires! {
    /// One beat of an access.
    pub struct Transfer {
        /// The access's address word.
        pub word: Word,
        /// Which beat, from 0.
        pub beat: u8 => count(4),
        /// The data lines.
        pub data: u64,
    }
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum WaitStates {
    /// No longer.
    #[default]
    None,
    /// At least one cycle, and at most [`Timing::patience`].
    Cycles(Cycle),
    /// It never answers, and leaves the transfer to the master's watchdog.
    Endless,
}

/// A count, and the wire `dead` for those that never end.
impl Wire for WaitStates {
    fn probe_as(&self, name: impl Display, probe: &mut Probe) {
        probe.count(name, 32, if let Self::Cycles(cycles) = *self { cycles } else { 0 });
        probe.bit("dead", *self == Self::Endless);
    }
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
        match timing.is_synchronous() {
            false => self.next_asynchronous(now, bus, wait, respond),
            true => self.next_synchronous(now, bus, wait, respond),
        }
    }

    /// The paper's slave.
    #[inline(always)]
    fn next_asynchronous(
        &self,
        now: Cycle,
        bus: &SlaveInputs,
        wait: WaitStates,
        respond: impl FnOnce(Transfer) -> Answer,
    ) -> Self {
        use SlaveState::*;
        match self.state {
            Idle if bus.address_strobe => self.addressed(bus.ad),
            AddressAck if !bus.address_strobe => self.after_ack(),
            Selected | Stretch if self.is_due(now, bus, wait) => self.answering(bus.ad, respond),
            Selected if bus.data_strobe => self.waiting(now, wait),
            DataAck if !bus.data_strobe => self.after_ack(),
            Silent if !bus.data_strobe => self.entering(Idle),
            _ => *self,
        }
    }

    #[inline(always)]
    fn is_due(&self, now: Cycle, bus: &SlaveInputs, wait: WaitStates) -> bool {
        match self.state {
            SlaveState::Stretch => now >= self.deadline,
            _ => bus.data_strobe && wait == WaitStates::None,
        }
    }

    #[inline(always)]
    fn addressed(&self, ad: u64) -> Self {
        Self { word: Word(ad), beat: 0, ..self.entering(SlaveState::AddressAck) }
    }

    #[inline(always)]
    fn waiting(&self, now: Cycle, wait: WaitStates) -> Self {
        match wait {
            WaitStates::Cycles(cycles) => {
                Self { deadline: now + cycles, ..self.entering(SlaveState::Stretch) }
            }
            _ => self.entering(SlaveState::Silent),
        }
    }

    #[inline(always)]
    fn answering(&self, data: u64, respond: impl FnOnce(Transfer) -> Answer) -> Self {
        let Answer { status, data } = respond(Transfer { word: self.word, beat: self.beat, data });
        let drive = self.word.is_read() && status == Status::Ok;
        Self { status, drive, ad: if drive { data } else { 0 }, ..self.entering(SlaveState::DataAck) }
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
        probe.details(|probe| {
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
        });
    }
}
