//! Random messages for the sources of a bare fabric.

use multiplus_message::SizeCode;
use multiplus_rtl::{Cycle, NEVER};

use super::injection::{self, Injection, Kind};
use super::pattern::{self, Ends, Pattern};
use super::random::Random;
use crate::Error;
use crate::input::fields::Table;
use crate::scenario::fabric::read_length;
use crate::scenario::messages::Message;

/// The keys of a `[traffic]` table that only a bare fabric has.
pub(super) const KEYS: [&str; 2] = ["packets", "messages"];

#[derive(Clone, Debug)]
pub(crate) struct MessageTraffic {
    pattern: Pattern,
    pub sizes: Vec<SizeCode>,
    pub injection: Injection,
}

impl MessageTraffic {
    pub fn read(table: Table<'_>, ports: usize, seed: u64) -> Result<Self, Error> {
        let of_a_machine = [&super::accesses::KEYS[..], &super::replay::KEYS].concat();
        table.without(&of_a_machine, "it is for a machine, and this scenario has no [machine] table")?;
        table.only("[traffic]", &[&pattern::KEYS[..], &injection::KEYS, &KEYS].concat())?;
        let sizes = table.read("packets", |field| field.list(read_length))?;
        let sizes = sizes.unwrap_or_else(|| SizeCode::of(12).into_iter().collect());
        let mean = |power| {
            sizes.iter().map(|size| size.packets().pow(power)).sum::<usize>() as f64 / sizes.len() as f64
        };
        let kind = Kind {
            batch_keys: &["messages"],
            is_batch_by_default: false,
            default_load: Some(0.1),
            mean_amount: mean(1),
            unevenness: mean(2) / (mean(1) * mean(1)) - 1.0,
            most_items: 128e6,
        };
        let ends = Ends { ports, nodes: None };
        Ok(Self {
            pattern: Pattern::read(table, ends, seed, |field| field.integer(0..=ports - 1))?,
            sizes,
            injection: Injection::read(table, &kind)?,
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
