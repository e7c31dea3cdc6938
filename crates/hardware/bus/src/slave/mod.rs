//! The slave's side of the bus protocol: a table, and a datapath that its rows command.

pub(crate) mod datapath;
mod pins;
mod synchronous;
pub(crate) mod table;

use multiplus_message::Word;
use multiplus_rtl::{Cycle, NEVER, Probe};

use self::datapath::{Action, Datapath};
pub use self::pins::{Answer, SlaveInputs, SlaveOutputs, SlaveState, Transfer, WaitStates};
use self::table::{Control, Seen};
use crate::{Status, Timing};

/// Runs the handshakes of an access for a memory or an interface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Slave {
    pub(crate) control: Control<bool>,
    pub(crate) datapath: Datapath,
}

impl Slave {
    /// Its state.
    #[inline]
    pub fn state(&self) -> SlaveState {
        SlaveState::ALL[self.control.state.code(0)]
    }

    /// The address word of the access in progress, or of the last.
    #[inline]
    pub fn word(&self) -> Word {
        self.datapath.word
    }

    /// Its lines on the bus.
    #[inline]
    pub fn outputs(&self) -> SlaveOutputs {
        let Self { control, datapath } = self;
        let is_answering = control.state[SlaveState::DataAck];
        let drive = is_answering & datapath.flags(0).has_data;
        SlaveOutputs {
            selected: !control.state[SlaveState::Idle],
            ack: control.ack(),
            status: if is_answering { datapath.status } else { Status::Ok },
            drive,
            ad: if drive | datapath.has_kept { datapath.ad } else { 0 },
        }
    }

    /// The cycle in which it acts though no input changes.
    #[inline]
    pub fn alarm(&self) -> Cycle {
        if self.control.state[SlaveState::Stretch] { self.datapath.deadline } else { NEVER }
    }

    /// While it is in its wait states, the cycle in which it will answer: [`NEVER`] if it will not.
    #[inline]
    pub fn delay(&self) -> Option<Cycle> {
        (self.control.state[SlaveState::Stretch] | self.control.state[SlaveState::Silent])
            .then(|| self.alarm())
    }

    /// The registers after the clock edge that ends cycle `now`. `respond` is the logic behind
    /// the slave, and is called once for each transfer that is answered.
    pub fn next(
        &self,
        now: Cycle,
        bus: &SlaveInputs,
        wait: WaitStates,
        timing: &Timing,
        mut respond: impl FnMut(Transfer) -> Answer,
    ) -> Self {
        let Self { mut control, mut datapath } = *self;
        let SlaveInputs { address_strobe, data_strobe, ad } = *bus;
        let (is_slow, is_dead) = (wait != WaitStates::None, wait == WaitStates::Endless);
        let seen = Seen { address_strobe, data_strobe, is_slow, is_dead };
        let (_, actions) = match timing.is_synchronous() {
            false => control.clock(&seen, &datapath.flags(now)),
            true => control.clock_synchronous(&seen, &datapath.flags(now)),
        };
        for action in Action::ALL.into_iter().filter(|&action| actions[action]) {
            datapath.perform(action, now, ad, || wait, &mut respond);
        }
        Self { control, datapath }
    }

    /// Gives a waveform the ports and registers. Bundled inputs are the bus's own signals.
    #[inline(always)]
    pub fn probe(&self, bus: &SlaveInputs, probe: &mut Probe) {
        probe.named("state", self.state());
        probe.details(|probe| {
            let (Datapath { word, beat, deadline, .. }, outputs) = (self.datapath, self.outputs());
            probe.bit("address_strobe", bus.address_strobe);
            probe.bit("data_strobe", bus.data_strobe);
            probe.bit("selected", outputs.selected);
            probe.bit("ack", outputs.ack);
            probe.named("status", outputs.status);
            probe.bit("drive", outputs.drive);
            probe.hex("ad", 64, outputs.ad);
            probe.hex("word", 64, word.0);
            probe.count("beat", 4, beat);
            probe.count("deadline", 64, deadline);
        });
    }
}
