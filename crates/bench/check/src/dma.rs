//! One DMA controller: its accesses must add up to its members' descriptors.

use std::ops::Range;

use multiplus_bus::{DMA_MODULE, MEMBERS, Status};
use multiplus_interface::{Descriptor, DmaStatus};
use multiplus_machine::MasterId;
use multiplus_message::{Address, NODE_BYTES};

use crate::scoreboard::Access;
use crate::{Checked, require, violation};

#[derive(Clone, Copy, Debug)]
struct Job {
    descriptor: Descriptor,
    /// The bytes from the first on whose writes have all begun.
    begun: u64,
    /// The bytes whose writes have succeeded.
    moved: u64,
    /// The first error.
    failure: Option<Status>,
}

/// Whether the source is remote, or the ranges overlap or leave their nodes.
fn is_refused(Descriptor { source, destination, length }: Descriptor, cluster: usize) -> bool {
    let leaves_node = |first: u64| first % u64::from(NODE_BYTES) + length > u64::from(NODE_BYTES);
    let overlaps = source < destination + length && destination < source + length;
    Address::from_bits(source).cluster() != cluster
        || leaves_node(source)
        || leaves_node(destination)
        || overlaps
}

#[derive(Clone, Debug, Default)]
struct ChannelWatch {
    /// The member whose block it has.
    member: Option<usize>,
    is_pending: bool,
    /// The reads of that block.
    reads: Vec<Access>,
}

/// Holds one DMA controller to its members' descriptors.
#[derive(Clone, Debug)]
pub struct DmaWatch {
    jobs: [Option<Job>; MEMBERS],
    channels: Vec<ChannelWatch>,
    /// The blocks whose writes have overtaken an earlier block's: member, and place in its job.
    early: Vec<(usize, Range<u64>)>,
}

impl DmaWatch {
    /// A monitor of a controller at reset, which has so many channels.
    pub fn new(channels: usize) -> Self {
        Self {
            jobs: Default::default(),
            channels: vec![ChannelWatch::default(); channels],
            early: Vec::new(),
        }
    }

    /// Whether the channel with this module id has an access that has not ended.
    #[inline]
    pub fn is_pending(&self, module: usize) -> bool {
        self.channels[module - DMA_MODULE].is_pending
    }

    /// A member begins to write its descriptor.
    pub fn program(&mut self, member: usize, descriptor: Descriptor) {
        self.jobs[member] = Some(Job { descriptor, begun: 0, moved: 0, failure: None });
        self.early.retain(|(owner, _)| *owner != member);
    }

    /// A channel begins `access` for `member`.
    pub fn start(&mut self, member: usize, access: &Access) -> Checked {
        let block = || access.master.path();
        let job = self.jobs.get(member).copied().flatten();
        let Job { descriptor, begun, failure, .. } = job.ok_or_else(|| {
            violation!(DmaLocal, block(), "it works for module {member}, which has set no descriptor")
        })?;
        let number = access.master.module() - DMA_MODULE;
        // A block that has begun goes on to its end, though another fails.
        require!(
            (failure.is_none() || self.channels[number].member == Some(member)) && begun < descriptor.length,
            DmaCopy,
            block(),
            "the {access} comes after the transfer's end"
        );
        require!(
            !is_refused(descriptor, access.master.cluster()),
            DmaCopy,
            block(),
            "the {access} is for a descriptor that it must refuse"
        );
        (self.channels[number].member, self.channels[number].is_pending) = (Some(member), true);
        if access.word.is_read() {
            return Ok(());
        }
        let first = access.word.address().bits().wrapping_sub(descriptor.destination);
        require!(
            self.claim(member, first..first.saturating_add(access.bytes().len() as u64)),
            DmaCopy,
            block(),
            "the {access} is not the next block, at {:#x}",
            descriptor.destination + begun
        );
        let reads = &mut self.channels[number].reads;
        for (address, &byte) in (descriptor.source + first..).zip(access.bytes()) {
            let place = |read: &Access| {
                read.bytes().get(address.checked_sub(read.word.address().bits())? as usize).copied()
            };
            let at = Address::from_bits(address);
            let read = reads.iter().rev().find_map(place).ok_or_else(|| {
                violation!(DmaCopy, block(), "the {access} has the byte at {at}, which it has not read")
            })?;
            require!(
                read == byte,
                DmaCopy,
                block(),
                "the {access} has {byte:02x} for the byte at {at}; expected {read:02x}"
            );
        }
        reads.clear();
        Ok(())
    }

    /// Notes that a write of these bytes of a member's job begins. Returns whether it may: each
    /// byte is written once, and the first block that waits is overtaken only by the other channels'.
    fn claim(&mut self, member: usize, bytes: Range<u64>) -> bool {
        let Some(job) = &mut self.jobs[member] else { return false };
        let early = || self.early.iter().filter(|(owner, _)| *owner == member).map(|(_, other)| other);
        let is_new = bytes.start >= job.begun
            && early().all(|other| other.end <= bytes.start || bytes.end <= other.start);
        let is_near = bytes.start == job.begun || early().count() + 1 < self.channels.len();
        let may = is_new && is_near && bytes.end <= job.descriptor.length;
        self.early.push((member, bytes));
        while let Some(next) =
            self.early.iter().position(|(owner, other)| (*owner, other.start) == (member, job.begun))
        {
            job.begun = self.early.swap_remove(next).1.end;
        }
        may
    }

    /// A channel's access ends.
    pub fn end(&mut self, access: &Access, status: Status) {
        let channel = &mut self.channels[access.master.module() - DMA_MODULE];
        channel.is_pending = false;
        if status == Status::Ok && access.word.is_read() {
            return channel.reads.push(*access);
        }
        channel.reads.clear();
        let Some(job) = channel.member.take().and_then(|member| self.jobs[member].as_mut()) else { return };
        match status {
            Status::Ok => job.moved += access.bytes().len() as u64,
            _ => _ = job.failure.get_or_insert(status),
        }
    }

    /// A member has read its status.
    pub fn report(&mut self, member: MasterId, status: DmaStatus) -> Checked {
        let DmaStatus::Ended(status) = status else { return Ok(()) };
        let Some(Job { descriptor, moved, failure, .. }) = self.jobs[member.module()].take() else {
            return Ok(());
        };
        let is_true = match failure {
            Some(failure) => status == failure,
            None if moved == descriptor.length => status == Status::Ok,
            None => status == Status::BusError && is_refused(descriptor, member.cluster()),
        };
        let block = MasterId::new(member.cluster(), DMA_MODULE);
        require!(
            self.channels.iter().all(|channel| channel.member != Some(member.module())),
            DmaCopy,
            block.path(),
            "master {member} is told {status:?} with {moved} of {} bytes moved, and a block in flight",
            descriptor.length
        );
        require!(
            is_true,
            DmaCopy,
            block.path(),
            "master {member} is told {status:?} with {moved} of {} bytes moved",
            descriptor.length
        );
        Ok(())
    }
}
