//! The two ends of a link.

use std::collections::VecDeque;

use multiplus_message::{Packet, SizeCode};
use multiplus_rtl::mix;

use crate::verify::step::{Pace, Transit};

/// The bits at `place` of what a `fill` stands for: a count, zeros, ones, what looks like sizes, or else noise.
pub(super) fn filler(fill: u32, place: usize) -> u64 {
    match fill {
        0 => place as u64,
        1 => 0,
        2 => u64::MAX,
        3 => 0x11 * (place as u64 % 16),
        _ => mix(u64::from(fill) << 32 | place as u64),
    }
}

/// A message on its way.
#[derive(Clone, Debug)]
pub(super) struct Outgoing {
    pub packets: Vec<Packet>,
    pace: Pace,
    gap: Option<(u8, u32)>,
}

impl Outgoing {
    /// It has the length that its size packets vote for once they are flipped. `data` gives each packet by its place.
    pub fn new(width: u32, transit: &Transit, data: impl Fn(usize) -> u16) -> Self {
        let packet = |place: usize| {
            let flips = transit.flips.iter().filter(|&&(packet, _)| usize::from(packet) == place);
            let flips = flips.fold(0, |flips, (_, wire)| flips ^ 1 << wire);
            Packet::new(data(place) & ((1 << width) - 1)).flipped(Packet::from_wires(flips, width))
        };
        let length = SizeCode::vote(packet(1).byte(), packet(2).byte()).packets();
        Self { packets: (0..length).map(packet).collect(), pace: transit.pace, gap: transit.gap }
    }
}

#[derive(Debug, Default)]
pub(super) struct Sender {
    queue: VecDeque<Outgoing>,
    place: usize,
    /// The cycles for which it has not offered that packet, and for which it has been pacing this message.
    waited: u32,
    paced: u64,
    is_offering: bool,
}

impl Sender {
    pub fn push(&mut self, message: Outgoing) {
        self.queue.push_back(message);
    }

    pub fn is_idle(&self) -> bool {
        self.queue.is_empty()
    }

    /// Begins a cycle.
    #[inline]
    pub fn offer(&mut self) -> Option<Packet> {
        let Outgoing { packets, pace, gap } = self.queue.front()?;
        if !self.is_offering {
            let is_in_gap =
                gap.is_some_and(|(place, cycles)| usize::from(place) == self.place && self.waited < cycles);
            let count = self.paced + (u64::from(packets[0].raw()) << 32);
            self.is_offering = !is_in_gap && pace.allows(count, self.waited > 0);
            (self.waited, self.paced) = (self.waited + 1, self.paced + 1);
        }
        self.is_offering.then(|| packets[self.place])
    }

    /// Ends a cycle. Returns whether a packet crosses.
    #[inline]
    pub fn clock(&mut self, is_ready: bool) -> bool {
        if !(self.is_offering && is_ready) {
            return false;
        }
        (self.place, self.waited, self.is_offering) = (self.place + 1, 0, false);
        if self.queue.front().is_some_and(|message| message.packets.len() == self.place) {
            self.queue.pop_front();
            (self.place, self.paced) = (0, 0);
        }
        true
    }
}

#[derive(Debug, Default)]
pub(super) struct Receiver {
    pace: Pace,
    count: u64,
    stall: u32,
    has_waited: bool,
}

impl Receiver {
    /// `output` keeps two receivers of one pace out of step.
    pub fn set_pace(&mut self, pace: Pace, output: u8) {
        (self.pace, self.count) = (pace, u64::from(output) << 32);
    }

    pub fn stall(&mut self, cycles: u32) {
        self.stall = cycles;
    }

    #[inline]
    pub fn is_ready(&self) -> bool {
        self.stall == 0 && self.pace.allows(self.count, self.has_waited)
    }

    /// Ends a cycle. Returns whether a packet crosses.
    #[inline]
    pub fn clock(&mut self, is_valid: bool) -> bool {
        let crosses = is_valid && self.is_ready();
        (self.count, self.stall, self.has_waited) =
            (self.count + 1, self.stall.saturating_sub(1), is_valid && !crosses);
        crosses
    }
}
