//! Where one access or message spent its time.
//!
//! The scenario runs twice: once to find the subject, and once to read from the wires, in each
//! cycle of its latency, the one thing that it is waiting on. So the parts add up exactly.

mod access;
mod flight;
mod subject;
mod tenure;
mod text;

use std::ops::Range;

use multiplus_rtl::Cycle;

use access::OpFollower;
use flight::MessageFollower;
use subject::Found;
pub use subject::Subject;

use crate::{Error, Options, Scenario, Story, Testbench};

/// A kind of delay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Delay {
    /// Behind earlier work of its own source or master.
    SourceQueue,
    /// In the processor, its own memory, or the DMA controller.
    Local,
    /// Waiting for a bus.
    Arbitration,
    /// In a bus's address and data phases.
    Bus,
    /// Pausing before a repeat, or taking the `done` line.
    Collection,
    /// Behind other work in an interface or the DMA controller.
    InterfaceQueue,
    /// In an interface, with nothing ahead of it.
    Interface,
    /// Passing switches that are free.
    Switching,
    /// Held up in the network by another message or a fault.
    Blocked,
    /// Waiting for the packets behind the first.
    Serialisation,
    /// Lost, until the timer fires.
    Lost,
}

impl Delay {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::SourceQueue => "source queue",
            Self::Local => "local",
            Self::Arbitration => "arbitration",
            Self::Bus => "bus",
            Self::Collection => "collection",
            Self::InterfaceQueue => "interface queue",
            Self::Interface => "interface",
            Self::Switching => "switching",
            Self::Blocked => "blocked",
            Self::Serialisation => "serialisation",
            Self::Lost => "lost",
        }
    }
}

/// Some cycles in which the subject waits on one thing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// The cycles.
    pub cycles: Range<Cycle>,
    /// Its kind.
    pub delay: Delay,
    /// Where, by a waveform's hierarchy.
    pub block: String,
    /// What happens.
    pub what: String,
    /// Who is in the way, one after another.
    pub blockers: Vec<String>,
}

impl Part {
    fn new(delay: Delay, block: String, what: impl Into<String>) -> Self {
        Self { cycles: 0..0, delay, block, what: what.into(), blockers: Vec::new() }
    }

    fn behind(self, blocker: Option<String>) -> Self {
        Self { blockers: blocker.into_iter().collect(), ..self }
    }
}

/// One access or message, followed from start to end. It displays as `multiplus explain` prints it.
#[derive(Clone, Debug)]
pub struct Explanation {
    scenario: Scenario,
    found: Found,
    parts: Vec<Part>,
    refusals: Vec<Range<Cycle>>,
}

trait Follower {
    /// Reads the wires of one network cycle.
    fn look(&mut self, bench: &Testbench) -> Part;
}

impl Explanation {
    /// Runs the scenario as far as the end of its `subject`. `proceed` sees the testbench now and
    /// then, and gives the work up by returning false; the result is then `None`.
    pub fn of(
        scenario: &Scenario,
        subject: Subject,
        mut proceed: impl FnMut(&Testbench) -> bool,
    ) -> Result<Option<Self>, Error> {
        let Some(found) = subject.find(scenario, &mut proceed)? else { return Ok(None) };
        let mut follow =
            |follower: &mut dyn Follower| follow(scenario, found.cycles(), follower, &mut proceed);
        let (parts, refusals) = match &found {
            Found::Op(op) => {
                let mut follower = OpFollower::new(op);
                (follow(&mut follower), follower.refusals)
            }
            Found::Message(delivery) => (follow(&mut MessageFollower::new(*delivery)), Vec::new()),
        };
        Ok(parts.map(|parts| Self { scenario: scenario.clone(), found, parts, refusals }))
    }

    /// From the cycle in which the subject was offered to that in which it ended.
    pub fn cycles(&self) -> Range<Cycle> {
        self.found.cycles()
    }

    /// What fills those cycles, in order and without a gap.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The attempts that got Relinquish&Retry, each from its request to its release of the bus.
    /// Most run beside the parts, while the messages are under way.
    pub fn refusals(&self) -> &[Range<Cycle>] {
        &self.refusals
    }

    /// The signals on the subject's path.
    pub fn story(&self) -> Story {
        match &self.found {
            Found::Op(op) => Story::of_op(&self.scenario, op),
            Found::Message(delivery) => Story::of_message(&self.scenario, delivery),
        }
    }
}

fn follow(
    scenario: &Scenario,
    cycles: Range<Cycle>,
    follower: &mut dyn Follower,
    proceed: &mut dyn FnMut(&Testbench) -> bool,
) -> Option<Vec<Part>> {
    // The monitor of every link knows which message each packet belongs to.
    let (mut bench, mut parts) = (Testbench::with_options(scenario, Options::full()), Vec::<Part>::new());
    while bench.cycle() < cycles.start && bench.advance(cycles.start) {
        proceed(&bench).then_some(())?;
    }
    while bench.cycle() < cycles.end {
        let (first, part) = (bench.cycle(), follower.look(&bench));
        while bench.tick_networks() {
            follower.look(&bench);
        }
        // Nothing changes in the cycles that are passed over.
        let until = if bench.advance(cycles.end) { bench.cycle() } else { cycles.end };
        match parts.last_mut() {
            Some(last) if (last.delay, &last.block, &last.what) == (part.delay, &part.block, &part.what) => {
                last.cycles.end = until;
                last.blockers.extend(part.blockers);
                last.blockers.dedup();
            }
            _ => parts.push(Part { cycles: first..until, ..part }),
        }
        proceed(&bench).then_some(())?;
        if until == cycles.end {
            break;
        }
    }
    Some(parts)
}
