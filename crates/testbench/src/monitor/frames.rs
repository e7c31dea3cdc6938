//! Finding the messages in the packets that cross 128 links, with all the links handled at once.

use multiplus_fabric::{GROUP, PortBits, PortValues, Vectors};
use multiplus_message::{HEADER_PACKETS, Packet, SizeCode};
use multiplus_rtl::Lanes;

/// A message as it has crossed one link.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Frame {
    pub route: Packet,
    pub size: SizeCode,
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

#[derive(Clone, Debug, Default)]
pub(super) struct Frames {
    /// The place in its message of each link's next packet.
    index: PortValues,
    /// Each message's length, once its size has come; until then the last one's, or zero.
    length: PortValues,
    header: [PortValues; HEADER_PACKETS],
    digest: PortValues,
    damaged: PortValues,
}

/// Returns the lanes whose packet is a message's first, its second size packet, and its last.
#[inline(always)]
fn clock(frames: &mut Frames, taken: PortBits, packets: &PortValues) -> [PortBits; 3] {
    let Frames { index, length, header, digest, damaged } = frames;
    let taken = taken.spread();
    let ([mut first, mut sized, mut last], taken) = ([taken; 3], taken.masks());
    for place in 0..GROUP {
        let (packet, count, taken) = (packets.0[place], index.0[place], taken.0[place]);
        let in_header = taken & u16::splat(usize::from(count) < HEADER_PACKETS);
        for (own, stored) in (0..).zip(header.iter_mut()) {
            stored.0[place] = (taken & u16::splat(count == own)).mux(packet, stored.0[place]);
        }
        let mixed = (digest.0[place] ^ packet).wrapping_mul(0x9e37);
        digest.0[place] = !in_header & taken.mux(mixed ^ mixed >> 7, digest.0[place]);
        let is_damaged = taken & u16::splat(!Packet::from_raw(packet).is_intact());
        damaged.0[place] = !in_header & (damaged.0[place] | is_damaged);

        let is_last = taken & u16::splat(count + 1 == length.0[place]);
        index.0[place] = !is_last & (count + (taken & 1));
        first.0[place] &= u16::splat(count == 0);
        sized.0[place] &= u16::splat(count == 2);
        last.0[place] &= is_last;
    }
    [first.gather(), sized.gather(), last.gather()]
}

impl Frames {
    /// Takes the packets of the lanes in `taken`. Returns those whose packet is a message's
    /// first, and those whose packet is its last.
    #[inline(always)]
    pub fn take(&mut self, taken: PortBits, packets: &PortValues, vectors: Vectors) -> (PortBits, PortBits) {
        if !taken.any() {
            return (taken, taken);
        }
        let [first, sized, last] = vectors.run(
            #[inline(always)]
            || clock(self, taken, packets),
        );
        for lane in sized.lanes() {
            self.length.set(lane, self.size(lane).packets() as u16);
        }
        (first, last)
    }

    /// The vote on the size packets.
    #[inline(always)]
    fn size(&self, lane: usize) -> SizeCode {
        SizeCode::vote(self.header[1].packet(lane).byte(), self.header[2].packet(lane).byte())
    }

    /// The message that has just ended in `lane`.
    #[inline(always)]
    pub fn frame(&self, lane: usize) -> Frame {
        Frame {
            route: self.header[0].packet(lane),
            size: self.size(lane),
            tag: self.header[3].packet(lane),
            digest: self.digest.get(lane),
            damaged: self.damaged.get(lane) != 0,
        }
    }
}
