//! Sequences, and what is left of one after a cycle.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::language::syntax::Bounds;

/// The value of each of a property's conditions in one cycle.
pub(crate) type Letter = u64;

/// A condition or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Test {
    bit: Letter,
    is_high: bool,
}

impl Test {
    pub const ALWAYS: Self = Self { bit: 0, is_high: false };

    pub fn of(condition: usize) -> Self {
        Self { bit: 1 << condition, is_high: true }
    }

    #[inline]
    pub fn holds(self, letter: Letter) -> bool {
        (letter & self.bit != 0) == self.is_high
    }
}

impl std::ops::Not for Test {
    type Output = Self;

    fn not(self) -> Self {
        Self { is_high: !self.is_high, ..self }
    }
}

/// A state's timers are numbered in the order in which they were set, so of two that were set for
/// equally long, the greater rings later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Timer {
    Running(usize),
    /// Set in this cycle, to ring so many later.
    Set(u64),
}

/// The cycle that a derivative is taken by.
#[derive(Debug)]
pub(crate) struct Step<'a> {
    pub letter: Letter,
    /// The timers that ring in it.
    pub ringing: &'a [usize],
    /// The antecedents that have matched.
    pub triggers: u64,
    /// At zero the derivative is given up, and is of no use.
    pub fuel: usize,
}

impl Step<'_> {
    fn rings(&self, timer: Timer) -> bool {
        matches!(timer, Timer::Running(place) if self.ringing.contains(&place))
    }

    /// Returns whether there was enough.
    pub fn burn(&mut self, fuel: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(fuel);
        self.fuel > 0
    }
}

/// The constructors keep to one rule: all but `Empty` can match one cycle or more.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Sequence {
    Empty,
    /// `test[*bounds]`.
    Run(Test, Bounds),
    /// A run that must last until its timer rings, and may for `more` cycles.
    Must {
        test: Test,
        timer: Timer,
        more: Option<u64>,
    },
    /// A run that may last until its timer rings, which was set for `span` cycles.
    May {
        test: Test,
        span: u64,
        timer: Timer,
    },
    /// `##1`.
    Then(Arc<Self>, Arc<Self>),
    /// `##0`.
    Fused(Arc<Self>, Arc<Self>),
    Or(Arc<Self>, Arc<Self>),
    And(Arc<Self>, Arc<Self>),
    Throughout(Test, Arc<Self>),
    Repeat(Arc<Self>, Bounds),
}

impl Sequence {
    pub fn run(test: Test, bounds: Bounds) -> Self {
        if bounds.most == Some(0) { Self::Empty } else { Self::Run(test, bounds) }
    }

    pub fn then(self, after: impl Into<Arc<Self>>) -> Self {
        match (self, after.into()) {
            (Self::Empty, after) => Arc::unwrap_or_clone(after),
            (before, after) if *after == Self::Empty => before,
            (before, after) => Self::Then(before.into(), after),
        }
    }

    /// `before ##[bounds] after`, unless that can never match.
    pub fn delay(before: Self, bounds: Bounds, after: Self) -> Option<Self> {
        let gap = |bounds| Self::run(Test::ALWAYS, bounds).then(after.clone());
        if bounds.least > 0 {
            return Some(before.then(gap(bounds.less(1))));
        }
        let from_nothing = (before.may_end() && bounds.most != Some(0)).then(|| gap(bounds.less(1)));
        let can_fuse = before != Self::Empty && gap(bounds) != Self::Empty;
        let fused = can_fuse.then(|| Self::Fused(before.into(), gap(bounds).into()));
        fused.into_iter().chain(from_nothing).reduce(Self::or)
    }

    pub fn or(self, other: Self) -> Self {
        if self == other { self } else { Self::Or(self.into(), other.into()) }
    }

    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Empty, only) | (only, Self::Empty) => only,
            (one, other) => Self::And(one.into(), other.into()),
        }
    }

    pub fn throughout(self, test: Test) -> Self {
        if self == Self::Empty { self } else { Self::Throughout(test, self.into()) }
    }

    pub fn repeat(body: impl Into<Arc<Self>>, bounds: Bounds) -> Self {
        match body.into() {
            body if *body == Self::Empty || bounds.most == Some(0) => Self::Empty,
            body if body.may_end() => Self::Repeat(body, Bounds { least: 0, ..bounds }),
            body => Self::Repeat(body, bounds),
        }
    }

    /// Whether it matches without another cycle.
    pub fn may_end(&self) -> bool {
        match self {
            Self::Empty | Self::May { .. } => true,
            Self::Must { .. } | Self::Fused(..) => false,
            Self::Run(_, bounds) | Self::Repeat(_, bounds) => bounds.least == 0,
            Self::Then(one, other) | Self::And(one, other) => one.may_end() && other.may_end(),
            Self::Or(one, other) => one.may_end() || other.may_end(),
            Self::Throughout(_, inner) => inner.may_end(),
        }
    }

    pub fn parts(&self) -> usize {
        1 + match self {
            Self::Then(one, other)
            | Self::Fused(one, other)
            | Self::Or(one, other)
            | Self::And(one, other) => one.parts() + other.parts(),
            Self::Throughout(_, inner) | Self::Repeat(inner, _) => inner.parts(),
            _ => 0,
        }
    }

    /// Each way in which it can go on after this cycle.
    fn after(&self, step: &mut Step<'_>) -> Vec<Self> {
        let optional = |test, more| match more {
            Some(span @ 2..) => Self::May { test, span, timer: Timer::Set(span) },
            most => Self::run(test, Bounds { least: 0, most }),
        };
        match self {
            _ if !step.burn(1) => Vec::new(),
            Self::Empty => Vec::new(),
            Self::Run(test, _)
            | Self::Must { test, .. }
            | Self::May { test, .. }
            | Self::Throughout(test, _)
                if !test.holds(step.letter) =>
            {
                Vec::new()
            }
            &Self::Run(test, bounds) => vec![match bounds.less(1) {
                Bounds { least: 0, most } => optional(test, most),
                left @ Bounds { least: 1, .. } => Self::Run(test, left),
                left => Self::Must { test, timer: Timer::Set(left.least), more: left.less(left.least).most },
            }],
            &Self::Must { test, timer, more } if step.rings(timer) => vec![optional(test, more)],
            &Self::May { timer, .. } if step.rings(timer) => vec![Self::Empty],
            Self::Must { .. } | Self::May { .. } => vec![self.clone()],
            Self::Then(before, after) => {
                let mut ways =
                    Vec::from_iter(before.after(step).into_iter().map(|way| way.then(after.clone())));
                ways.extend(if before.may_end() { after.after(step) } else { Vec::new() });
                ways
            }
            Self::Fused(before, after) => {
                let ways = before.after(step);
                let begun = if ways.iter().any(Self::may_end) { after.after(step) } else { Vec::new() };
                let unfinished = ways.into_iter().filter(|way| *way != Self::Empty);
                unfinished.map(|way| Self::Fused(way.into(), after.clone())).chain(begun).collect()
            }
            Self::Or(one, other) => [one.after(step), other.after(step)].concat(),
            Self::And(one, other) => {
                // A side that has matched waits for the other.
                let [ones, others] = [one, other].map(|side| side.after(step));
                let mut ways = Vec::new();
                if step.burn(ones.len() * others.len()) {
                    ways.extend(
                        ones.iter().flat_map(|one| others.iter().map(|other| one.clone().and(other.clone()))),
                    );
                }
                ways.extend(ones.into_iter().filter(|_| other.may_end()));
                ways.extend(others.into_iter().filter(|_| one.may_end()));
                ways
            }
            Self::Throughout(test, inner) => {
                inner.after(step).into_iter().map(|way| way.throughout(*test)).collect()
            }
            Self::Repeat(body, bounds) => {
                let again = Arc::new(Self::repeat(body.clone(), bounds.less(1)));
                body.after(step).into_iter().map(|way| way.then(again.clone())).collect()
            }
        }
    }

    /// Whether any of the `ways` matches in this cycle, and those that can go on.
    pub fn advance(ways: &[Self], step: &mut Step<'_>) -> (bool, Vec<Self>) {
        let ways: Vec<Self> = ways.iter().flat_map(|way| way.after(step)).collect();
        let has_matched = ways.iter().any(Self::may_end);
        // Of ways that differ only in how long they may wait, the longest has every match of the others.
        let mut longest = BTreeMap::new();
        for way in ways.into_iter().filter(|way| *way != Self::Empty) {
            let (kind, timer) = way.without_wait();
            let best = longest.entry(kind).or_insert((timer, way.clone()));
            if timer > best.0 {
                *best = (timer, way);
            }
        }
        (has_matched, longest.into_values().map(|(_, way)| way).collect())
    }

    /// The same for all that differ only in the timer of a wait that they are in, and that timer.
    pub fn without_wait(&self) -> (Self, Option<Timer>) {
        let within = |inner: &Self, wrap: &dyn Fn(Arc<Self>) -> Self| {
            let (inner, timer) = inner.without_wait();
            (wrap(inner.into()), timer)
        };
        match self {
            &Self::May { test, span, timer } => (Self::May { test, span, timer: Timer::Set(0) }, Some(timer)),
            Self::Then(before, after) => within(before, &|before| Self::Then(before, after.clone())),
            Self::Fused(before, after) => within(before, &|before| Self::Fused(before, after.clone())),
            Self::Throughout(test, inner) => within(inner, &|inner| Self::Throughout(*test, inner)),
            other => (other.clone(), None),
        }
    }

    /// The same with other timers. What has not begun has none.
    pub fn retimed(&self, new: &mut dyn FnMut(Timer) -> Timer) -> Self {
        match self {
            &Self::Must { test, timer, more } => Self::Must { test, timer: new(timer), more },
            &Self::May { test, span, timer } => Self::May { test, span, timer: new(timer) },
            Self::Then(before, after) => Self::Then(before.retimed(new).into(), after.clone()),
            Self::Fused(before, after) => Self::Fused(before.retimed(new).into(), after.clone()),
            Self::And(one, other) => Self::And(one.retimed(new).into(), other.retimed(new).into()),
            Self::Throughout(test, inner) => Self::Throughout(*test, inner.retimed(new).into()),
            other => other.clone(),
        }
    }
}
