//! Finding the messages in the packets that cross 128 links, with all the links handled at once.

use multiplus_fabric::{PortBits, PortMatches, PortValues};
use multiplus_message::{HEADER_PACKETS, Packet, SizeCode};
use wide::u16x8;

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
    /// A shift register, which stops when the whole header is in.
    header: [PortValues; HEADER_PACKETS],
    digest: PortValues,
    damaged: PortValues,
}

impl Frames {
    /// Takes the packets of the lanes in `taken`. Returns those whose packet is a message's
    /// first, and those whose packet is its last.
    #[inline(always)]
    pub fn take(&mut self, taken: PortBits, packets: &PortValues) -> (PortBits, PortBits) {
        let [mut first, mut sized, mut last] = [PortMatches::default(); 3];
        for (vector, taken) in taken.vectors() {
            let (packet, index) = (packets.0[vector], self.index.0[vector]);
            let in_header = taken & (index >> 2_u32).simd_eq(u16x8::splat(0));
            let mut incoming = packet;
            for place in self.header.iter_mut().rev() {
                let outgoing = place.0[vector];
                place.0[vector] = in_header.select(incoming, outgoing);
                incoming = outgoing;
            }
            let mixed = (self.digest.0[vector] ^ packet) * u16x8::splat(0x9e37);
            self.digest.0[vector] = taken.select(mixed ^ mixed >> 7_u32, self.digest.0[vector]) & !in_header;
            self.damaged.0[vector] =
                (self.damaged.0[vector] | taken & PortValues::parity(packet)) & !in_header;

            let next = index - taken;
            let is_last = taken & next.simd_eq(self.length.0[vector]);
            self.index.0[vector] = next & !is_last;
            first.add(vector, taken & index.simd_eq(u16x8::splat(0)));
            sized.add(vector, taken & index.simd_eq(u16x8::splat(2)));
            last.add(vector, is_last);
        }
        for lane in sized.bits().lanes() {
            self.length.set(lane, self.size(2, lane).packets() as u16);
        }
        (first.bits(), last.bits())
    }

    /// The vote on the size packets, when the first has shifted to `place`.
    #[inline(always)]
    fn size(&self, place: usize, lane: usize) -> SizeCode {
        SizeCode::vote(self.header[place].packet(lane).byte(), self.header[place + 1].packet(lane).byte())
    }

    /// The message that has just ended in `lane`.
    #[inline(always)]
    pub fn frame(&self, lane: usize) -> Frame {
        Frame {
            route: self.header[0].packet(lane),
            size: self.size(1, lane),
            tag: self.header[3].packet(lane),
            digest: self.digest.get(lane),
            damaged: self.damaged.get(lane) != 0,
        }
    }
}
