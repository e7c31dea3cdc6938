//! Where traffic goes.

use super::random::Random;
use crate::Error;
use crate::input::fields::{Field, Table};

/// The keys of a `[traffic]` table that belong to its pattern.
pub(super) const KEYS: [&str; 3] = ["pattern", "hotspot", "hotspot_share"];

/// A rule that gives a source its destinations. Both count from 0 among the ports or nodes.
#[derive(Clone, Debug)]
pub(super) enum Pattern {
    Uniform,
    /// A share goes to one place, and the rest is uniform.
    Hotspot {
        place: usize,
        share: f64,
    },
}

impl Pattern {
    /// `place` reads a key that names a port or a node.
    pub fn read(table: Table<'_>, place: impl Fn(Field<'_>) -> Result<usize, Error>) -> Result<Self, Error> {
        if table.read("pattern", |field| field.choice(&[("uniform", false), ("hotspot", true)]))?
            == Some(true)
        {
            let share = table.read("hotspot_share", |field| field.number(0.0..=1.0))?.unwrap_or(1.0);
            return Ok(Self::Hotspot { place: table.read("hotspot", place)?.unwrap_or(0), share });
        }
        table.without(&["hotspot", "hotspot_share"], "the pattern is not `hotspot`")?;
        Ok(Self::Uniform)
    }

    #[inline]
    pub fn destination(&self, places: usize, random: &mut Random) -> usize {
        match *self {
            Self::Hotspot { place, share } if random.fraction() < share => place,
            _ => random.below(places),
        }
    }
}
