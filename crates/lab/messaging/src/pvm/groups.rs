//! Groups, in a table that is hashed by name.
//!
//! A slot is a head of 64 bytes, and from 128 bytes on the id of each member. The head has the
//! group's size, how many have joined, the name's length, a spare field, and the name.

use multiplus_message::Address;
use multiplus_program::Failure;
use multiplus_rtl::mix;

use super::Task;
use super::item::sealed::Bytes;
use super::layout::GROUPS;
use super::notices::Notice;
use crate::access::{BURST, at, decode, encode, read, read_array, write};

const SLOTS: u32 = 64;
const SLOT_BYTES: u32 = 4096;
const HEAD_BYTES: usize = 64;
const NAME: usize = 16;

/// A group that has all its members.
#[derive(Clone, Debug)]
pub struct Group {
    slot: u32,
    instance: usize,
    members: Vec<usize>,
}

impl Group {
    /// This task's place among the members, which is the order in which they joined: `pvm_getinst`.
    pub fn instance(&self) -> usize {
        self.instance
    }

    /// The id of each instance: `pvm_gettid` and `pvm_gsize`.
    pub fn members(&self) -> &[usize] {
        &self.members
    }
}

impl Task {
    /// Joins the group with this name, and waits until `size` tasks have: `pvm_joingroup` and
    /// `pvm_freezegroup`. There may be 64 groups, with names of up to 48 bytes.
    pub async fn join(&mut self, name: &str, size: usize) -> Result<Group, Failure> {
        if name.len() > HEAD_BYTES - NAME || !(1..=self.node.team().len()).contains(&size) {
            return Err(
                "a group has a name of at most 48 bytes, and from 1 member to one on each node".into()
            );
        }
        self.lock.acquire().await?;
        let enrolled = self.enrol(name, size as u32).await;
        self.lock.release().await?;
        let (slot, instance) = enrolled?;
        let full = Notice::GroupFull { slot };
        if instance + 1 == size {
            let first = self.members(slot, 1).await?[0];
            self.notify(first, full).await?;
        }
        let _waiting = self.node.waiting_for(format!("the group `{name}` to have {size} members"));
        self.take(|notice| notice == full).await?;
        let members = self.members(slot, size).await?;
        for &child in members.iter().skip(2 * instance + 1).take(2) {
            self.notify(child, full).await?;
        }
        Ok(Group { slot, instance, members })
    }

    /// Waits until every member has called this as often: `pvm_barrier`.
    pub async fn barrier(&mut self, group: &Group) -> Result<(), Failure> {
        let size = group.members.len();
        let _waiting = self.node.waiting_for(format!("all {size} members of a group to reach its barrier"));
        for round in 0..size.next_power_of_two().ilog2() {
            let arrived = Notice::Arrived { slot: group.slot, round };
            self.notify(group.members[(group.instance + (1 << round)) % size], arrived).await?;
            self.take(|notice| notice == arrived).await?;
        }
        Ok(())
    }

    /// Sends the message to every other member, from the next instance on: `pvm_bcast`.
    pub async fn broadcast(&mut self, group: &Group, tag: u32) -> Result<(), Failure> {
        let others = [&group.members[group.instance + 1..], &group.members[..group.instance]].concat();
        self.multicast(&others, tag).await
    }

    fn slot_address(&self, slot: u32) -> Address {
        at(&self.node, 0, GROUPS + slot * SLOT_BYTES)
    }

    async fn members(&self, slot: u32, count: usize) -> Result<Vec<usize>, Failure> {
        let mut bytes = vec![0; 2 * count];
        read(&self.node, self.slot_address(slot).plus(BURST as usize), &mut bytes).await?;
        Ok(u16::all_of(&bytes).into_iter().map(usize::from).collect())
    }

    /// Under the lock, adds this task to the table. Returns the slot and the instance.
    async fn enrol(&self, name: &str, size: u32) -> Result<(u32, usize), Failure> {
        let hash = name.bytes().fold(0, |hash, byte| mix(hash ^ u64::from(byte)));
        for slot in (0..SLOTS).map(|step| (hash as u32).wrapping_add(step) % SLOTS) {
            let address = self.slot_address(slot);
            let mut head: [u8; HEAD_BYTES] = read_array(&self.node, address).await?;
            let [known_size, joined, length, _] = decode(&head);
            if known_size != 0 && head[NAME..].get(..length as usize) != Some(name.as_bytes()) {
                continue;
            }
            if known_size != 0 && known_size != size {
                return Err(format!("the group `{name}` is for {known_size} tasks, not {size}").into());
            }
            if joined == size {
                return Err(format!("the group `{name}` has its {size} members already").into());
            }
            let member = address.plus((BURST + 2 * joined) as usize);
            write(&self.node, member, &(self.id() as u16).to_be_bytes()).await?;
            head[..NAME].copy_from_slice(&encode([size, joined + 1, name.len() as u32, 0]));
            head[NAME..][..name.len()].copy_from_slice(name.as_bytes());
            write(&self.node, address, &head[..if joined == 0 { HEAD_BYTES } else { 8 }]).await?;
            return Ok((slot, joined as usize));
        }
        Err(format!("cannot make the group `{name}`: there are {SLOTS} already").into())
    }
}
