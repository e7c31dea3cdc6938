//! A scenario's forces. Whether their signals exist is known only once the hardware is built.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use multiplus_input::Error;
use multiplus_property::Locate;
use multiplus_rtl::{Cycle, NEVER};

use crate::description::{Description, Level, MAX_CYCLE};
use crate::reading::place::{Checked, Place};

const MOST_FORCES: usize = 1024;

/// A signal that is held at a value.
#[derive(Clone)]
pub struct Force {
    /// Its name.
    pub signal: String,
    /// What it is held at.
    pub value: Level,
    /// When.
    pub cycles: Range<Cycle>,
    locate: Locate,
}

impl Force {
    pub(super) fn all(given: &Description, root: Place<'_>) -> Checked<Vec<Self>> {
        if let Some(beyond) = root.key("force").items().nth(MOST_FORCES) {
            return Err(beyond.error(format_args!("a scenario has at most {MOST_FORCES} forces")));
        }
        let source = Arc::new(root.source.clone());
        let all = given.force.iter().flatten().zip(root.key("force").items()).map(|(given, at)| {
            let from = given.from.unwrap_or_default().0;
            let cycles = from..at.bounded("until", given.until, from + 1..=MAX_CYCLE)?.unwrap_or(NEVER);
            let locate = at.locator(&["signal", "value"], source.clone());
            Ok(Self { signal: given.signal.trim().into(), value: given.value.clone(), cycles, locate })
        });
        all.collect()
    }

    /// Whether its name is that of a link's wire.
    pub fn is_on_a_link(&self) -> bool {
        let own = self.signal.rsplit('.').next().unwrap_or_default();
        ["in_", "out_", "tx_", "rx_"].iter().any(|port| own.starts_with(port))
    }

    /// An error that points at its `signal` or its `value`.
    pub fn error(&self, key: &str, cause: &str) -> Error {
        (self.locate)(key, 0, cause)
    }
}

impl fmt::Display for Force {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} = {} from cycle {}", self.signal, self.value, self.cycles.start)?;
        if self.cycles.end == NEVER { Ok(()) } else { write!(formatter, " until {}", self.cycles.end) }
    }
}

impl fmt::Debug for Force {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
