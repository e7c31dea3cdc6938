//! How a scenario is run.

use multiplus_check::network::Closeness;
use multiplus_fabric::Vectors;

/// Which monitors run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Checks {
    /// All but those that watch every link. A network that has link faults gets those too.
    #[default]
    Default,
    /// All of them.
    Full,
}

/// How a scenario is run. None of these changes a result.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Which monitors run.
    pub checks: Checks,
    /// Evaluates every block in every cycle: the slow reference that sleeping is tested against.
    pub all_awake: bool,
    /// Has every monitor on, and follows each packet, as a network with link faults always does.
    pub follows_packets: bool,
    /// The widest instructions that the networks may use.
    pub vectors: Vectors,
}

impl Options {
    /// The default options, with every monitor.
    pub fn full() -> Self {
        Self { checks: Checks::Full, ..Self::default() }
    }

    pub(crate) fn closeness(self, has_link_faults: bool) -> Closeness {
        match self.checks {
            _ if has_link_faults || self.follows_packets => Closeness::Packets,
            Checks::Full => Closeness::Links,
            Checks::Default => Closeness::Ends,
        }
    }
}
