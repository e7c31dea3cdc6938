//! The forces of a run, and how they reach its links, its buses and its waveform.

use std::ops::Range;

use multiplus_bus::Force;
use multiplus_fabric::{Disturbance, Fabric};
use multiplus_machine::{BusId, Side};
use multiplus_route::Link;
use multiplus_rtl::{Cycle, Probe, Wide};

use super::Wire;

/// A signal that is held for some cycles.
#[derive(Clone, Debug)]
pub(crate) struct Hold {
    /// Its block, and its place in the probe of that.
    pub signal: (usize, usize),
    /// The block's word and lane, if it is one.
    pub lane: Option<(usize, usize)>,
    pub value: u64,
    pub wire: Wire,
    pub cycles: Range<Cycle>,
}

#[derive(Debug, Default)]
pub(crate) struct Forces {
    /// Of two on the same wire, the later has its way.
    pub all: Vec<Hold>,
    /// Those of this cycle.
    active: Vec<Hold>,
    /// The links that have been forced, each with the disturbance that lies on it.
    links: Vec<(Side, Link, Option<Disturbance>)>,
    /// The blocks that have been.
    blocks: Vec<usize>,
    /// The links on which a forced `valid` offers a packet that has not been taken.
    offers: Vec<(Side, Link)>,
    /// One on which such an offer has ended. The link's monitor sees only what the sender drives.
    pub withdrawn: Option<(Side, Link)>,
}

impl Forces {
    /// Takes a cycle in which a force may begin or end.
    pub fn turn(&mut self, now: Cycle) {
        self.all.retain(|hold| hold.cycles.end > now);
        self.active = self.all.iter().filter(|hold| hold.cycles.contains(&now)).cloned().collect();
        for Hold { signal: (block, _), wire, .. } in &self.active {
            let link =
                wire.link().filter(|&new| self.links.iter().all(|&(side, link, _)| (side, link) != new));
            self.links.extend(link.map(|(side, link)| (side, link, None)));
            self.blocks.extend(Some(block).filter(|block| !self.blocks.contains(block)));
        }
    }

    /// Whether any has begun, so far.
    #[inline]
    pub fn have_begun(&self) -> bool {
        !self.blocks.is_empty()
    }

    /// Whether any has been on a link.
    #[inline]
    pub fn touch_links(&self) -> bool {
        !self.links.is_empty()
    }

    pub fn on_buses(&self) -> impl Iterator<Item = (BusId, Force)> {
        self.active
            .iter()
            .filter_map(|hold| if let Wire::Bus(bus, force) = hold.wire { Some((bus, force)) } else { None })
    }

    /// Whether the data wires of a link are held.
    pub fn hold_data(&self, side: Side, link: Link) -> bool {
        self.active
            .iter()
            .any(|hold| matches!(hold.wire, Wire::Data(..)) && hold.wire.link() == Some((side, link)))
    }

    /// Lays those of a network over what `faults` do to each link, and amends the `changes` that those have made.
    pub fn disturb(
        &mut self,
        (side, fabric): (Side, &Fabric),
        faults: impl Fn(Link) -> Disturbance,
        changes: &mut Vec<(Link, Disturbance)>,
    ) {
        for (_, link, laid) in self.links.iter_mut().filter(|(own, ..)| *own == side) {
            let mut new = faults(*link);
            for hold in self.active.iter().filter(|hold| hold.wire.link() == Some((side, *link))) {
                match hold.wire {
                    // Both ends read a handshake, so neither sees a packet cross.
                    Wire::Valid(.., false) | Wire::Ready(.., false) => {
                        (new.valid, new.ready) = (Some(false), Some(false))
                    }
                    Wire::Valid(..) => new.valid = Some(true),
                    Wire::Ready(..) => new.ready = Some(true),
                    Wire::Data(.., packet) => new.flips = fabric.sent(*link).packet.flipped(packet),
                    Wire::Bus(..) => {}
                }
            }
            changes.retain(|(changed, _)| changed != link);
            changes.extend((laid.replace(new) != Some(new)).then_some((*link, new)));
        }
    }

    /// Looks at a network once they have been laid over it.
    pub fn note_offers(&mut self, side: Side, fabric: &Fabric) {
        for &(_, link, laid) in self.links.iter().filter(|(own, ..)| *own == side) {
            let (seen, valid) = (fabric.received(link), laid.and_then(|laid| laid.valid));
            let was_offered = self.offers.extract_if(.., |own| *own == (side, link)).count() > 0;
            if was_offered && valid.is_none() && !seen.valid {
                self.withdrawn.get_or_insert((side, link));
            }
            let is_forced = |hold: &Hold| {
                matches!(hold.wire, Wire::Valid(.., true)) && hold.wire.link() == Some((side, link))
            };
            if seen.valid && !seen.ready && self.active.iter().any(is_forced) {
                self.offers.push((side, link));
            }
        }
    }

    /// The blocks whose signals may have changed, though the blocks have not.
    pub fn blocks(&self) -> impl Iterator<Item = usize> {
        self.blocks.iter().copied()
    }

    /// A block's probe has what it drives. This shows what is held, in a probe that had so many values `before`.
    pub fn show(&self, block: usize, before: usize, probe: &mut Probe) {
        let own = self.active.iter().filter(|hold| hold.signal.0 == block);
        own.for_each(|hold| probe.overwrite(before + hold.signal.1, hold.value));
    }

    /// The same for the `wires` of the signal in a `place` of all the blocks in a `word`, if any is held.
    pub fn show_lanes(&self, word: usize, place: usize, wires: &[Wide]) -> Option<Vec<Wide>> {
        let mut shown = None;
        for hold in self.active.iter().filter(|hold| hold.signal.1 == place) {
            let Some((_, lane)) = hold.lane.filter(|&(own, _)| own == word) else { continue };
            for (bit, wire) in shown.get_or_insert_with(|| wires.to_vec()).iter_mut().enumerate() {
                let row = &mut wire.0[lane / 64];
                *row = *row & !(1 << (lane % 64)) | (hold.value >> bit & 1) << (lane % 64);
            }
        }
        shown
    }
}
