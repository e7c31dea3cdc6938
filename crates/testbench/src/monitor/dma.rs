//! One DMA controller: its accesses must add up to its members' descriptors.

use multiplus_bus::{MEMBERS, Status};
use multiplus_interface::{Descriptor, DmaStatus};
use multiplus_machine::MasterId;
use multiplus_message::{Address, NODE_BYTES};

use super::scoreboard::Access;
use super::{Checked, require, violation};

#[derive(Clone, Copy, Debug)]
struct Job {
    descriptor: Descriptor,
    moved: u64,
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
pub(crate) struct DmaWatch {
    jobs: [Option<Job>; MEMBERS],
    /// The member that the controller's pending access is for.
    pub member: Option<usize>,
    /// The reads since its last write.
    reads: Vec<Access>,
}

impl DmaWatch {
    /// A member begins to write its descriptor.
    pub fn program(&mut self, member: usize, descriptor: Descriptor) {
        self.jobs[member] = Some(Job { descriptor, moved: 0, failure: None });
    }

    /// The controller begins `access` for `member`.
    pub fn start(&mut self, member: usize, access: &Access) -> Checked {
        let block = || access.master.path();
        let job = self.jobs.get(member).copied().flatten();
        let Job { descriptor, moved, failure } = job.ok_or_else(|| {
            violation!(DmaLocal, block(), "it works for module {member}, which has set no descriptor")
        })?;
        require!(
            failure.is_none() && moved < descriptor.length,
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
        self.member = Some(member);
        if access.word.is_read() {
            return Ok(());
        }
        let (source, destination) = (descriptor.source + moved, descriptor.destination + moved);
        let fits = access.word.address().bits() == destination
            && access.bytes().len() as u64 <= descriptor.length - moved;
        require!(fits, DmaCopy, block(), "the {access} is not the next block, at {destination:#x}");
        for (address, &byte) in (source..).zip(access.bytes()) {
            let place = |read: &Access| {
                read.bytes().get(address.checked_sub(read.word.address().bits())? as usize).copied()
            };
            let at = Address::from_bits(address);
            let read = self.reads.iter().rev().find_map(place).ok_or_else(|| {
                violation!(DmaCopy, block(), "the {access} has the byte at {at}, which it has not read")
            })?;
            require!(
                read == byte,
                DmaCopy,
                block(),
                "the {access} has {byte:02x} for the byte at {at}; expected {read:02x}"
            );
        }
        self.reads.clear();
        Ok(())
    }

    /// The controller's access ends.
    pub fn end(&mut self, access: &Access, status: Status) {
        let Some(job) = self.member.take().and_then(|member| self.jobs[member].as_mut()) else { return };
        if status != Status::Ok {
            job.failure = Some(status);
            self.reads.clear();
        } else if access.word.is_read() {
            self.reads.push(*access);
        } else {
            job.moved += access.bytes().len() as u64;
        }
    }

    /// A member has read its status.
    pub fn report(&mut self, member: MasterId, status: DmaStatus) -> Checked {
        let DmaStatus::Ended(status) = status else { return Ok(()) };
        let Some(Job { descriptor, moved, failure }) = self.jobs[member.module()].take() else {
            return Ok(());
        };
        let is_true = match failure {
            Some(failure) => status == failure,
            None if moved == descriptor.length => status == Status::Ok,
            None => status == Status::BusError && is_refused(descriptor, member.cluster()),
        };
        let block = MasterId::new(member.cluster(), multiplus_bus::DMA_MODULE);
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
