//! A node's memory: one block with three ports.

use multiplus_bus::{Answer, Response, Slave, SlaveInputs, SlaveOutputs, Timing, Transfer, WaitStates};
use multiplus_message::{Burst, Word};
use multiplus_rtl::{Block, Cycle, Edge, Probe, latch, wires};

use crate::memory_core::{CoreInputs, MemoryCore, SlavePort};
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
        /// For a fault's account: the cycle in which each port that is waiting will go on, or [`NEVER`](multiplus_rtl::NEVER).
        pub delay: [Option<Cycle>; 3],
    }
}

/// Three ports on one [`Store`].
#[derive(Clone, Debug)]
pub struct Memory<S = Storage> {
    core: MemoryCore<S>,
    /// By [`Side`]: the slave, and what it committed at the last edge.
    slaves: [(Slave, Option<Transfer>); 2],
    timing: Timing,
}

impl<S: Store> Memory<S> {
    /// A memory at reset, on buses with this `timing`.
    pub fn new(store: S, timing: Timing) -> Self {
        Self { core: MemoryCore::new(store, timing.watchdog), slaves: Default::default(), timing }
    }
}

impl MemoryInputs {
    pub(crate) fn core(&self) -> CoreInputs {
        CoreInputs { access: self.access, wait: self.wait }
    }

    pub(crate) fn buses(&self) -> [SlaveInputs; 2] {
        [self.data_bus, self.instruction_bus]
    }
}

/// It is lent its node's RAM for the bytes of a local access.
impl<S: Store> Block<Burst> for Memory<S> {
    type In = MemoryInputs;
    type Out = MemoryOutputs;

    fn outputs(&self, _: &MemoryInputs) -> MemoryOutputs {
        let Self { core, slaves: [(data, data_commit), (instruction, instruction_commit)], .. } = self;
        MemoryOutputs {
            response: core.outputs(&CoreInputs::default()),
            data_bus: data.outputs(),
            instruction_bus: instruction.outputs(),
            commit: [core.commit(), *data_commit, *instruction_commit],
            delay: [core.delay(), data.delay(), instruction.delay()],
        }
    }

    fn tick(&mut self, inputs: &MemoryInputs, edge: Edge<Burst>) -> bool {
        let now = edge.now;
        let mut changed = self.core.tick(&inputs.core(), edge);
        for (port, bus) in self.slaves.iter_mut().zip(inputs.buses()) {
            let mut commit = None;
            let respond = |transfer| Answer::data(commit.insert(self.core.perform(transfer)).data);
            let slave = port.0.next(now, &bus, inputs.wait, &self.timing, respond);
            changed |= latch(port, (slave, commit));
        }
        changed
    }

    fn alarm(&self) -> Cycle {
        self.slaves.iter().fold(self.core.alarm(), |alarm, (slave, _)| alarm.min(slave.alarm()))
    }

    fn probe_registers(&self, probe: &mut Probe) {
        self.core.probe_registers(probe);
    }

    fn probe(&self, inputs: &MemoryInputs, probe: &mut Probe) {
        let port = |side: Side| {
            let (slave, commit) = self.slaves[side as usize];
            SlavePort { slave, inputs: inputs.buses()[side as usize], commit }
        };
        self.core.probe_ports(&inputs.core(), port, probe);
    }
}
