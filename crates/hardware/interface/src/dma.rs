//! The DMA controller: programmed over the data bus, it moves data over the instruction bus.

use multiplus_bus::{Answer, DMA_MODULE, MEMBERS, Response, Status, Transfer};
use multiplus_message::{Address, Word};
use multiplus_rtl::{Block, Cycle, Edge, NEVER, Probe, bit, set_bit, wires};

use crate::channel::Remainder;
use crate::{Channel, Config, Descriptor, DmaState, DmaStatus, MAX_DMA_BLOCKS};

type Descriptors = [[u8; Descriptor::BYTES]; MEMBERS];

wires! {
    /// The wires into a DMA controller.
    pub struct DmaInputs {
        /// From the master of each channel, on the instruction bus.
        pub response: [Response; MAX_DMA_BLOCKS as usize],
    }
}

wires! {
    /// The wires out of a DMA controller.
    pub struct DmaOutputs {
        /// What each channel holds for its master. A channel that it lacks holds nothing.
        pub access: [Option<Word>; MAX_DMA_BLOCKS as usize],
    }
}

/// What the channels share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Control {
    /// The member with first claim: the one after the last that was taken.
    first: u8,
    /// The channel that takes the next block.
    turn: u8,
    /// The descriptor last taken has not failed, and has blocks that no channel has had.
    more: bool,
    busy: u16,
    statuses: [Status; MEMBERS],
}

/// A cluster's DMA controller, behind its slave and its masters. It deals the blocks of each descriptor to its channels in turn.
#[derive(Clone, Debug)]
pub struct Dma {
    control: Control,
    /// The last cycle that it was ticked in, and `control` as it was then.
    before: (Cycle, Control),
    channels: Box<[Channel]>,
    cluster: usize,
    descriptors: Box<Descriptors>,
}

impl Dma {
    /// The controller of `cluster`, at reset.
    pub fn new(cluster: usize, config: &Config) -> Self {
        let (control, descriptors) = Default::default();
        let channels = (DMA_MODULE..config.slots()).map(Channel::new).collect();
        Self { control, before: (NEVER, control), channels, cluster, descriptors }
    }

    /// Its channels, by module id: one for each block that it can have in flight.
    #[inline]
    pub fn channels(&self) -> &[Channel] {
        &self.channels
    }

    /// The members whose descriptors it has.
    #[inline]
    pub fn busy(&self) -> u16 {
        self.control.busy
    }

    /// The RAM for the bytes of the access that the master of `module` makes.
    #[inline]
    pub fn burst(&mut self, module: usize) -> &mut [u8] {
        self.channels[module - DMA_MODULE].burst_mut()
    }

    /// The slave's logic at the edge that ends cycle `now`, after any [`tick`](Block::tick) of that edge.
    /// It must be ticked at the next.
    pub fn respond(&mut self, now: Cycle, transfer: Transfer) -> Answer {
        let seen = if self.before.0 == now { self.before.1 } else { self.control };
        seen.respond(transfer, self.cluster, &mut self.control, &mut self.descriptors)
    }

    /// Gives a waveform its registers, with the signals of its `slave` and of each module's `master`. Those of
    /// channel 0 have no scope of their own.
    #[inline(always)]
    pub fn probe_with(
        &self,
        slave: impl Fn(&mut Probe),
        master: impl Fn(usize, &mut Probe),
        probe: &mut Probe,
    ) {
        let Control { first, turn, more, busy, statuses } = self.control;
        let probe_channel = |channel: &Channel, with_control: bool, probe: &mut Probe| {
            let Remainder { member, source, destination, remaining } = channel.block;
            probe.named("state", channel.state);
            if with_control {
                probe.mask("busy", MEMBERS as u32, busy);
            }
            probe.count("member", 4, member);
            if with_control {
                probe.count("first", 4, first);
            }
            probe.details(|probe| {
                probe.hex("source", 36, source.bits());
                probe.hex("destination", 36, destination.bits());
                probe.count("remaining", 27, remaining);
            });
            if with_control {
                for (member, status) in statuses.into_iter().enumerate() {
                    probe.named(format_args!("status_{member}"), status);
                }
                probe.scope("slave", &slave);
            }
            probe.scope("master", |probe| master(channel.module(), probe));
        };
        // With one channel, its own registers show these two.
        if self.channels.len() > 1 {
            probe.count("turn", 3, turn);
            probe.bit("more", more);
        }
        probe_channel(&self.channels[0], true, probe);
        for (number, channel) in self.channels.iter().enumerate().skip(1) {
            probe.scope(format_args!("channel_{number}"), |probe| probe_channel(channel, false, probe));
        }
    }
}

impl Block for Dma {
    type In = DmaInputs;
    type Out = DmaOutputs;

    #[inline(always)]
    fn outputs(&self, _: &DmaInputs) -> DmaOutputs {
        DmaOutputs { access: std::array::from_fn(|number| Some(self.channels.get(number)?.access()?.1)) }
    }

    #[inline(always)]
    fn tick(&mut self, inputs: &DmaInputs, Edge { now, .. }: Edge) -> bool {
        let Self { control, before, channels, descriptors, .. } = self;
        let (old, mut dealt, mut changed) = (*control, None, false);
        *before = (now, old);
        // The control changes only when a channel does.
        let can_take = channels[usize::from(old.turn)].state == DmaState::Idle && old.busy != 0;
        if can_take || inputs.response.iter().any(|response| response.done) {
            (*control, dealt) = old.dealing(channels, inputs, descriptors);
        }
        for ((number, channel), response) in (0..).zip(channels).zip(inputs.response) {
            changed |= channel.step(dealt.filter(|_| number == old.turn), response);
        }
        changed
    }
}

impl Control {
    /// The registers once the blocks that end are accounted for, and the block that the channel
    /// whose turn it is takes.
    #[inline(never)]
    fn dealing(
        &self,
        channels: &[Channel],
        inputs: &DmaInputs,
        descriptors: &Descriptors,
    ) -> (Self, Option<Remainder>) {
        let (mut next, turn) = (*self, usize::from(self.turn));
        let (taker, newest) =
            (&channels[turn], channels[turn.checked_sub(1).unwrap_or(channels.len() - 1)].block);
        let (mut ending, mut going_on) = (0_u16, 0_u16);
        for (channel, response) in channels.iter().zip(inputs.response) {
            let Some(member) = channel.member() else { continue };
            let Some(status) = channel.outcome(response) else {
                going_on |= 1 << member;
                continue;
            };
            ending |= 1 << member;
            if status != Status::Ok && next.statuses[member] == Status::Ok {
                next.statuses[member] = status;
                next.more &= member != usize::from(newest.member);
            }
        }
        next.busy &= !ending | going_on | u16::from(next.more) << newest.member;

        let is_idle = taker.state == DmaState::Idle;
        let dealt = match next.more {
            true if is_idle || taker.outcome(inputs.response[turn]) == Some(Status::Ok) => newest.following(),
            false if is_idle => next.taking(next.busy & !going_on, descriptors),
            _ => None,
        };
        if let Some(block) = dealt {
            (next.turn, next.more) = (((turn + 1) % channels.len()) as u8, block.following().is_some());
        }
        (next, dealt)
    }

    /// Takes the descriptor of the next of the `waiting` members, and gives its first block.
    fn taking(&mut self, waiting: u16, descriptors: &Descriptors) -> Option<Remainder> {
        let mut in_turn = (0..MEMBERS).map(|step| (usize::from(self.first) + step) % MEMBERS);
        let member = in_turn.find(|&member| bit(waiting, member))?;
        let Descriptor { source, destination, length } = Descriptor::from_bytes(&descriptors[member]);
        self.first = ((member + 1) % MEMBERS) as u8;
        Some(Remainder {
            member: member as u8,
            source: Address::from_bits(source),
            destination: Address::from_bits(destination),
            remaining: length as u32,
        })
    }

    /// Answers a transfer in control space. A descriptor's last beat sets bits in `next`.
    fn respond(
        &self,
        Transfer { word, beat, data }: Transfer,
        cluster: usize,
        next: &mut Self,
        descriptors: &mut Descriptors,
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
        word.store(&mut descriptors[member], beat, data);
        if word.is_last(beat) {
            let descriptor = Descriptor::from_bytes(&descriptors[member]);
            let refused = descriptor.length != 0 && !descriptor.is_possible(cluster);
            next.statuses[member] = if refused { Status::BusError } else { Status::Ok };
            set_bit(&mut next.busy, member, descriptor.length != 0 && !refused);
        }
        Answer::status(Status::Ok)
    }
}
