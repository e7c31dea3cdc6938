//! A memory without its bus slaves, which a machine keeps in the lanes of its buses.

use multiplus_bus::{Response, Slave, SlaveInputs, Status, Transfer, WaitStates};
use multiplus_message::{Burst, Word};
use multiplus_rtl::{Block, Cycle, Edge, NEVER, Probe, Wire, latch, named, wires};

use crate::{Side, Storage, Store};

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
    pub(crate) struct CoreInputs {
        /// The access that its own node holds, until it sees `done`.
        pub access: Option<Word>,
        pub wait: WaitStates,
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
    fn next(&self, now: Cycle, inputs: &CoreInputs, watchdog: Cycle, perform: impl FnOnce(Word, u8)) -> Self {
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

/// A store, and the port through which its own node reaches it.
#[derive(Clone, Debug)]
pub(crate) struct MemoryCore<S = Storage> {
    pub store: S,
    node: NodePort,
    /// What that port committed at the last clock edge.
    commit: Option<Transfer>,
    watchdog: Cycle,
}

/// What a waveform shows of a bus's way into a memory.
pub(crate) struct SlavePort {
    pub slave: Slave,
    pub inputs: SlaveInputs,
    pub commit: Option<Transfer>,
}

impl<S: Store> MemoryCore<S> {
    pub fn new(store: S, watchdog: Cycle) -> Self {
        Self { store, node: NodePort::default(), commit: None, watchdog }
    }

    /// Commits one beat, and returns it with the data lines after it: zero on those that it does not use.
    #[inline(always)]
    pub fn perform(&mut self, transfer: Transfer) -> Transfer {
        Transfer { data: self.store.perform(transfer) & transfer.word.lanes(), ..transfer }
    }

    #[inline]
    pub fn commit(&self) -> Option<Transfer> {
        self.commit
    }

    pub fn delay(&self) -> Option<Cycle> {
        self.node.delay()
    }

    /// Gives a waveform the whole memory.
    #[inline(always)]
    pub fn probe_ports(&self, inputs: &CoreInputs, port: impl Fn(Side) -> SlavePort, probe: &mut Probe) {
        let NodePort { state, beat, status, deadline } = self.node;
        inputs.wait.probe_as("wait_states", probe);
        probe.scope("node_port", |probe| {
            probe.named("state", state);
            probe.details(|probe| {
                probe.bit("request", inputs.access.is_some());
                probe.count("beat", 4, beat);
                probe.named("status", status);
                probe.count("deadline", 64, deadline);
                probe_commit(self.commit, probe);
            });
        });
        for side in Side::BOTH {
            probe.scope(format_args!("{}_port", side.name()), |probe| {
                let SlavePort { slave, inputs, commit } = port(side);
                slave.probe(&inputs, probe);
                probe.details(|probe| probe_commit(commit, probe));
            });
        }
    }
}

fn probe_commit(commit: Option<Transfer>, probe: &mut Probe) {
    let Transfer { word, beat, data } = commit.unwrap_or_default();
    probe.bit("commit", commit.is_some());
    probe.hex("commit_word", 64, word.0);
    probe.count("commit_beat", 4, beat);
    probe.hex("commit_data", 64, data);
}

/// It is lent its node's RAM for the bytes of a local access.
impl<S: Store> Block<Burst> for MemoryCore<S> {
    type In = CoreInputs;
    type Out = Response;

    #[inline(always)]
    fn outputs(&self, _: &CoreInputs) -> Response {
        let done = self.node.state == NodePortState::Done;
        Response { done, status: if done { self.node.status } else { Status::Ok }, retries: 0 }
    }

    #[inline(always)]
    fn tick(&mut self, inputs: &CoreInputs, Edge { now, ram: burst, .. }: Edge<Burst>) -> bool {
        let (node, mut commit) = (self.node, None);
        let next = node.next(now, inputs, self.watchdog, |word, beat| {
            let committed =
                commit.insert(self.perform(Transfer { word, beat, data: word.load(burst, beat) }));
            word.store(burst, beat, committed.data);
        });
        latch(&mut self.node, next) | latch(&mut self.commit, commit)
    }

    #[inline(always)]
    fn alarm(&self) -> Cycle {
        self.node.alarm()
    }

    fn probe_registers(&self, probe: &mut Probe) {
        self.store.probe(probe);
    }
}
