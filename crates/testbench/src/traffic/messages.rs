//! Random messages for the sources of a bare fabric.

use multiplus_message::SizeCode;
use multiplus_route::Cube;
use multiplus_rtl::Cycle;

use super::pattern::{self, Pattern};
use super::random::Random;
use crate::Error;
use crate::input::fields::Table;
use crate::scenario::MAX_CYCLE;
use crate::scenario::fabric::read_length;
use crate::scenario::messages::Message;

/// In each of its cycles, each source makes a message with the same small chance.
#[derive(Clone, Debug)]
pub(crate) struct MessageTraffic {
    pattern: Pattern,
    ports: usize,
    sizes: Vec<SizeCode>,
    /// The logarithm of the chance that a cycle makes no message.
    log_of_none: f64,
    pub cycles: Cycle,
}

impl MessageTraffic {
    pub fn read(table: Table<'_>, cube: Cube) -> Result<Self, Error> {
        table.without(
            &super::accesses::KEYS,
            "it is for a machine, and this scenario has no [machine] table",
        )?;
        table.only("[traffic]", &[&pattern::KEYS[..], &KEYS].concat())?;
        let sizes = table.read("packets", |field| field.list(read_length))?;
        let sizes = sizes.unwrap_or_else(|| SizeCode::of(12).into_iter().collect());
        let mean_length = sizes.iter().map(|size| size.packets()).sum::<usize>() as f64 / sizes.len() as f64;
        let load = table.read("load", |field| field.number(0.0..=1.0))?.unwrap_or(0.1);
        Ok(Self {
            pattern: Pattern::read(table, |field| field.integer(0..=cube.ports() - 1))?,
            ports: cube.ports(),
            sizes,
            log_of_none: libm::log1p(-load / mean_length),
            cycles: table.integer("cycles", 1..=MAX_CYCLE)?.unwrap_or(10_000),
        })
    }

    /// The message that the source of `port` makes after `last`.
    #[inline]
    pub fn next(&self, port: usize, last: Option<Message>, random: &mut Random) -> Option<Message> {
        let (from, number) = last.map_or((0, 0), |last| (last.at + 1, last.number.wrapping_add(1)));
        // libm gives the same bits on every platform, which the system's logarithm does not.
        let pause = libm::log(1.0 - random.fraction()) / self.log_of_none;
        let at = from.saturating_add(pause as Cycle);
        (self.log_of_none < 0.0 && at < self.cycles).then(|| Message {
            at,
            from: port as u16,
            to: self.pattern.destination(self.ports, random) as u16,
            size: random.pick(&self.sizes),
            number,
        })
    }
}

/// The keys of a `[traffic]` table that only a bare fabric has.
pub(super) const KEYS: [&str; 3] = ["load", "packets", "cycles"];
