//! The master's side of the bus protocol.

use multiplus_message::Word;
use multiplus_rtl::{Cycle, NEVER, Probe, named, wires};

use crate::{Status, Timing};

mod synchronous;

named! {
    /// What a master is waiting for.
    pub enum MasterState {
        /// An access to make.
        Idle = "IDLE",
        /// The grant.
        Arbitrate = "ARBITRATE",
        /// A slave to acknowledge the address word.
        Address = "ADDRESS",
        /// That acknowledgement to fall.
        AddressEnd = "ADDRESS_END",
        /// The slave to answer a transfer.
        Data = "DATA",
        /// That acknowledgement to fall; on a synchronous bus, the answer to the last beat.
        DataEnd = "DATA_END",
        /// The pause after Relinquish&Retry to end.
        Backoff = "BACKOFF",
        /// The `done` line, after Access-via-Network.
        AwaitReply = "AWAIT_REPLY",
        /// The `done` line to fall.
        ReplyEnd = "REPLY_END",
        /// Nothing: its client has the outcome in this cycle.
        Done = "DONE",
    }
}

wires! {
    /// What a master sees of the bus. Control lines have come through its synchronisers.
    pub struct MasterInputs {
        /// Its grant line.
        pub grant: bool,
        /// The acknowledgement of either phase.
        pub ack: bool,
        /// Its `done` line.
        pub done: bool,
        /// The status lines, bundled with `ack`.
        pub status: Status,
        /// Its own status lines, bundled with `done`.
        pub done_status: Status,
        /// The address and data lines, bundled with `ack`.
        pub ad: u64 as "ad_in",
    }
}

wires! {
    /// What a master drives onto the bus.
    pub struct MasterOutputs {
        /// Its request line.
        pub request: bool,
        /// The address word is on `ad`.
        pub address_strobe: bool,
        /// A transfer may begin.
        pub data_strobe: bool,
        /// The answer to `done`.
        pub done_ack: bool,
        /// Whether it drives `ad`.
        pub drive: bool,
        /// What it drives, or zero.
        pub ad: u64,
    }
}

wires! {
    /// What a master tells its client.
    pub struct Response {
        /// High for one cycle, when the access has ended.
        pub done: bool,
        /// Its outcome, while `done` is high.
        pub status: Status,
        /// How often it was repeated, while `done` is high.
        pub retries: u32 => count(32),
    }
}

/// Makes one access at a time for a client, and repeats it until it has an outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Master {
    state: MasterState,
    beat: u8,
    status: Status,
    drive: bool,
    retries: u32,
    ad: u64,
    /// When the watchdog fires, or the pause ends.
    deadline: Cycle,
    /// Whether its state waits for that.
    is_timed: bool,
}

impl Master {
    /// Its state.
    #[inline]
    pub fn state(&self) -> MasterState {
        self.state
    }

    /// Its lines on the bus.
    #[inline]
    pub fn outputs(&self) -> MasterOutputs {
        use MasterState::*;
        MasterOutputs {
            request: matches!(self.state, Arbitrate | Address | AddressEnd | Data | DataEnd),
            address_strobe: self.state == Address,
            data_strobe: self.state == Data,
            done_ack: self.state == ReplyEnd,
            drive: self.drive,
            ad: self.ad,
        }
    }

    /// Its lines to the client.
    #[inline]
    pub fn response(&self) -> Response {
        if self.state == MasterState::Done {
            Response { done: true, status: self.status, retries: self.retries }
        } else {
            Response::default()
        }
    }

    /// The cycle in which it acts though no input changes.
    #[inline]
    pub fn alarm(&self) -> Cycle {
        if self.is_timed { self.deadline } else { NEVER }
    }

    /// The registers after the clock edge that ends cycle `now`.
    ///
    /// The client holds its address word in `access` until it sees `done`. `burst` is the
    /// client's RAM for the access's bytes.
    #[inline(always)]
    pub fn next(
        &self,
        now: Cycle,
        access: Option<Word>,
        bus: &MasterInputs,
        burst: &mut [u8],
        timing: &Timing,
    ) -> Self {
        match timing.is_synchronous() {
            false => self.next_asynchronous(now, access, bus, burst, timing),
            true => self.next_synchronous(now, access, bus, burst, timing),
        }
    }

    /// The paper's master.
    #[inline(always)]
    fn next_asynchronous(
        &self,
        now: Cycle,
        access: Option<Word>,
        bus: &MasterInputs,
        burst: &mut [u8],
        timing: &Timing,
    ) -> Self {
        use MasterState::*;
        let word = access.unwrap_or_default();
        match self.state {
            Idle if access.is_some() && !bus.grant => Self { retries: 0, ..self.entering(Arbitrate) },
            Arbitrate if bus.grant => self.addressing(word, now, timing),
            Address if bus.ack => self.entering(AddressEnd),
            AddressEnd if !bus.ack => self.awaiting(Data, now, timing).strobing(word, 0, burst),
            Data if bus.ack => {
                take_beat(word, self.beat, bus, burst);
                Self { status: bus.status, ..self.entering(DataEnd) }
            }
            Address | Data if now >= self.deadline => self.ending(Status::BusError),
            DataEnd if !bus.ack => match self.status {
                Status::Ok if !word.is_last(self.beat) => {
                    self.awaiting(Data, now, timing).strobing(word, self.beat + 1, burst)
                }
                status => self.leaving(status, now, timing),
            },
            Backoff if now >= self.deadline && !bus.grant => self.entering(Arbitrate),
            AwaitReply if bus.done => Self { status: bus.done_status, ..self.entering(ReplyEnd) },
            ReplyEnd if !bus.done => self.entering(Done),
            Done => self.entering(Idle),
            _ => *self,
        }
    }

    #[inline(always)]
    fn entering(&self, state: MasterState) -> Self {
        Self { state, drive: false, ad: 0, is_timed: false, ..*self }
    }

    /// Enters a state that waits for `ack`, under the watchdog.
    #[inline(always)]
    fn awaiting(&self, state: MasterState, now: Cycle, timing: &Timing) -> Self {
        Self { deadline: now + 1 + timing.watchdog, is_timed: true, ..self.entering(state) }
    }

    #[inline(always)]
    fn addressing(&self, word: Word, now: Cycle, timing: &Timing) -> Self {
        Self { beat: 0, drive: true, ad: word.0, ..self.awaiting(MasterState::Address, now, timing) }
    }

    #[inline(always)]
    fn strobing(&self, word: Word, beat: u8, burst: &[u8]) -> Self {
        match word.is_read() {
            true => Self { beat, ..*self },
            false => Self { beat, drive: true, ad: word.load(burst, beat), ..*self },
        }
    }

    /// Frees the bus, after the answer that ends the data phase.
    #[inline(always)]
    fn leaving(&self, status: Status, now: Cycle, timing: &Timing) -> Self {
        match status {
            Status::Retry => Self {
                status,
                retries: self.retries.wrapping_add(1),
                deadline: now + timing.retry_wait,
                is_timed: true,
                ..self.entering(MasterState::Backoff)
            },
            Status::ViaNetwork => Self { status, ..self.entering(MasterState::AwaitReply) },
            _ => self.ending(status),
        }
    }

    #[inline(always)]
    fn ending(&self, status: Status) -> Self {
        Self { status, ..self.entering(MasterState::Done) }
    }

    /// Gives a waveform the ports and registers. Bundled inputs are the bus's own signals.
    pub fn probe(&self, bus: &MasterInputs, probe: &mut Probe) {
        let Self { state, beat, status, drive, retries, ad, deadline, is_timed: _ } = *self;
        let outputs = self.outputs();
        probe.named("state", state);
        probe.details(|probe| {
            probe.bit("request", outputs.request);
            probe.bit("grant", bus.grant);
            probe.bit("address_strobe", outputs.address_strobe);
            probe.bit("data_strobe", outputs.data_strobe);
            probe.bit("ack", bus.ack);
            probe.bit("done", bus.done);
            probe.bit("done_ack", outputs.done_ack);
            probe.bit("drive", drive);
            probe.hex("ad", 64, ad);
            probe.count("beat", 4, beat);
            probe.named("status", status);
            probe.count("retries", 32, retries);
            probe.count("deadline", 64, deadline);
        });
    }
}

/// Stores the data that come with the answer to a beat of a read.
#[inline(always)]
fn take_beat(word: Word, beat: u8, bus: &MasterInputs, burst: &mut [u8]) {
    if word.is_read() && bus.status == Status::Ok {
        word.store(burst, beat, bus.ad);
    }
}
