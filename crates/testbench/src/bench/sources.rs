//! The sources of a bare fabric: shift registers, 128 to a group, all clocked at once.

use multiplus_fabric::{Fabric, PortBits, PortMatches, PortValues};
use multiplus_message::{HEADER_PACKETS, Packet};
use wide::u16x8;

use crate::scenario::fabric::Message;

#[derive(Clone, Debug, Default)]
struct Group {
    /// Each source's next four packets. Those after the tag count up from it.
    next: [PortValues; HEADER_PACKETS],
    remaining: PortValues,
    valid: PortBits,
    changed: bool,
}

#[derive(Debug)]
pub(super) struct Sources {
    groups: Vec<Group>,
}

impl Sources {
    pub fn new(fabric: &Fabric) -> Self {
        Self { groups: vec![Group::default(); fabric.groups()] }
    }

    /// Has an idle source offer a message. Its tag comes from `number`, so that waveforms tell
    /// messages apart.
    #[inline]
    pub fn begin(&mut self, fabric: &Fabric, message: Message, number: u32) {
        let (group, lane) = fabric.source_lane(message.from.into());
        let (group, size) = (&mut self.groups[group], Packet::new(message.size.byte()));
        let header = [Packet::new(message.to), size, size, Packet::new((number as u8).wrapping_mul(0x11))];
        group.next.iter_mut().zip(header).for_each(|(place, packet)| place.set(lane, packet.raw()));
        group.remaining.set(lane, message.size.packets() as u16);
        group.valid.set(lane, true);
        group.changed = true;
    }

    /// The clock edge, before the fabric's. Adds the ports whose message has left to `idle`.
    #[inline]
    pub fn clock(&mut self, fabric: &Fabric, idle: &mut Vec<usize>) {
        for (index, group) in self.groups.iter_mut().enumerate() {
            let (taken, mut ended) = (fabric.entering(index).0, PortMatches::default());
            for (vector, taken) in taken.vectors() {
                let byte = (group.next[3].0[vector] + u16x8::splat(1)) & u16x8::splat(0xff);
                let mut incoming = byte | PortValues::parity(byte);
                for place in group.next.iter_mut().rev() {
                    let outgoing = place.0[vector];
                    place.0[vector] = taken.select(incoming, outgoing);
                    incoming = outgoing;
                }
                group.remaining.0[vector] += taken;
                let is_last = taken & group.remaining.0[vector].simd_eq(u16x8::splat(0));
                group.next[0].0[vector] &= !is_last;
                ended.add(vector, is_last);
            }
            group.changed |= taken.any();
            for lane in ended.bits().lanes() {
                group.valid.set(lane, false);
                idle.push(fabric.source_at(index, lane));
            }
        }
    }

    /// Puts the sources' outputs on the fabric's wires.
    #[inline]
    pub fn publish(&mut self, fabric: &mut Fabric) {
        for (index, group) in self.groups.iter_mut().enumerate() {
            if std::mem::take(&mut group.changed) {
                fabric.offer_group(index, &group.next[0], group.valid);
            }
        }
        fabric.settle();
    }
}
