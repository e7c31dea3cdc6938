//! A node's memory: one block with three ports.

use multiplus_bus::{
    Answer, Response, Slave, SlaveInputs, SlaveOutputs, SlaveState, Status, Timing, Transfer, WaitStates,
};
use multiplus_message::{Burst, Word};
use multiplus_rtl::{Block, Cycle, Edge, NEVER, Probe, Wire, bit, latch, named, ones, wires};

use crate::{Side, Storage, Store};

/// A way into a memory. Transfers of one cycle are committed in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryPort {
    /// From its own node, without a bus.
    Node,
    /// From a bus.
    Bus(Side),
}

impl MemoryPort {
    /// All three, in that order.
    pub const ALL: [Self; 3] = [Self::Node, Self::Bus(Side::Data), Self::Bus(Side::Instruction)];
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

wires! {
    /// The wires into a memory.
    pub struct MemoryInputs {
        /// The access that its own node holds, until it sees `done`.
        pub access: Option<Word>,
        /// The data bus, as its slave sees it.
        pub data_bus: SlaveInputs,
        /// The instruction bus, likewise.
        pub instruction_bus: SlaveInputs,
        /// How much a fault slows each transfer.
        pub wait: WaitStates as "wait_states",
    }
}

wires! {
    /// The wires out of a memory.
    pub struct MemoryOutputs {
        /// The answer to its own node.
        pub response: Response,
        /// Its lines on the data bus.
        pub data_bus: SlaveOutputs,
        /// Its lines on the instruction bus.
        pub instruction_bus: SlaveOutputs,
        /// For monitors: what each [`MemoryPort`] committed at the last edge, with zero on unused lines.
        pub commit: [Option<Transfer>; 3],
        /// For a fault's account: the cycle in which each port that is waiting will go on, or [`NEVER`].
        pub delay: [Option<Cycle>; 3],
    }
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

    fn delay(&self) -> Option<Cycle> {
        match self.state {
            NodePortState::Silent => Some(NEVER),
            state => (state == NodePortState::Busy).then_some(self.deadline),
        }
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

/// Three ports on one [`Store`].
#[derive(Clone, Debug)]
#[repr(C, align(64))] // What a bus's handshake reads comes first.
pub struct Memory<S = Storage> {
    node: NodePort,
    slaves: [Slave; 2],
    /// The ports that committed at the last clock edge: the witness of the order of transfers.
    committed: u16,
    timing: Timing,
    /// What each port last committed.
    commits: [Transfer; 3],
    store: S,
}

impl<S: Store> Memory<S> {
    /// A memory at reset, on buses with this `timing`.
    pub fn new(store: S, timing: Timing) -> Self {
        let (node, slaves, committed, commits) = Default::default();
        Self { node, slaves, committed, timing, commits, store }
    }

    /// What the ports committed at the last clock edge, in order.
    #[inline]
    pub(crate) fn commits(&self) -> impl Iterator<Item = (MemoryPort, Transfer)> {
        ones(self.committed).map(|port| (MemoryPort::ALL[port], self.commits[port]))
    }
}

/// It is lent its node's RAM for the bytes of a local access.
impl<S: Store> Block<Burst> for Memory<S> {
    type In = MemoryInputs;
    type Out = MemoryOutputs;

    #[inline(always)]
    fn outputs(&self, _: &MemoryInputs) -> MemoryOutputs {
        let (Self { node, slaves: [data, instruction], .. }, done) =
            (self, self.node.state == NodePortState::Done);
        let commit = |port: usize| bit(self.committed, port).then_some(self.commits[port]);
        let delay = |slave: &Slave| {
            matches!(slave.state(), SlaveState::Stretch | SlaveState::Silent).then(|| slave.alarm())
        };
        MemoryOutputs {
            response: Response { done, status: if done { node.status } else { Status::Ok }, retries: 0 },
            data_bus: data.outputs(),
            instruction_bus: instruction.outputs(),
            commit: [commit(0), commit(1), commit(2)],
            delay: [node.delay(), delay(data), delay(instruction)],
        }
    }

    #[inline(always)]
    fn tick(&mut self, inputs: &MemoryInputs, Edge { now, ram: burst, .. }: Edge<Burst>) -> bool {
        let Self { node, slaves, committed, timing, commits, store } = self;
        let mut committing = 0;
        let mut commit = |port: usize, transfer: Transfer| {
            committing |= 1 << port;
            commits[port] = Transfer { data: store.perform(transfer) & transfer.word.lanes(), ..transfer };
            commits[port].data
        };
        let mut changed = latch(
            node,
            node.next(now, inputs, timing.watchdog, |word, beat| {
                let data = commit(0, Transfer { word, beat, data: word.load(burst, beat) });
                word.store(burst, beat, data);
            }),
        );
        for (port, (slave, bus)) in
            (1..).zip(slaves.iter_mut().zip([&inputs.data_bus, &inputs.instruction_bus]))
        {
            changed |= latch(
                slave,
                slave.next(now, bus, inputs.wait, timing, |transfer| Answer::data(commit(port, transfer))),
            );
        }
        changed | latch(committed, committing)
    }

    #[inline(always)]
    fn alarm(&self) -> Cycle {
        self.node.alarm().min(self.slaves[0].alarm()).min(self.slaves[1].alarm())
    }

    fn probe_registers(&self, probe: &mut Probe) {
        self.store.probe(probe);
    }

    fn probe(&self, inputs: &MemoryInputs, probe: &mut Probe) {
        let Self { node: NodePort { state, beat, status, deadline }, slaves, committed, commits, .. } = *self;
        let probe_commit = |port: usize, probe: &mut Probe| {
            let commit = bit(committed, port).then_some(commits[port]);
            let Transfer { word, beat, data } = commit.unwrap_or_default();
            probe.details(|probe| {
                probe.bit("commit", commit.is_some());
                probe.hex("commit_word", 64, word.0);
                probe.count("commit_beat", 4, beat);
                probe.hex("commit_data", 64, data);
            });
        };
        inputs.wait.probe_as("wait_states", probe);
        probe.scope("node_port", |probe| {
            probe.named("state", state);
            probe.details(|probe| {
                probe.bit("request", inputs.access.is_some());
                probe.count("beat", 4, beat);
                probe.named("status", status);
                probe.count("deadline", 64, deadline);
            });
            probe_commit(0, probe);
        });
        for (index, side) in Side::BOTH.into_iter().enumerate() {
            probe.scope(format_args!("{}_port", side.name()), |probe| {
                slaves[index].probe([&inputs.data_bus, &inputs.instruction_bus][index], probe);
                probe_commit(1 + index, probe);
            });
        }
    }
}
