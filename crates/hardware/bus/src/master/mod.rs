//! The master's side of the bus protocol: a table, and a datapath that its rows command.

pub(crate) mod datapath;
mod pins;
mod synchronous;
pub(crate) mod table;

use multiplus_message::Word;
use multiplus_rtl::{Cycle, NEVER, Probe};

use self::datapath::{Action, Datapath};
pub use self::pins::{MasterInputs, MasterOutputs, MasterState, Response};
use self::table::{Control, Seen};
use crate::protocol::{Decoded, Timing};

/// Makes one access at a time for a client, and repeats it until it has an outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Master {
    pub(crate) control: Control<bool>,
    pub(crate) datapath: Datapath,
}

impl Master {
    /// Its state.
    #[inline]
    pub fn state(&self) -> MasterState {
        MasterState::ALL[self.control.state.code(0)]
    }

    /// Its lines on the bus.
    #[inline]
    pub fn outputs(&self) -> MasterOutputs {
        let Self { control, datapath } = self;
        let drive = control.drive(!datapath.word.is_read());
        MasterOutputs {
            request: control.request(),
            address_strobe: control.state[MasterState::Address],
            data_strobe: control.state[MasterState::Data],
            done_ack: control.state[MasterState::ReplyEnd],
            drive,
            ad: if drive { datapath.ad } else { 0 },
        }
    }

    /// Its lines to the client.
    #[inline]
    pub fn response(&self) -> Response {
        self.datapath.response(self.control.state[MasterState::Done])
    }

    /// The cycle in which it acts though no input changes.
    #[inline]
    pub fn alarm(&self) -> Cycle {
        if self.control.is_timed { self.datapath.deadline } else { NEVER }
    }

    /// The registers after the clock edge that ends cycle `now`.
    ///
    /// The client holds its address word in `access` until it sees `done`. `burst` is the
    /// client's RAM for the access's bytes.
    pub fn next(
        &self,
        now: Cycle,
        access: Option<Word>,
        bus: &MasterInputs,
        burst: &mut [u8],
        timing: &Timing,
    ) -> Self {
        let Self { mut control, mut datapath } = *self;
        let MasterInputs { grant, ack, done, status, .. } = *bus;
        let seen =
            Seen { access: access.is_some(), grant, ack, done, status: Decoded::new(|it| it == status) };
        let (_, actions) = match timing.is_synchronous() {
            false => control.clock(&seen, &datapath.flags(now)),
            true => control.clock_synchronous(&seen, &datapath.flags(now)),
        };
        if actions[Action::Begin] {
            datapath.word = access.unwrap_or_default();
        }
        for action in Action::ALL.into_iter().filter(|&action| actions[action]) {
            datapath.perform(action, now, bus, timing, || burst);
        }
        Self { control, datapath }
    }

    /// Gives a waveform the ports and registers. Bundled inputs are the bus's own signals.
    #[inline(always)]
    pub fn probe(&self, bus: &MasterInputs, probe: &mut Probe) {
        probe.named("state", self.state());
        probe.details(|probe| {
            let (Datapath { deadline, retries, beat, status, .. }, outputs) = (self.datapath, self.outputs());
            probe.bit("request", outputs.request);
            probe.bit("grant", bus.grant);
            probe.bit("address_strobe", outputs.address_strobe);
            probe.bit("data_strobe", outputs.data_strobe);
            probe.bit("ack", bus.ack);
            probe.bit("done", bus.done);
            probe.bit("done_ack", outputs.done_ack);
            probe.bit("drive", outputs.drive);
            probe.hex("ad", 64, outputs.ad);
            probe.count("beat", 4, beat);
            probe.named("status", status);
            probe.count("retries", 32, retries);
            probe.count("deadline", 64, deadline);
        });
    }
}
