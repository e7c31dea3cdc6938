//! A node's memory: one block with three ports.

use multiplus_bus::{Answer, Response, Slave, SlaveInputs, SlaveState, Status, Timing, Transfer, WaitStates};
use multiplus_message::{Burst, Word};
use multiplus_rtl::{Cycle, NEVER, Probe, bit, latch, named, ones};

use crate::Side;
use crate::storage::Storage;

/// A way into a memory. Transfers of one cycle are committed in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryPort {
    /// From its own node, without a bus.
    Node,
    /// From a bus.
    Bus(Side),
}

impl MemoryPort {
    pub(crate) const ALL: [Self; 3] = [Self::Node, Self::Bus(Side::Data), Self::Bus(Side::Instruction)];
}

named! {
    /// What a memory's node port is doing.
    pub enum NodePortState {
        /// Waiting for an access.
        Idle = "IDLE",
        /// Moving a beat in each cycle, after any wait states.
        Busy = "BUSY",
        /// Leaving a beat unanswered until the watchdog fires.
        Silent = "SILENT",
        /// Giving the outcome, for one cycle.
        Done = "DONE",
    }
}

pub(crate) struct MemoryInputs {
    /// The access that its own node holds.
    pub access: Option<Word>,
    pub buses: [SlaveInputs; 2],
    pub wait: WaitStates,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct NodePort {
    state: NodePortState,
    beat: u8,
    status: Status,
    deadline: Cycle,
}

impl NodePort {
    fn alarm(&self) -> Cycle {
        if matches!(self.state, NodePortState::Busy | NodePortState::Silent) { self.deadline } else { NEVER }
    }

    /// `perform` commits a beat of the node's access.
    #[inline]
    fn next(
        &self,
        now: Cycle,
        inputs: &MemoryInputs,
        watchdog: Cycle,
        perform: impl FnOnce(Word, u8),
    ) -> Self {
        use NodePortState::*;
        let begin = |beat| {
            let (state, wait) = match inputs.wait {
                WaitStates::None => (Busy, 0),
                WaitStates::Cycles(cycles) => (Busy, cycles),
                WaitStates::Endless => (Silent, watchdog),
            };
            Self { state, beat, status: Status::Ok, deadline: now + 1 + wait }
        };
        match (self.state, inputs.access) {
            (Idle, Some(_)) => begin(0),
            (Busy, Some(word)) if now >= self.deadline => {
                perform(word, self.beat);
                if word.is_last(self.beat) { Self { state: Done, ..*self } } else { begin(self.beat + 1) }
            }
            (Silent, _) if now >= self.deadline => Self { state: Done, status: Status::BusError, ..*self },
            (Done, _) => Self { state: Idle, ..*self },
            _ => *self,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, align(64))] // What a bus's handshake reads comes first.
pub(crate) struct Memory {
    node: NodePort,
    pub slaves: [Slave; 2],
    /// The ports that committed at the last clock edge: the witness of the order of transfers.
    committed: u16,
    /// What each port last committed.
    commits: [Transfer; 3],
}

impl Memory {
    #[inline]
    pub fn response(&self) -> Response {
        match self.node.state {
            NodePortState::Done => Response { done: true, status: self.node.status, retries: 0 },
            _ => Response::default(),
        }
    }

    #[inline]
    pub fn alarm(&self) -> Cycle {
        self.node.alarm().min(self.slaves[0].alarm()).min(self.slaves[1].alarm())
    }

    pub fn delays(&self, now: Cycle) -> [Option<Cycle>; 3] {
        let node = match self.node.state {
            NodePortState::Silent => Some(NEVER),
            state => (state == NodePortState::Busy && self.node.deadline > now).then_some(self.node.deadline),
        };
        let [data, instruction] = self.slaves.map(|slave| {
            matches!(slave.state(), SlaveState::Stretch | SlaveState::Silent).then(|| slave.alarm())
        });
        [node, data, instruction]
    }

    /// The clock edge that ends cycle `now`. Returns whether any register changed. `burst` is the
    /// node's RAM for the bytes of its access.
    #[inline(always)]
    pub fn clock(
        &mut self,
        now: Cycle,
        inputs: &MemoryInputs,
        storage: &mut Storage,
        burst: &mut Burst,
        timing: &Timing,
    ) -> bool {
        let Self { node, slaves, committed, commits } = self;
        let mut committing = 0;
        let mut commit = |port: usize, transfer: Transfer| {
            committing |= 1 << port;
            commits[port] = storage.perform(transfer);
            commits[port].data
        };
        let mut changed = latch(
            node,
            node.next(now, inputs, timing.watchdog, |word, beat| {
                let data = commit(0, Transfer { word, beat, data: word.load(burst, beat) });
                word.store(burst, beat, data);
            }),
        );
        for (port, (slave, bus)) in (1..).zip(slaves.iter_mut().zip(&inputs.buses)) {
            changed |= latch(
                slave,
                slave.next(now, bus, inputs.wait, timing, |transfer| Answer::data(commit(port, transfer))),
            );
        }
        changed | latch(committed, committing)
    }

    /// What the ports committed at the last clock edge, in order.
    #[inline]
    pub fn commits(&self) -> impl Iterator<Item = (MemoryPort, Transfer)> {
        ones(self.committed).map(|port| (MemoryPort::ALL[port], self.commits[port]))
    }

    pub fn probe(&self, inputs: &MemoryInputs, probe: &mut Probe) {
        let Self { node: NodePort { state, beat, status, deadline }, slaves, committed, commits } = *self;
        let probe_commit = |port: usize, probe: &mut Probe| {
            let commit = bit(committed, port).then_some(commits[port]);
            let Transfer { word, beat, data } = commit.unwrap_or_default();
            probe.bit("commit", commit.is_some());
            probe.hex("commit_word", 64, word.0);
            probe.count("commit_beat", 4, beat);
            probe.hex("commit_data", 64, data);
        };
        probe.count("wait_states", 32, if let WaitStates::Cycles(cycles) = inputs.wait { cycles } else { 0 });
        probe.bit("dead", inputs.wait == WaitStates::Endless);
        probe.scope("node_port", |probe| {
            probe.named("state", state);
            probe.bit("request", inputs.access.is_some());
            probe.count("beat", 4, beat);
            probe.named("status", status);
            probe.count("deadline", 64, deadline);
            probe_commit(0, probe);
        });
        for (index, side) in Side::BOTH.into_iter().enumerate() {
            probe.scope(format_args!("{}_port", side.name()), |probe| {
                slaves[index].probe(&inputs.buses[index], probe);
                probe_commit(1 + index, probe);
            });
        }
    }
}
