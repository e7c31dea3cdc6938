//! The DMA controller: programmed over the data bus, it moves data over the instruction bus.

use multiplus_bus::{
    Answer, DMA_MODULE, MEMBERS, Master, MasterInputs, MasterOutputs, Response, Slave, SlaveInputs,
    SlaveOutputs, Status, Timing, Transfer, WaitStates,
};
use multiplus_message::{Address, MAX_BURST, Word};
use multiplus_rtl::{Cycle, Probe, bit, latch, named, set_bit};

use crate::{Descriptor, DmaStatus};

named! {
    /// What the DMA controller is doing with the present block.
    pub enum DmaState {
        /// Nothing: it has no descriptor.
        Idle = "IDLE",
        /// Reading the aligned burst that holds the block's first byte.
        ReadFirst = "READ_1",
        /// Reading the burst after that, as the source is not aligned like the destination.
        ReadSecond = "READ_2",
        /// Writing the block.
        Write = "WRITE",
    }
}

/// The wires into the DMA controller.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DmaInputs {
    /// The data bus.
    pub slave: SlaveInputs,
    /// The instruction bus.
    pub master: MasterInputs,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Registers {
    slave: Slave,
    master: Master,
    state: DmaState,
    /// The member whose descriptor is being moved.
    member: u8,
    /// The member with first claim: the one after the last that was taken.
    first: u8,
    busy: u16,
    statuses: [Status; MEMBERS],
    source: Address,
    destination: Address,
    remaining: u32,
}

#[derive(Clone, Debug)]
struct Ram {
    descriptors: [[u8; Descriptor::BYTES]; MEMBERS],
    /// The two aligned bursts that hold a block.
    staging: [u8; 2 * MAX_BURST],
}

/// A cluster's DMA controller.
#[derive(Clone, Debug)]
pub struct Dma {
    registers: Registers,
    cluster: usize,
    timing: Timing,
    ram: Box<Ram>,
}

impl Dma {
    /// The controller of `cluster`, at reset.
    pub fn new(cluster: usize, timing: Timing) -> Self {
        let ram =
            Box::new(Ram { descriptors: [[0; Descriptor::BYTES]; MEMBERS], staging: [0; 2 * MAX_BURST] });
        Self { registers: Registers::default(), cluster, timing, ram }
    }

    /// Its lines on the data bus.
    #[inline]
    pub fn slave_outputs(&self) -> SlaveOutputs {
        self.registers.slave.outputs()
    }

    /// Its lines on the instruction bus.
    #[inline]
    pub fn master_outputs(&self) -> MasterOutputs {
        self.registers.master.outputs()
    }

    /// The member that it works for, and the access that it asks of its bus master.
    #[inline]
    pub fn access(&self) -> Option<(usize, Word)> {
        self.registers.access().map(|word| (self.registers.member.into(), word))
    }

    /// The staging RAM, from the first byte of that access.
    #[inline]
    pub fn burst(&self) -> &[u8] {
        &self.ram.staging[self.registers.staged_at()..]
    }

    /// What its bus master answers.
    #[inline]
    pub fn response(&self) -> Response {
        self.registers.master.response()
    }

    /// The cycle in which it acts though no input changes.
    #[inline]
    pub fn alarm(&self) -> Cycle {
        self.registers.master.alarm()
    }

    /// The clock edge that ends cycle `now`. Returns whether any register changed.
    #[inline]
    pub fn clock(&mut self, now: Cycle, inputs: &DmaInputs) -> bool {
        let Self { registers, cluster, timing, ram } = self;
        let mut next = registers.after_engine(ram);
        let burst = &mut ram.staging[registers.staged_at()..];
        next.master = registers.master.next(now, registers.access(), &inputs.master, burst, timing);
        next.slave = registers.slave.next(now, &inputs.slave, WaitStates::None, |transfer| {
            registers.respond(transfer, *cluster, &mut next, ram)
        });
        latch(registers, next)
    }

    /// Gives a waveform the ports and registers.
    pub fn probe(&self, inputs: &DmaInputs, probe: &mut Probe) {
        let Registers { slave, master, state, member, first, busy, statuses, source, destination, remaining } =
            self.registers;
        probe.named("state", state);
        probe.mask("busy", MEMBERS as u32, busy);
        probe.count("member", 4, member);
        probe.count("first", 4, first);
        probe.hex("source", 36, source.bits());
        probe.hex("destination", 36, destination.bits());
        probe.count("remaining", 27, remaining);
        for (member, status) in statuses.into_iter().enumerate() {
            probe.named(format_args!("status_{member}"), status);
        }
        probe.scope("slave", |probe| slave.probe(&inputs.slave, probe));
        probe.scope("master", |probe| master.probe(&inputs.master, probe));
    }
}

impl Registers {
    /// The largest burst that is aligned to the destination and fits what remains.
    #[inline]
    fn block(&self) -> usize {
        let alignment = (self.destination.offset() | MAX_BURST as u32).trailing_zeros();
        1 << alignment.min(self.remaining.max(1).ilog2())
    }

    /// How far into its aligned burst the block's source begins.
    #[inline]
    fn skew(&self) -> usize {
        self.source.offset() as usize % self.block()
    }

    #[inline]
    fn access(&self) -> Option<Word> {
        let block = self.block();
        let word = match self.state {
            DmaState::Idle => return None,
            DmaState::ReadFirst => Word::read(self.source.aligned(block), block),
            DmaState::ReadSecond => Word::read(self.source.aligned(block).plus(block), block),
            DmaState::Write => Word::write(self.destination, block),
        };
        Some(word.by(DMA_MODULE))
    }

    #[inline]
    fn staged_at(&self) -> usize {
        match self.state {
            DmaState::Idle | DmaState::ReadFirst => 0,
            DmaState::ReadSecond => self.block(),
            DmaState::Write => self.skew(),
        }
    }

    /// The registers as the block mover leaves them.
    #[inline]
    fn after_engine(&self, ram: &Ram) -> Self {
        use DmaState::*;
        let (response, block) = (self.master.response(), self.block());
        match self.state {
            Idle => self.taking_descriptor(ram),
            _ if !response.done => *self,
            _ if response.status != Status::Ok => self.ending(response.status),
            ReadFirst if self.skew() != 0 => Self { state: ReadSecond, ..*self },
            ReadFirst | ReadSecond => Self { state: Write, ..*self },
            Write if self.remaining as usize == block => self.ending(Status::Ok),
            Write => Self {
                state: ReadFirst,
                source: self.source.plus(block),
                destination: self.destination.plus(block),
                remaining: self.remaining - block as u32,
                ..*self
            },
        }
    }

    fn taking_descriptor(&self, ram: &Ram) -> Self {
        let mut in_turn = (0..MEMBERS).map(|step| (usize::from(self.first) + step) % MEMBERS);
        let Some(member) = in_turn.find(|&member| bit(self.busy, member)) else { return *self };
        let Descriptor { source, destination, length } = Descriptor::from_bytes(&ram.descriptors[member]);
        Self {
            state: DmaState::ReadFirst,
            member: member as u8,
            first: ((member + 1) % MEMBERS) as u8,
            source: Address::from_bits(source),
            destination: Address::from_bits(destination),
            remaining: length as u32,
            ..*self
        }
    }

    fn ending(&self, status: Status) -> Self {
        let mut next = Self { state: DmaState::Idle, ..*self };
        set_bit(&mut next.busy, self.member.into(), false);
        next.statuses[usize::from(self.member)] = status;
        next
    }

    /// Answers a transfer in control space. A descriptor's last beat sets bits in `next`.
    fn respond(
        &self,
        Transfer { word, beat, data }: Transfer,
        cluster: usize,
        next: &mut Self,
        ram: &mut Ram,
    ) -> Answer {
        let member = word.module();
        let busy = bit(self.busy, member);
        if member < MEMBERS && word == DmaStatus::word(cluster).by(member) {
            return Answer::data(
                if busy { DmaStatus::Busy } else { DmaStatus::Ended(self.statuses[member]) }.bits(),
            );
        }
        if member >= MEMBERS || word != Descriptor::word(cluster).by(member) || busy {
            return Answer::status(Status::BusError);
        }
        word.store(&mut ram.descriptors[member], beat, data);
        if word.is_last(beat) {
            let descriptor = Descriptor::from_bytes(&ram.descriptors[member]);
            let refused = descriptor.length != 0 && !descriptor.is_possible(cluster);
            next.statuses[member] = if refused { Status::BusError } else { Status::Ok };
            set_bit(&mut next.busy, member, descriptor.length != 0 && !refused);
        }
        Answer::status(Status::Ok)
    }
}
