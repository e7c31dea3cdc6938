//! The access unit of a node or I/O processor: it sends each access to the port for its class.

use multiplus_bus::{Response, Status};
use multiplus_message::Word;
use multiplus_rtl::{Block, Edge, Probe, latch, named, wires};

use crate::{MasterId, Side};

named! {
    /// Where a processor's access is.
    pub enum ProcessorState {
        /// It has none.
        Idle = "IDLE",
        /// With its own memory.
        Local = "LOCAL",
        /// With its master on the data bus.
        DataBus = "DATA_BUS",
        /// With its master on the instruction bus.
        InstructionBus = "INSTRUCTION_BUS",
        /// Ended in this cycle.
        Done = "DONE",
    }
}

wires! {
    /// An access to begin.
    pub(crate) struct Start {
        pub word: Word,
        /// It is for the instruction bus, unless it is local.
        pub is_fetch: bool,
    }
}

wires! {
    pub(crate) struct ProcessorInputs {
        /// From the program, for one cycle.
        pub start: Option<Start>,
        pub memory: Response,
        /// By [`Side`].
        pub bus: [Response; 2],
    }
}

wires! {
    pub(crate) struct ProcessorOutputs {
        /// To the program.
        pub response: Response,
        /// The access that it holds for its memory, or for a bus.
        pub memory: Option<Word>,
        pub bus: [Option<Word>; 2],
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Registers {
    state: ProcessorState,
    status: Status,
    retries: u32,
    word: Word,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Processor {
    id: MasterId,
    registers: Registers,
}

impl Processor {
    pub fn new(id: MasterId) -> Self {
        Self { id, registers: Registers::default() }
    }

    #[inline]
    pub fn is_idle(&self) -> bool {
        self.registers.state == ProcessorState::Idle
    }
}

impl Block for Processor {
    type In = ProcessorInputs;
    type Out = ProcessorOutputs;

    #[inline(always)]
    fn outputs(&self, _: &ProcessorInputs) -> ProcessorOutputs {
        use ProcessorState::*;
        let Registers { state, status, retries, word } = self.registers;
        ProcessorOutputs {
            response: Response { done: state == Done, status, retries },
            memory: (state == Local).then_some(word),
            bus: [(state == DataBus).then_some(word), (state == InstructionBus).then_some(word)],
        }
    }

    #[inline(always)]
    fn tick(&mut self, inputs: &ProcessorInputs, _: Edge) -> bool {
        use ProcessorState::*;
        let Self { id, registers: old } = *self;
        let awaiting = |Response { done, status, retries }| match done {
            true => Registers { state: Done, status, retries, ..old },
            false => old,
        };
        let next = match (old.state, inputs.start) {
            (Idle, None) => old,
            (Idle, Some(Start { word, is_fetch })) => {
                let state = match is_fetch {
                    _ if !word.is_control() && id.as_node() == Some(word.address().node()) => Local,
                    false => DataBus,
                    true => InstructionBus,
                };
                Registers { state, word: word.by(id.module()), ..old }
            }
            (Local, _) => awaiting(inputs.memory),
            (DataBus, _) => awaiting(inputs.bus[Side::Data as usize]),
            (InstructionBus, _) => awaiting(inputs.bus[Side::Instruction as usize]),
            (Done, _) => Registers { state: Idle, ..old },
        };
        latch(&mut self.registers, next)
    }

    fn probe(&self, inputs: &ProcessorInputs, probe: &mut Probe) {
        let Registers { state, status, retries, word } = self.registers;
        probe.bit("start", inputs.start.is_some());
        probe.named("state", state);
        probe.hex("word", 64, word.0);
        probe.named("status", status);
        probe.count("retries", 32, retries);
    }
}
