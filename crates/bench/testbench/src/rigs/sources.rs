//! The sources of a bare fabric: 128 to a group, all clocked at once.

use multiplus_fabric::{Fabric, GROUP, PortBits, PortValues};
use multiplus_message::{HEADER_PACKETS, Packet};
use multiplus_rtl::Lanes;

use multiplus_scenario::traffic::Message;

/// The place of the tag in a message.
const TAG: u16 = HEADER_PACKETS as u16 - 1;

#[derive(Clone, Debug, Default)]
struct Group {
    offered: PortValues,
    /// The place of `offered` in its message, and the message's length.
    index: PortValues,
    length: PortValues,
    size: PortValues,
    /// The tag's data. The packets after it count up.
    tag: PortValues,
    valid: PortBits,
    changed: bool,
}

/// Moves on the sources whose packet is `taken`. Returns those whose message has left.
#[inline(always)]
fn clock(group: &mut Group, taken: PortBits) -> PortBits {
    let (own, mut ended) = (taken.spread(), PortValues::default());
    for place in 0..GROUP {
        let taken = u16::splat(own.0[place] != 0);
        let index = group.index.0[place].wrapping_sub(taken);
        let body = Packet::new(group.tag.0[place].wrapping_add(index).wrapping_sub(TAG) & 0xff);
        let has_left = u16::splat(index == group.length.0[place]);
        let next = !has_left & u16::splat(index < TAG).mux(group.size.0[place], body.raw());
        group.index.0[place] = index;
        group.offered.0[place] = taken.mux(next, group.offered.0[place]);
        ended.0[place] = own.0[place] & has_left;
    }
    ended.gather()
}

#[derive(Debug)]
pub(super) struct Sources {
    groups: Vec<Group>,
}

impl Sources {
    pub fn new(fabric: &Fabric) -> Self {
        Self { groups: vec![Group::default(); fabric.groups()] }
    }

    /// Has an idle source offer a message.
    #[inline(always)]
    pub fn begin(&mut self, fabric: &Fabric, message: Message) {
        let (group, lane) = fabric.source_lane(message.from.into());
        let group = &mut self.groups[group];
        group.offered.set(lane, Packet::new(message.to).raw());
        group.index.set(lane, 0);
        group.length.set(lane, message.packets() as u16);
        group.size.set(lane, Packet::new(message.size().byte()).raw());
        group.tag.set(lane, message.tag().into());
        group.valid.set(lane, true);
        group.changed = true;
    }

    /// The clock edge, before the fabric's. Adds the ports whose message has left to `idle`.
    #[inline]
    pub fn clock(&mut self, fabric: &Fabric, idle: &mut Vec<usize>) {
        for (index, group) in self.groups.iter_mut().enumerate() {
            let taken = fabric.entering(index).0;
            if !taken.any() {
                continue;
            }
            group.changed = true;
            let ended = fabric.vectors().run(
                #[inline(always)]
                || clock(group, taken),
            );
            group.valid = group.valid.without(ended);
            ended.lanes().for_each(|lane| idle.push(fabric.source_at(index, lane)));
        }
    }

    /// Puts the sources' outputs on the fabric's wires.
    #[inline]
    pub fn publish(&mut self, fabric: &mut Fabric) {
        for (index, group) in self.groups.iter_mut().enumerate() {
            if std::mem::take(&mut group.changed) {
                fabric.offer_group(index, &group.offered, group.valid);
            }
        }
        fabric.settle();
    }
}
