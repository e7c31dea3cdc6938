//! Random messages for the sources of a bare fabric.

use multiplus_message::SizeCode;
use multiplus_rtl::{Cycle, NEVER};

use super::injection::{Injection, Kind};
use super::listed::{Message, length};
use super::pattern::{Ends, Pattern};
use super::random::Random;
use crate::description::Traffic;
use crate::reading::place::{Checked, Place};

/// Random messages for the sources of a bare fabric.
#[derive(Clone, Debug)]
pub struct MessageTraffic {
    pattern: Pattern,
    pub(crate) sizes: Vec<SizeCode>,
    /// When they are offered.
    pub injection: Injection,
}

impl MessageTraffic {
    pub(crate) fn new(given: &Traffic, at: Place<'_>, ports: usize, seed: u64) -> Checked<Self> {
        let of_a_machine = [
            "accesses",
            "think",
            "mix",
            "sizes",
            "dma_size",
            "window",
            "status",
            "replay",
            "replay_timed",
            "replay_skip",
        ];
        at.without(&of_a_machine, &[], "it is for a machine, and this scenario has no [machine] table")?;
        let sizes = match &given.packets {
            Some(lengths) => at.key("packets").each(lengths, length)?,
            None => Vec::from_iter(SizeCode::of(12)),
        };
        let mean = |power| {
            sizes.iter().map(|size| size.packets().pow(power)).sum::<usize>() as f64 / sizes.len() as f64
        };
        let kind = Kind {
            batch_key: "messages",
            is_batch_by_default: false,
            default_load: Some(0.1),
            mean_amount: mean(1),
            unevenness: mean(2) / (mean(1) * mean(1)) - 1.0,
            most_items: 128e6,
        };
        let ends = Ends { ports, nodes: None };
        Ok(Self {
            pattern: Pattern::new(given, at, ends, seed, |at, port| at.within(port, 0..=ports - 1))?,
            sizes,
            injection: Injection::new(given, at, &kind)?,
        })
    }

    /// The message that the source of `port` makes after `earlier` others, of which `last` is the last.
    /// A load is offered before `end`.
    #[inline]
    pub fn next(
        &self,
        port: usize,
        earlier: u64,
        last: Option<Message>,
        end: Cycle,
        random: &mut Random,
    ) -> Option<Message> {
        let at = match &self.injection {
            Injection::Open(arrivals) => {
                arrivals.next(last.map(|last| (last.at(), last.packets() as u64)), end, random)
            }
            Injection::Batch(count) if earlier < *count => 0,
            Injection::Batch(_) => NEVER,
        };
        (at != NEVER).then(|| {
            let to = self.pattern.destination(port, 0, random);
            Message::new(earlier as u32, at, port, to, random.pick(&self.sizes))
        })
    }
}
