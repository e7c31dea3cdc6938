//! What an access or message waits on in one cycle.

use std::fmt::Display;

use multiplus_machine::{BusId, MasterId, Side};
use multiplus_route::{Link, SwitchId};
use multiplus_scenario::plan::{Hardware, Plan};
use multiplus_testbench::Testbench;

use crate::Delay;

/// A block. A bare fabric counts as the data network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Spot {
    Master(MasterId),
    Memory(MasterId),
    Bus(BusId),
    Interface(BusId),
    Port(usize),
    Network(Side),
    Switch(Side, SwitchId),
    Sender(Side, Link),
    Receiver(Side, Link),
    /// A network that is not an n-cube.
    Topology,
}

impl Spot {
    /// Its place in a waveform's hierarchy.
    pub fn name(self, plan: &Plan) -> String {
        let topology = match &plan.hardware {
            Hardware::Machine(_) => None,
            Hardware::Fabric(fabric) => fabric.topology.as_ref(),
        };
        match self {
            Self::Master(master) => master.path(),
            Self::Memory(master) => format!("{}.memory", master.path()),
            Self::Bus(bus) => bus.path(),
            Self::Interface(bus) => bus.interface_path(),
            Self::Port(port) => format!("port {port}"),
            Self::Network(side) => plan.names(side).network(),
            Self::Switch(side, switch) => plan.names(side).switch(switch),
            Self::Sender(side, link) => plan.names(side).sender(link),
            Self::Receiver(side, link) => plan.names(side).receiver(link),
            Self::Topology => topology.map_or("", |other| other.outline().name).into(),
        }
    }
}

/// Whether a sight is put in words. Those take most of the time, and a sum of many has no use for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wording {
    Full,
    None,
}

#[derive(Clone, Debug)]
pub(crate) struct Sight {
    pub delay: Delay,
    pub spot: Spot,
    /// What happens, and who is in the way.
    pub words: Option<(String, Option<String>)>,
}

impl Wording {
    #[inline]
    pub fn sight(self, delay: Delay, spot: Spot, what: impl Display) -> Sight {
        Sight { delay, spot, words: (self == Self::Full).then(|| (what.to_string(), None)) }
    }
}

impl Sight {
    #[inline]
    pub fn behind(mut self, blocker: impl FnOnce() -> Option<String>) -> Self {
        if let Some((_, own)) = &mut self.words {
            *own = blocker();
        }
        self
    }

    #[inline]
    pub fn after(mut self, preface: &str) -> Self {
        if let Some((what, _)) = &mut self.words {
            what.insert_str(0, preface);
        }
        self
    }
}

/// Follows one access or message.
pub(crate) trait Follower {
    /// Reads the wires of one network cycle.
    fn look(&mut self, bench: &Testbench, wording: Wording) -> Sight;
}
