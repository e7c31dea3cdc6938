//! One block's monitor and corners, through any number of resets.

use std::fmt::{self, Display};

use multiplus_check::pins::{
    ArbiterCorners, ArbiterWatch, Corners, InterfaceCorners, InterfaceWatch, Judge, Survey, SwitchCorners,
    SwitchWatch, Terms, Watch,
};
use multiplus_check::{Checked, Rule, Violation};
use multiplus_rtl::Cycle;
use serde::Serialize;

use crate::blocks::{BlockKind, Levels, unknown_status};
use crate::wording::counted;

/// The block that is blamed for what the inputs do wrong.
pub(crate) const TESTBENCH: &str = "testbench";

/// A monitor and a survey, from one reset to the next.
trait Session: Send {
    fn observe(&mut self, now: Cycle, levels: &[u64], corners: &mut Corners) -> Checked;
    fn is_busy(&self) -> bool;
    fn judge(&self) -> &Judge;
}

struct Typed<In, Out, W, S> {
    watch: W,
    survey: S,
    width: u32,
    pins: (In, Out),
    is_busy: fn(&W, &In) -> bool,
}

impl<In: Levels, Out: Levels, W: Watch<In, Out> + Send, S: Survey<In, Out> + Send> Session
    for Typed<In, Out, W, S>
{
    fn observe(&mut self, now: Cycle, levels: &[u64], corners: &mut Corners) -> Checked {
        self.pins = (In::read(levels, self.width), Out::read(levels, self.width));
        let (inputs, outputs) = &self.pins;
        if let Some((rule, detail)) = self.watch.misuse(inputs, outputs) {
            return Err(Violation::boxed(rule, &TESTBENCH, format_args!("{detail}")));
        }
        self.watch.observe(now, inputs, outputs)?;
        self.survey.sample(inputs, outputs, corners);
        Ok(())
    }

    fn is_busy(&self) -> bool {
        (self.is_busy)(&self.watch, &self.pins.0)
    }

    fn judge(&self) -> &Judge {
        self.watch.judge()
    }
}

/// A session, the block's corners, and the rules that may be waived.
type Opening = (Box<dyn Session>, fn() -> Corners, &'static [Rule]);

fn open(kind: BlockKind, judge: Judge) -> Opening {
    fn typed<
        In: Levels,
        Out: Levels,
        W: Watch<In, Out> + Send + 'static,
        S: Survey<In, Out> + Send + 'static,
    >(
        watch: W,
        survey: S,
        width: u32,
        is_busy: fn(&W, &In) -> bool,
    ) -> Opening {
        (Box::new(Typed { watch, survey, width, pins: Default::default(), is_busy }), S::corners, W::WAIVABLE)
    }
    let width = kind.packet_width();
    match kind {
        BlockKind::Switch { .. } => {
            typed(SwitchWatch::new(judge, width), SwitchCorners::default(), width, |watch, _| {
                !watch.is_clear()
            })
        }
        BlockKind::Arbiter => {
            typed(ArbiterWatch::new(judge), ArbiterCorners::default(), width, |_, inputs| inputs.request != 0)
        }
        BlockKind::Interface(config) => {
            let watch = InterfaceWatch::<()>::new(judge, config);
            typed(watch, InterfaceCorners::default(), width, |watch, _| !watch.is_at_rest())
        }
    }
}

/// A rule that a block was let off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Waived {
    /// The rule.
    pub rule: Rule,
    /// How often the block broke it.
    pub breaches: u64,
}

impl Display for Waived {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "waived: {}, which it breaks {}", self.rule, counted(self.breaches, "time"))
    }
}

/// Holds a block to the rules, given the [levels](Levels) of its pins, and notes the corners that it reaches.
pub struct Referee {
    kind: BlockKind,
    session: Box<dyn Session>,
    corners: Corners,
    /// Up to the last reset.
    waived: Vec<Waived>,
}

impl Referee {
    /// The referee of a block at reset, which violations call `scope`. Fails if a rule cannot be waived.
    pub fn new(kind: BlockKind, scope: &str, terms: Terms) -> Result<Self, String> {
        let waived = terms.waived.iter().map(|&rule| Waived { rule, breaches: 0 }).collect();
        let (session, corners, waivable) = open(kind, Judge::new(scope, terms));
        session.judge().terms().check(waivable)?;
        Ok(Self { kind, session, corners: corners(), waived })
    }

    /// The block is reset, and may have other parameters from now on.
    pub fn reset(&mut self, kind: BlockKind) {
        self.corners.reset(self.is_busy());
        let judge = self.session.judge();
        (self.waived, self.session) =
            (self.waived(), open(kind, Judge::new(judge.block(), judge.terms().clone())).0);
        self.kind = kind;
    }

    /// Checks cycle `now`. It must see every cycle, and after a violation none until a reset.
    pub fn observe(&mut self, now: Cycle, levels: &[u64]) -> Checked {
        Self::check_codes(self.kind, self.session.judge().block(), levels)
            .and_then(|()| self.session.observe(now, levels, &mut self.corners))
            .map_err(|violation| Box::new(violation.at(now)))
    }

    /// Refuses outputs that stand for none of the model's values.
    #[inline]
    pub fn check_codes(kind: BlockKind, scope: &str, levels: &[u64]) -> Checked {
        let BlockKind::Interface(_) = kind else { return Ok(()) };
        unknown_status(levels).map_or(Ok(()), |(pin, code)| {
            let violation =
                Violation::boxed(Rule::AccessOutcome, &scope, format_args!("no status has the code {code}"));
            Err(violation.on_pin(pin, "0 to 5", code))
        })
    }

    /// Whether the block is in the middle of a message, a request or an access.
    pub fn is_busy(&self) -> bool {
        self.session.is_busy()
    }

    /// The corners so far.
    pub fn corners(&self) -> &Corners {
        &self.corners
    }

    /// The waived rules, with their breaches so far.
    pub fn waived(&self) -> Vec<Waived> {
        let add = |(earlier, (rule, breaches)): (&Waived, (Rule, u64))| Waived {
            rule,
            breaches: earlier.breaches + breaches,
        };
        self.waived.iter().zip(self.session.judge().waivers()).map(add).collect()
    }
}
