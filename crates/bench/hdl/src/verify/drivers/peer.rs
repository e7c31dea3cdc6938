//! The other clusters, as the messages that they send an interface.

use multiplus_bus::DMA_MODULE;
use multiplus_interface::Config;
use multiplus_message::{HEADER_PACKETS, Kind, PREAMBLE_PACKETS, Packet, SizeCode, Tag, Word};

use super::cluster::{HOME, word_of};
use super::link::{Outgoing, filler};
use crate::verify::step::{Access, Fate, Quirk, Transaction, Transit};

/// A message as it arrives from cluster `source`. `body` gives the bytes after its header.
fn arriving(
    config: &Config,
    source: usize,
    (tag, size): (Tag, SizeCode),
    transit: &Transit,
    body: impl Fn(usize) -> u8,
) -> Outgoing {
    Outgoing::new(8, transit, |place| match place {
        0 => (source << (8 - config.cube().stages())) as u16,
        1 | 2 => size.byte().into(),
        3 => tag.byte().into(),
        _ => body(place - HEADER_PACKETS).into(),
    })
}

pub(super) fn transaction(
    config: &Config,
    Transaction { what, target, quirk, transit }: &Transaction,
) -> Outgoing {
    let kind = match (what.read != (*quirk == Quirk::Contrary), usize::from(what.module)) {
        (true, _) => Kind::Read,
        (false, DMA_MODULE) => Kind::Dma,
        (false, _) => Kind::Write,
    };
    let mut size = kind.size(what.bytes.into());
    if *quirk == Quirk::Misfit {
        let other = ((u32::from(size.code()) + 1 + what.fill % 15) % 16) as u8 * 0x11;
        size = SizeCode::vote(other, other);
    }
    let (tag, word) = (
        Tag { kind, epoch: what.fill & 1 == 1, module: what.module },
        word_of(what, HOME, Some(*target as usize)),
    );
    arriving(config, what.cluster.into(), (tag, size), transit, |place| {
        match place.checked_sub(PREAMBLE_PACKETS) {
            Some(place) => filler(what.fill, place) as u8,
            None => word.0.to_be_bytes()[place],
        }
    })
}

/// What comes back for the `packets` of a transaction, in order, each with its tag.
pub(super) fn replies(config: &Config, packets: &[Packet], access: &Access) -> Vec<(Tag, Outgoing)> {
    let (source, asked) = (usize::from(packets[0].data()), Tag::from_byte(packets[3].byte()));
    let preamble = packets.iter().skip(HEADER_PACKETS).take(PREAMBLE_PACKETS);
    let bytes = Word(preamble.fold(0, |word, packet| word << 8 | u64::from(packet.byte()))).bytes();
    let (fill, kind) = (access.what.fill, asked.kind.reply());
    let form = |kind: Kind, bytes| (Tag { kind, ..asked }, kind.size(bytes));
    let own = |form: (Tag, SizeCode)| {
        (form.0, arriving(config, source, form, &access.transit, |place| filler(fill, place) as u8))
    };
    let decoy = |source, form: (Tag, SizeCode)| {
        (form.0, arriving(config, source, form, &Transit::default(), |place| !filler(fill, place) as u8))
    };
    let (tag, size) = form(kind, bytes);
    let first = match access.fate {
        Fate::Answered => return vec![own((tag, size))],
        Fate::Refused => return vec![own(form(Kind::Refused, 0))],
        Fate::Damaged => return vec![own(form(Kind::Damaged, 0))],
        Fate::Lost => return Vec::new(),
        Fate::Repeated => {
            return vec![
                own((tag, size)),
                decoy(source, if asked.kind == Kind::Read { (tag, size) } else { form(Kind::Refused, 0) }),
            ];
        }
        Fate::OtherEpoch => decoy(source, (Tag { epoch: !tag.epoch, ..tag }, size)),
        Fate::OtherSource => decoy(source ^ 1 << (fill as usize % config.cube().stages()), (tag, size)),
        // No slot has this number, so it cannot be another's reply.
        Fate::OtherModule => decoy(source, (Tag { module: 11 + (tag.module + 2) % 5, ..tag }, size)),
        Fate::OtherType => {
            let other = if kind == Kind::WriteReply { Kind::DmaReply } else { Kind::WriteReply };
            decoy(source, (Tag { kind: other, ..tag }, if fill & 1 == 1 { size } else { other.size(0) }))
        }
        Fate::OtherSize => {
            decoy(source, (tag, Kind::ReadReply.size(if bytes == 128 { 1 } else { 2 * bytes })))
        }
    };
    vec![first, own((tag, size))]
}
