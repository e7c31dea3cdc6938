//! A fabric's sources and sinks.

use multiplus_message::Packet;
use multiplus_rtl::latch;

use crate::group::Group;
use crate::layout::with_packet_wires;
use crate::wires::{READY, VALID};
use crate::{Fabric, PortBits, PortValues, edge};

fn combined(a: PortBits, b: PortBits, combine: impl Fn(u64, u64) -> u64) -> PortBits {
    PortBits([combine(a.0[0], b.0[0]), combine(a.0[1], b.0[1])])
}

impl Fabric {
    /// How many groups of 128 the sources are in, and the sinks too.
    #[inline]
    pub fn groups(&self) -> usize {
        self.groups.len()
    }

    /// The group and lane of the source of `port`.
    #[inline(always)]
    pub fn source_lane(&self, port: usize) -> (usize, usize) {
        (port / 128, port % 2 * 64 + port / 2 % 64)
    }

    /// The port of the source in a lane of a group.
    #[inline(always)]
    pub fn source_at(&self, group: usize, lane: usize) -> usize {
        group * 128 + lane % 64 * 2 + lane / 64
    }

    /// The group and lane of the sink of `port`.
    #[inline(always)]
    fn sink_lane(&self, port: usize) -> (usize, usize) {
        let last_stage = self.cube().stages() - 1;
        let switch = port & ((1 << last_stage) - 1);
        (switch / 64, (port >> last_stage) * 64 + switch % 64)
    }

    /// The port of the sink in a lane of a group.
    #[inline(always)]
    pub fn sink_at(&self, group: usize, lane: usize) -> usize {
        lane / 64 * self.cube().ports() / 2 + group * 64 + lane % 64
    }

    /// Sets what the source of `port` offers, from the next [`settle`](Self::settle) on.
    #[inline(always)]
    pub fn offer(&mut self, port: usize, packet: Option<Packet>) {
        let (index, lane) = self.source_lane(port);
        let (group, raw) = (&mut self.groups[index], packet.unwrap_or_default().raw());
        group.is_unsettled |= (group.valid.get(lane) != packet.is_some()) | (group.offered.get(lane) != raw);
        self.stirred |= group.is_unsettled;
        group.valid.set(lane, packet.is_some());
        group.offered.set(lane, raw);
    }

    /// The same for a whole group. The packets of sources that are not `valid` must be zero.
    #[inline]
    pub fn offer_group(&mut self, group: usize, packets: &PortValues, valid: PortBits) {
        let group = &mut self.groups[group];
        group.offered = *packets;
        (group.valid, group.is_unsettled, self.stirred) = (valid, true, true);
    }

    /// Sets whether the sink of `port` is ready, from the next [`settle`](Self::settle) on.
    #[inline]
    pub fn accept(&mut self, port: usize, ready: bool) {
        let (group, lane) = self.sink_lane(port);
        let group = &mut self.groups[group];
        group.is_unsettled |= group.refusing.get(lane) == ready;
        self.stirred |= group.is_unsettled;
        group.refusing.set(lane, !ready);
    }

    /// The `ready` that the source of `port` sees.
    #[inline]
    pub fn source_ready(&self, port: usize) -> bool {
        let (group, lane) = self.source_lane(port);
        self.wires.ports(READY, group).get(lane)
    }

    /// The packet that the sink of `port` is offered.
    #[inline]
    pub fn arriving(&self, port: usize) -> Option<Packet> {
        let (group, lane) = self.sink_lane(port);
        self.sinks_valid(group).get(lane).then_some(self.groups[group].arriving.packet(lane))
    }

    #[inline(always)]
    fn sinks_valid(&self, group: usize) -> PortBits {
        self.wires.ports(VALID, self.layout.switch_rows() + group)
    }

    /// The sources of a group that offer a packet.
    #[inline(always)]
    pub fn offering(&self, group: usize) -> PortBits {
        self.groups[group].valid
    }

    /// The sources of a group whose packet is taken in this cycle, and the packets.
    #[inline(always)]
    pub fn entering(&self, group: usize) -> (PortBits, &PortValues) {
        let Group { offered, valid, .. } = &self.groups[group];
        (combined(*valid, self.wires.ports(READY, group), |valid, ready| valid & ready), offered)
    }

    /// The sinks of a group that take a packet in this cycle, and the packets.
    #[inline(always)]
    pub fn leaving(&self, group: usize) -> (PortBits, &PortValues) {
        let Group { arriving, refusing, .. } = &self.groups[group];
        (combined(self.sinks_valid(group), *refusing, |valid, refusing| valid & !refusing), arriving)
    }

    /// Visits each source whose packet is taken in this cycle.
    pub fn visit_entering(&self, mut visit: impl FnMut(usize, Packet)) {
        for group in 0..self.groups() {
            let (taken, packets) = self.entering(group);
            taken.lanes().for_each(|lane| visit(self.source_at(group, lane), packets.packet(lane)));
        }
    }

    /// Visits each sink that takes a packet in this cycle.
    #[inline(always)]
    pub fn visit_leaving(&self, mut visit: impl FnMut(usize, Packet)) {
        for group in 0..self.groups() {
            let (taken, packets) = self.leaving(group);
            for lane in taken.lanes() {
                visit(self.sink_at(group, lane), packets.packet(lane));
            }
        }
    }

    /// Visits each source whose packet is taken in this cycle, and has it offer any `next` one from the next
    /// [`settle`](Self::settle) on.
    #[inline(always)]
    pub fn refill(&mut self, mut next: impl FnMut(usize) -> Option<Packet>) {
        for index in 0..self.groups() {
            let taken = self.entering(index).0;
            for lane in taken.lanes() {
                if let Some(packet) = next(self.source_at(index, lane)) {
                    self.groups[index].offered.set(lane, packet.raw());
                }
            }
            self.groups[index].is_unsettled |= taken.any();
            self.stirred |= taken.any();
        }
    }

    /// Notes the ports' wires before an edge, for [`visit_stirred_ports`](Self::visit_stirred_ports).
    #[inline]
    pub(crate) fn note_ports(&mut self) {
        for group in 0..self.groups() {
            self.groups[group].before = (self.wires.ports(READY, group), self.sinks_valid(group));
        }
    }

    /// Visits at least the ports at which a packet crossed at the last edge, or a wire from the fabric has changed.
    pub fn visit_stirred_ports(&self, mut visit: impl FnMut(usize)) {
        for (index, group) in self.groups.iter().enumerate() {
            let (was_ready, was_valid) = group.before;
            let taken = combined(was_ready, group.valid, |ready, valid| ready & valid);
            let sources = taken | combined(was_ready, self.wires.ports(READY, index), |then, now| then ^ now);
            sources.lanes().for_each(|lane| visit(self.source_at(index, lane)));
            (was_valid | self.sinks_valid(index)).lanes().for_each(|lane| visit(self.sink_at(index, lane)));
        }
    }

    /// Puts on the wires what the sources and sinks have changed.
    #[inline]
    pub(crate) fn drive_ports(&mut self) {
        let vectors = self.vectors();
        for (index, group) in self.groups.iter_mut().enumerate().filter(|(_, group)| group.is_unsettled) {
            let last_row = self.layout.switch_rows() + index;
            group.is_unsettled = false;
            with_packet_wires!(self.layout, N => vectors.run(
                #[inline(always)]
                || edge::drive::<N>(&group.offered, &mut self.wires, index),
            ));
            self.wires.set_ports(VALID, index, group.valid);
            self.schedule.wake(self.layout.word_of(index));
            let (mut ready, driven) =
                (self.wires.ports(READY, last_row), PortBits(group.refusing.0.map(|row| !row)));
            if latch(&mut ready, driven) {
                self.wires.set_ports(READY, last_row, ready);
                self.schedule.wake(self.layout.word_of(last_row - self.layout.rows_per_stage));
            }
        }
    }

    #[inline]
    pub(crate) fn sample_sinks(&mut self) {
        for index in 0..self.groups() {
            if self.sinks_valid(index).any() {
                let (vectors, row) = (self.vectors(), self.layout.switch_rows() + index);
                with_packet_wires!(self.layout, N => vectors.run(
                    #[inline(always)]
                    || edge::sample::<N>(&mut self.groups[index].arriving, &self.wires, row),
                ));
            }
        }
    }
}
