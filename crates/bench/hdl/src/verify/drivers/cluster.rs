//! The bus of an interface's cluster: the model's own masters, arbiter and synchronisers, and awkward slaves.

use std::collections::VecDeque;

use multiplus_bus::{
    Answer, Arbiter, Backplane, Decoder, INTERFACE_MODULE, INTERFACE_SLAVE, Master, MasterState, Slave,
    SlaveState, Status, Timing, WaitStates,
};
use multiplus_interface::{Inputs, Outputs};
use multiplus_message::{Address, Burst, MAX_BURST, Word};
use multiplus_rtl::{Cycle, mix, ones, set_bit};

use super::link::filler;
use crate::verify::step::{Access, Target, Transfer};

/// The interface's own cluster.
pub(in crate::verify) const HOME: u8 = 0;
/// The bits of an address word that mean nothing, and must be carried all the same.
const SPARE_BITS: u64 = 0x0bff_f800_0000_0000;
const SLAVES: usize = Target::Absent as usize;

/// The address word of a transfer to a `cluster`, at any position there unless one is given.
pub(super) fn word_of(what: &Transfer, cluster: u8, position: Option<usize>) -> Word {
    let (bits, bytes) = (mix(what.fill.into()), usize::from(what.bytes));
    let node = 8 * usize::from(cluster) + position.unwrap_or((bits >> 32) as usize % 8);
    let address = Address::new(node, bits as u32 >> 6).aligned(bytes);
    let word = if what.read { Word::read(address, bytes) } else { Word::write(address, bytes) };
    Word(word.0 | bits & SPARE_BITS).by(what.module.into())
}

#[derive(Debug)]
pub(super) struct Member {
    master: Master,
    queue: VecDeque<Access>,
    word: Option<Word>,
    burst: Burst,
    /// How many accesses it has ended.
    pub serial: u64,
    /// What the interface's epoch for it must be.
    pub epoch: bool,
}

impl Member {
    /// The access that it is making, or will make next.
    pub fn access(&self) -> Option<&Access> {
        self.queue.front()
    }
}

#[derive(Debug)]
pub(super) struct Cluster {
    bus: Backplane,
    /// That of the slaves. The masters have no watchdog, so that the rules judge a slow interface.
    timing: Timing,
    arbiter: Arbiter,
    pub members: [Member; INTERFACE_MODULE],
    /// Those with accesses to make.
    busy: u16,
    slaves: [Slave; SLAVES],
    has_refused: bool,
}

impl Cluster {
    pub fn new(timing: Timing) -> Self {
        let member = |_| {
            let (master, queue, word, serial, epoch) = Default::default();
            Member { master, queue, word, burst: [0; MAX_BURST], serial, epoch }
        };
        let bus = Backplane::new(Decoder::new(HOME.into(), SLAVES, false), timing.sync_stages);
        let (arbiter, busy, slaves, has_refused) = Default::default();
        Self { bus, timing, arbiter, members: std::array::from_fn(member), busy, slaves, has_refused }
    }

    pub fn push(&mut self, access: Access) {
        self.busy |= 1 << access.what.module;
        self.members[usize::from(access.what.module)].queue.push_back(access);
    }

    pub fn is_idle(&self) -> bool {
        self.busy | self.bus.wires().request | self.bus.wires().grant == 0
    }

    /// Puts the interface's outputs on the bus.
    pub fn drive(&mut self, outputs: &Outputs) {
        self.bus.drive_slave(INTERFACE_SLAVE, &outputs.slave);
        self.bus.drive_master(INTERFACE_MODULE, &outputs.master);
        self.bus.drive_completions(outputs.completions);
    }

    /// The bus, as the interface sees it.
    pub fn inputs(&self) -> Inputs {
        let (slave, master) =
            (self.bus.slave_inputs(INTERFACE_SLAVE), self.bus.master_inputs(INTERFACE_MODULE));
        Inputs { slave, master, done_ack: self.bus.seen_done_acks(), ..Inputs::default() }
    }

    /// A clock edge. The `held` module begins no access. Returns whether any access has ended.
    pub fn clock(&mut self, now: Cycle, held: Option<usize>) -> bool {
        let (busy, mut patient, mut has_ended) = (self.busy, self.timing, false);
        patient.watchdog = 1 << 40;
        for module in ones(busy) {
            let Member { master, queue, word, burst, serial, epoch } = &mut self.members[module];
            if master.state() == MasterState::Done {
                (*word, *serial, has_ended) = (None, *serial + 1, true);
                *epoch ^= master.response().status == Status::Timeout;
                queue.pop_front();
                set_bit(&mut self.busy, module, !queue.is_empty());
            } else if word.is_none() && held != Some(module) {
                let what = &queue[0].what;
                // An access to its own cluster would not come to the interface.
                *word = Some(word_of(what, what.cluster.max(HOME + 1), None));
                *burst = std::array::from_fn(|place| filler(what.fill, place) as u8);
            }
            *master = master.next(now, *word, &self.bus.master_inputs(module), burst, &patient);
        }
        let mut stirred = 0_u16;
        for (position, slave) in self.slaves.iter_mut().enumerate() {
            let inputs = self.bus.slave_inputs(position);
            if slave.state() == SlaveState::Idle && !inputs.address_strobe {
                continue;
            }
            let target = Target::ALL[position];
            let wait = match (target, self.timing.patience().min(1 + mix(slave.word().0) % 40)) {
                (Target::Dead, _) => WaitStates::Endless,
                (Target::Slow, cycles @ 1..) => WaitStates::Cycles(cycles),
                _ => WaitStates::None,
            };
            *slave = slave.next(now, &inputs, wait, &self.timing, |transfer| match target {
                Target::RetriesOnce
                    if transfer.beat == 0 && !std::mem::replace(&mut self.has_refused, true) =>
                {
                    Answer::status(Status::Retry)
                }
                Target::FailsAtOnce => Answer::status(Status::BusError),
                Target::FailsAtLast if transfer.word.is_last(transfer.beat) => {
                    Answer::status(Status::BusError)
                }
                _ => {
                    self.has_refused = false;
                    Answer::data(mix(transfer.word.0 ^ u64::from(transfer.beat)))
                }
            });
            stirred |= 1 << position;
        }
        self.arbiter = self.arbiter.next(self.bus.seen_requests());
        self.bus.clock();

        self.bus.drive_grant(self.arbiter.grant());
        ones(busy).for_each(|module| self.bus.drive_master(module, &self.members[module].master.outputs()));
        ones(stirred).for_each(|position| self.bus.drive_slave(position, &self.slaves[position].outputs()));
        self.bus.publish();
        has_ended
    }
}
