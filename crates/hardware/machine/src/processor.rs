//! The access unit of a node or I/O processor: it sends each access to the port for its class.

use multiplus_bus::{Response, Status};
use multiplus_message::Word;
use multiplus_rtl::{Probe, named};

use crate::{MasterId, MemoryPort, Side};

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

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ProcessorInputs {
    /// From the program, for one cycle.
    pub start: Option<(Side, Word)>,
    pub memory: Response,
    pub masters: [Response; 2],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Processor {
    state: ProcessorState,
    status: Status,
    retries: u32,
    word: Word,
}

impl Processor {
    /// The access that it holds for `port`.
    #[inline]
    pub fn access(&self, port: MemoryPort) -> Option<Word> {
        let state = match port {
            MemoryPort::Node => ProcessorState::Local,
            MemoryPort::Bus(Side::Data) => ProcessorState::DataBus,
            MemoryPort::Bus(Side::Instruction) => ProcessorState::InstructionBus,
        };
        (self.state == state).then_some(self.word)
    }

    #[inline]
    pub fn is_idle(&self) -> bool {
        self.state == ProcessorState::Idle
    }

    #[inline]
    pub fn response(&self) -> Response {
        Response { done: self.state == ProcessorState::Done, status: self.status, retries: self.retries }
    }

    #[inline]
    pub fn next(&self, id: MasterId, inputs: &ProcessorInputs) -> Self {
        use ProcessorState::*;
        let awaiting = |Response { done, status, retries }| match done {
            true => Self { state: Done, status, retries, ..*self },
            false => *self,
        };
        match (self.state, inputs.start) {
            (Idle, None) => *self,
            (Idle, Some((side, word))) => {
                let state = match side {
                    _ if !word.is_control() && id.as_node() == Some(word.address().node()) => Local,
                    Side::Data => DataBus,
                    Side::Instruction => InstructionBus,
                };
                Self { state, word: word.by(id.module()), ..*self }
            }
            (Local, _) => awaiting(inputs.memory),
            (DataBus, _) => awaiting(inputs.masters[Side::Data as usize]),
            (InstructionBus, _) => awaiting(inputs.masters[Side::Instruction as usize]),
            (Done, _) => Self { state: Idle, ..*self },
        }
    }

    pub fn probe(&self, inputs: &ProcessorInputs, probe: &mut Probe) {
        let Self { state, status, retries, word } = *self;
        probe.bit("start", inputs.start.is_some());
        probe.named("state", state);
        probe.hex("word", 64, word.0);
        probe.named("status", status);
        probe.count("retries", 32, retries);
    }
}
