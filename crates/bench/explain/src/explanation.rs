//! Where one access or message spent its time.
//!
//! The scenario runs twice: once to find the subject, and once to read from the wires, in each
//! cycle of its latency, the one thing that it is waiting on. So the parts add up exactly.

use std::ops::Range;
use std::sync::Arc;

use multiplus_rtl::Cycle;
use multiplus_scenario::Scenario;
use multiplus_scenario::plan::Plan;
use multiplus_testbench::{Error, Next, Observer, Options, Replace, Testbench};

use crate::access::OpFollower;
use crate::flight::MessageFollower;
use crate::sight::{Follower, Sight, Wording};
use crate::subject::{Found, Proceed};
use crate::{Part, Story, Subject};

/// One access or message, followed from start to end. It displays as `multiplus explain` prints it.
#[derive(Clone, Debug)]
pub struct Explanation {
    pub(crate) plan: Arc<Plan>,
    pub(crate) found: Found,
    parts: Vec<Part>,
    refusals: Vec<Range<Cycle>>,
}

impl Explanation {
    /// Runs the scenario as far as the end of its `subject`. `proceed` sees the testbench now and
    /// then, and gives the work up by returning false; the result is then `None`.
    pub fn of<C>(
        scenario: &Scenario<C>,
        subject: Subject,
        proceed: impl FnMut(&Testbench) -> bool,
    ) -> Result<Option<Self>, Error> {
        Self::with_blocks(scenario, &[], subject, proceed)
    }

    /// The same, with blocks of your own in some places.
    pub fn with_blocks<C>(
        scenario: &Scenario<C>,
        blocks: &[Replace],
        subject: Subject,
        mut proceed: impl FnMut(&Testbench) -> bool,
    ) -> Result<Option<Self>, Error> {
        let bench = |options| Testbench::with_blocks(scenario, options, blocks);
        let mut proceed = Proceed::new(&mut proceed);
        let Some(found) = subject.find(bench(Options::default())?, &mut proceed)? else { return Ok(None) };
        let mut options = Options::default();
        options.follows_packets = true;
        let mut second = bench(options)?;
        let mut follow = |follower: &mut dyn Follower| {
            let mut timeline = Timeline { follower, cycles: found.cycles(), parts: Vec::new(), last: None };
            second.watch(&mut [&mut timeline, &mut proceed]);
            timeline.parts
        };
        let (parts, refusals) = match &found {
            Found::Op(op) => {
                let mut follower = OpFollower::new(op.master, op.op, op.start);
                (follow(&mut follower), follower.refusals)
            }
            Found::Message(delivery) => (follow(&mut MessageFollower::new(*delivery)), Vec::new()),
        };
        Ok((!proceed.has_stopped).then(|| Self { plan: Arc::clone(scenario.plan()), found, parts, refusals }))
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
            Found::Op(op) => Story::of_op(&self.plan, op),
            Found::Message(delivery) => Story::of_message(&self.plan, delivery),
        }
    }
}

/// Fills the subject's cycles with what a follower sees in them.
struct Timeline<'a> {
    follower: &'a mut dyn Follower,
    cycles: Range<Cycle>,
    parts: Vec<Part>,
    /// The cycle that it has seen last.
    last: Option<Cycle>,
}

impl Observer for Timeline<'_> {
    fn observe(&mut self, bench: &Testbench) -> Next {
        let (now, Range { start, end }) = (bench.cycle(), self.cycles.clone());
        if !(start..end).contains(&now) {
            return if now < start { Next::By(start) } else { Next::Stop };
        }
        let Sight { delay, spot, words } = self.follower.look(bench, Wording::Full);
        let ((what, blocker), block) = (words.unwrap_or_default(), spot.name(bench.plan()));
        let part = Part { cycles: now..end, delay, block, what, blockers: Vec::from_iter(blocker) };
        // The first look in a cycle stands for it, and for the idle ones that follow.
        if self.last.replace(now) != Some(now) {
            match self.parts.last_mut() {
                Some(last)
                    if (last.delay, &last.block, &last.what) == (part.delay, &part.block, &part.what) =>
                {
                    last.blockers.extend(part.blockers);
                    last.blockers.dedup();
                }
                last => {
                    last.into_iter().for_each(|last| last.cycles.end = now);
                    self.parts.push(part);
                }
            }
        }
        Next::By(end)
    }
}
