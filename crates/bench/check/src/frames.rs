//! Finding the messages in the packets that cross 128 links, with all the links handled at once.

use multiplus_fabric::{GROUP, PortBits, PortValues, Vectors};
use multiplus_message::{HEADER_PACKETS, Packet, SizeCode};
use multiplus_rtl::Lanes;

/// A message as it has crossed one link.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Frame {
    pub route: Packet,
    /// A sound packet with the size that was voted.
    size: Packet,
    pub tag: Packet,
    /// A hash of the packets after the header, which any change in one of them changes.
    digest: u16,
    /// Whether any of them has bad parity.
    pub damaged: bool,
}

impl Frame {
    #[inline]
    pub fn destination(&self) -> usize {
        self.route.data().into()
    }

    /// Whether the two have the same length, tag and body.
    #[inline]
    pub fn is_like(&self, other: &Self) -> bool {
        (self.size == other.size) & (self.tag == other.tag) & (self.digest == other.digest)
    }
}

/// The places in a message of the header's packets.
const ROUTE: u16 = 0;
const FIRST_SIZE: u16 = 1;
const SECOND_SIZE: u16 = 2;
const TAG: u16 = HEADER_PACKETS as u16 - 1;

#[derive(Clone, Debug)]
pub(crate) struct Frames {
    /// The place in its message of each link's next packet.
    index: PortValues,
    route: PortValues,
    first_size: PortValues,
    /// A sound packet with the last size that was voted, and the length that this stands for.
    size: PortValues,
    length: PortValues,
    tag: PortValues,
    digest: PortValues,
    /// The links that are within a message.
    busy: PortBits,
    damaged: PortBits,
    checks_parity: bool,
}

/// Returns the lanes whose packet ends a size that is not the last message's, and those whose
/// packet is a message's last.
#[inline(always)]
fn clock(frames: &mut Frames, taken: PortBits, packets: &PortValues) -> [PortBits; 2] {
    let Frames { index, route, first_size, size, length, tag, digest, .. } = frames;
    let (own, mut resized, mut last) = (taken.spread(), taken.spread(), taken.spread());
    for place in 0..GROUP {
        let (packet, count, taken) = (packets.0[place], index.0[place], u16::splat(own.0[place] != 0));
        // It counts only where `first_size` is not being replaced, so the old and the new value both do.
        let is_known = (packet == size.0[place]) & (packet == first_size.0[place]);
        resized.0[place] = own.0[place] & u16::splat((count == SECOND_SIZE) & !is_known);
        // Until a packet is taken, the next cycle's replaces it.
        for (index, stored) in [(ROUTE, &mut *route), (FIRST_SIZE, first_size), (TAG, tag)] {
            stored.0[place] ^= u16::splat(count == index) & (stored.0[place] ^ packet);
        }
        let mixed = (digest.0[place] ^ packet).wrapping_mul(0x9e37);
        let in_body = taken & u16::splat(count as i16 > TAG as i16);
        digest.0[place] = in_body.mux(mixed ^ mixed >> 7, digest.0[place]);

        let count = count.wrapping_sub(taken);
        let is_last = u16::splat(count == length.0[place]);
        index.0[place] = !is_last & count;
        last.0[place] = own.0[place] & is_last;
    }
    [resized.gather(), last.gather()]
}

impl Frames {
    /// Unless it `checks_parity`, no frame is `damaged`.
    pub fn new(checks_parity: bool) -> Self {
        let (zeros, size) = (PortValues::default(), SizeCode::default());
        Self {
            index: zeros,
            route: zeros,
            first_size: zeros,
            size: PortValues([Packet::new(size.byte()).raw(); GROUP]),
            length: PortValues([size.packets() as u16; GROUP]),
            tag: zeros,
            digest: zeros,
            busy: PortBits::default(),
            damaged: PortBits::default(),
            checks_parity,
        }
    }

    /// Takes the packets of the lanes in `taken`. Returns those whose packet is a message's
    /// first, and those whose packet is its last, each of which has a frame to [`end`](Self::end).
    #[inline(always)]
    pub fn take(&mut self, taken: PortBits, packets: &PortValues, vectors: Vectors) -> (PortBits, PortBits) {
        if !taken.any() {
            return (taken, taken);
        }
        if self.checks_parity {
            self.check_parity(taken, packets);
        }
        let [resized, last] = vectors.run(
            #[inline(always)]
            || clock(self, taken, packets),
        );
        for lane in resized.lanes() {
            let size = SizeCode::vote(self.first_size.packet(lane).byte(), packets.packet(lane).byte());
            self.size.set(lane, Packet::new(size.byte()).raw());
            self.length.set(lane, size.packets() as u16);
        }
        let first = taken.without(self.busy);
        self.busy = (self.busy | taken).without(last);
        (first, last)
    }

    #[inline(never)]
    fn check_parity(&mut self, taken: PortBits, packets: &PortValues) {
        for lane in taken.lanes() {
            if self.index.get(lane) > TAG && !packets.packet(lane).is_intact() {
                self.damaged.set(lane, true);
            }
        }
    }

    /// Takes the message that has just ended in `lane`.
    #[inline(always)]
    pub fn end(&mut self, lane: usize) -> Frame {
        let frame = Frame {
            route: self.route.packet(lane),
            size: self.size.packet(lane),
            tag: self.tag.packet(lane),
            digest: self.digest.get(lane),
            damaged: self.checks_parity && self.damaged.get(lane),
        };
        self.digest.set(lane, 0);
        if frame.damaged {
            self.damaged.set(lane, false);
        }
        frame
    }
}
