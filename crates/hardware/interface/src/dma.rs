//! The DMA controller: programmed over the data bus, it moves data over the instruction bus.

use multiplus_bus::{
    Answer, DMA_MODULE, MEMBERS, MasterInputs, MasterOutputs, Slave, SlaveInputs, SlaveOutputs, Status,
    Timing, Transfer, WaitStates,
};
use multiplus_message::Address;
use multiplus_rtl::{Block, Cycle, Edge, NEVER, Probe, bit, latch, set_bit, wires};

use crate::channel::Remainder;
use crate::{Channel, Config, Descriptor, DmaState, DmaStatus, MAX_DMA_BLOCKS};

type Descriptors = [[u8; Descriptor::BYTES]; MEMBERS];

wires! {
    /// The wires into a DMA controller.
    pub struct DmaInputs {
        /// The data bus, as its slave sees it.
        pub slave: SlaveInputs,
        /// The instruction bus, as the master of each channel sees it.
        pub master: [MasterInputs; MAX_DMA_BLOCKS as usize],
    }
}

wires! {
    /// The wires out of a DMA controller.
    pub struct DmaOutputs {
        /// Its lines on the data bus.
        pub slave: SlaveOutputs,
        /// Each channel's lines on the instruction bus. Those of a channel that it lacks are low.
        pub master: [MasterOutputs; MAX_DMA_BLOCKS as usize],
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

/// A cluster's DMA controller. It deals the blocks of each descriptor to its channels in turn.
#[derive(Clone, Debug)]
pub struct Dma {
    slave: Slave,
    control: Control,
    channels: Box<[Channel]>,
    cluster: usize,
    timing: Timing,
    descriptors: Box<Descriptors>,
}

impl Dma {
    /// The controller of `cluster`, at reset.
    pub fn new(cluster: usize, config: &Config) -> Self {
        let (slave, control, descriptors) = Default::default();
        let channels = (DMA_MODULE..config.slots()).map(Channel::new).collect();
        Self { slave, control, channels, cluster, timing: config.timing, descriptors }
    }

    /// Its channels, by module id: one for each block that it can have in flight.
    #[inline]
    pub fn channels(&self) -> &[Channel] {
        &self.channels
    }
}

impl Block for Dma {
    type In = DmaInputs;
    type Out = DmaOutputs;

    #[inline(always)]
    fn outputs(&self, _: &DmaInputs) -> DmaOutputs {
        let lines = |number| self.channels.get(number).map(Channel::master_outputs).unwrap_or_default();
        DmaOutputs { slave: self.slave.outputs(), master: std::array::from_fn(lines) }
    }

    #[inline(always)]
    fn tick(&mut self, inputs: &DmaInputs, Edge { now, .. }: Edge) -> bool {
        let Self { slave, control, channels, cluster, timing, descriptors } = self;
        let (old, mut dealt, mut changed) = (*control, None, false);
        // The control changes only when a channel or the slave does.
        let can_take = channels[usize::from(old.turn)].state == DmaState::Idle && old.busy != 0;
        if can_take || channels.iter().any(|channel| channel.response().done) {
            (*control, dealt) = old.dealing(channels, descriptors);
        }
        for ((number, channel), bus) in (0..).zip(channels).zip(&inputs.master) {
            changed |= channel.step(now, dealt.filter(|_| number == old.turn), bus, timing);
        }
        let respond = |transfer| old.respond(transfer, *cluster, control, descriptors);
        changed | latch(slave, slave.next(now, &inputs.slave, WaitStates::None, timing, respond))
    }

    #[inline]
    fn alarm(&self) -> Cycle {
        self.channels.iter().map(|channel| channel.master.alarm()).fold(NEVER, Cycle::min)
    }

    /// The signals of channel 0 have no scope of their own.
    fn probe(&self, inputs: &DmaInputs, probe: &mut Probe) {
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
                probe.scope("slave", |probe| self.slave.probe(&inputs.slave, probe));
            }
            probe.scope("master", |probe| {
                channel.master.probe(&inputs.master[channel.module() - DMA_MODULE], probe)
            });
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

impl Control {
    /// The registers once the blocks that end are accounted for, and the block that the channel
    /// whose turn it is takes.
    #[inline(never)]
    fn dealing(&self, channels: &[Channel], descriptors: &Descriptors) -> (Self, Option<Remainder>) {
        let (mut next, turn) = (*self, usize::from(self.turn));
        let (taker, newest) =
            (&channels[turn], channels[turn.checked_sub(1).unwrap_or(channels.len() - 1)].block);
        let (mut ending, mut going_on) = (0_u16, 0_u16);
        for channel in channels {
            let Some(member) = channel.member() else { continue };
            let Some(status) = channel.outcome() else {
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
            true if is_idle || taker.outcome() == Some(Status::Ok) => newest.following(),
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
