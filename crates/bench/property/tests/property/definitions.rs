//! The definitions of IEEE 1800's annex F, evaluated as they stand. This shares nothing with the engine.

use std::fmt;

/// Three wires in each cycle.
pub type Trace = [u8];
type Condition = (&'static str, fn(&dyn Fn(usize) -> [bool; 3]) -> bool);

/// Each is given the wires so many cycles ago.
pub const CONDITIONS: [Condition; 12] = [
    ("a", |ago| ago(0)[0]),
    ("b", |ago| ago(0)[1]),
    ("c", |ago| ago(0)[2]),
    ("!a", |ago| !ago(0)[0]),
    ("1", |_| true),
    ("a || b", |ago| ago(0)[0] || ago(0)[1]),
    ("!(b && c)", |ago| !(ago(0)[1] && ago(0)[2])),
    ("$rose(a)", |ago| ago(0)[0] && !ago(1)[0]),
    ("$fell(b)", |ago| !ago(0)[1] && ago(1)[1]),
    ("$stable(c)", |ago| ago(0)[2] == ago(1)[2]),
    ("$past(a, 3)", |ago| ago(3)[0]),
    ("!$past($changed(b), 2)", |ago| ago(2)[1] == ago(3)[1]),
];

pub fn holds(condition: usize, trace: &Trace, cycle: usize) -> bool {
    CONDITIONS[condition].1(&|ago| {
        [1, 2, 4].map(|wire| cycle.checked_sub(ago).is_some_and(|then| trace[then] & wire != 0))
    })
}

#[derive(Clone, Copy, Debug)]
pub struct Range(pub usize, pub Option<usize>);

#[derive(Clone, Debug)]
pub enum Sequence {
    Is(usize),
    Delay(Option<Box<Self>>, Range, Box<Self>),
    Repeat(Box<Self>, Range),
    Goto(usize, Range),
    Throughout(usize, Box<Self>),
    And(Box<Self>, Box<Self>),
    Or(Box<Self>, Box<Self>),
}

#[derive(Clone, Debug)]
pub enum Property {
    Sequence(Sequence),
    /// With true, `|=>`.
    Implies(Sequence, bool, Box<Self>),
    Not(Box<Self>),
    And(Box<Self>, Box<Self>),
    Or(Box<Self>, Box<Self>),
    Until(Box<Self>, Box<Self>),
    Eventually(Box<Self>),
}

/// What follows a trace: for ever a letter that satisfies every condition, or one that satisfies none; or nothing.
#[derive(Clone, Copy, PartialEq)]
pub enum Tail {
    Top,
    Bottom,
    None,
}

impl Tail {
    fn dual(self) -> Self {
        match self {
            Self::Top => Self::Bottom,
            Self::Bottom => Self::Top,
            Self::None => Self::None,
        }
    }
}

/// A bit for each place between letters. All letters of a tail are alike, so one bit stands for every place within it.
type Places = u128;

pub fn members(mut places: Places) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (places != 0).then(|| places.trailing_zeros() as usize);
        places &= places.wrapping_sub(1);
        lowest
    })
}

fn union(places: Places, of: impl Fn(usize) -> Places) -> Places {
    members(places).fold(0, |all, place| all | of(place))
}

#[derive(Clone, Copy)]
pub struct Word<'a>(pub &'a Trace, pub Tail);

impl Word<'_> {
    fn letter(self, from: usize, is_right: impl Fn(usize) -> bool) -> Places {
        match from < self.0.len() {
            true => Places::from(is_right(from)) << (from + 1),
            false => Places::from(self.1 == Tail::Top) << (self.0.len() + 1),
        }
    }

    fn repeated(from: Places, Range(least, most): Range, once: impl Fn(usize) -> Places) -> Places {
        let mut all = (0..least).fold(from, |places, _| union(places, &once));
        let mut latest = all;
        for _ in least..most.unwrap_or(128) {
            latest = union(latest, &once) & !all;
            all |= latest;
            if latest == 0 {
                break;
            }
        }
        all
    }

    /// For each place, those at which the matches end that begin there.
    pub fn ends(self, sequence: &Sequence) -> Vec<Places> {
        let (length, is) = (self.0.len(), |condition| move |cycle| holds(condition, self.0, cycle));
        let each = |ends: &dyn Fn(usize) -> Places| {
            let mut all = Vec::from_iter((0..=length).map(ends));
            all.push(Places::from(all[length] != 0) << (length + 1));
            all
        };
        let waited = |places, range| Self::repeated(places, range, |place| self.letter(place, |_| true));
        match sequence {
            Sequence::Is(condition) => each(&|from| self.letter(from, is(*condition))),
            Sequence::Delay(None, range, after) => {
                let after = self.ends(after);
                each(&|from| union(waited(1 << from, *range), |place| after[place]))
            }
            Sequence::Delay(Some(before), Range(least, most), after) => {
                let (before, after) = (self.ends(before), self.ends(after));
                let gap = Range(least.saturating_sub(1), most.map(|most| most.saturating_sub(1)));
                each(&|from| {
                    let fused = |place: usize| after[place - 1] & !(1 << (place - 1));
                    let overlapping = if *least == 0 { union(before[from] & !(1 << from), fused) } else { 0 };
                    let apart = if *most == Some(0) { 0 } else { waited(before[from], gap) };
                    overlapping | union(apart, |place| after[place])
                })
            }
            Sequence::Repeat(body, range) => {
                let body = self.ends(body);
                each(&|from| Self::repeated(1 << from, *range, |place| body[place]))
            }
            Sequence::Goto(condition, range) => {
                let low = |place| self.letter(place, |cycle| !is(*condition)(cycle));
                let once = each(&|from| {
                    union(Self::repeated(1 << from, Range(0, None), low), |place| {
                        self.letter(place, is(*condition))
                    })
                });
                each(&|from| Self::repeated(1 << from, *range, |place| once[place]))
            }
            Sequence::Throughout(condition, inner) => {
                let (inner, high) = (self.ends(inner), |place| self.letter(place, is(*condition)));
                each(&|from| inner[from] & Self::repeated(1 << from, Range(0, None), high))
            }
            Sequence::And(one, other) => {
                let (one, other) = (self.ends(one), self.ends(other));
                each(&|from| union(one[from], |end| union(other[from], |other| 1 << end.max(other))))
            }
            Sequence::Or(one, other) => {
                let (one, other) = (self.ends(one), self.ends(other));
                each(&|from| one[from] | other[from])
            }
        }
    }

    /// The cycles from which a property holds. The last bit of a word with a tail stands for all of that.
    pub fn satisfying(self, property: &Property) -> Places {
        let (Word(trace, tail), dual) = (self, Word(self.0, self.1.dual()));
        let count = trace.len() + usize::from(tail != Tail::None);
        let each = |holds: &dyn Fn(usize) -> bool| {
            (0..count).fold(0, |all, from| all | Places::from(holds(from)) << from)
        };
        let has = |places: Places, cycle: usize| places >> cycle & 1 == 1;
        match property {
            Property::Sequence(sequence) => {
                let hopeful = Word(trace, if tail == Tail::None { Tail::Top } else { tail }).ends(sequence);
                each(&|from| hopeful[from] != 0)
            }
            Property::Implies(antecedent, is_delayed, then) => {
                let (antecedent, then) = (dual.ends(antecedent), self.satisfying(then));
                each(&|from| {
                    let mut ends = antecedent[from];
                    ends = if *is_delayed {
                        union(ends, |place| dual.letter(place, |_| true))
                    } else {
                        ends & !(1 << from)
                    };
                    members(ends).all(|end| has(then, end - 1))
                })
            }
            Property::Not(inner) => each(&|_| true) & !dual.satisfying(inner),
            Property::And(one, other) => self.satisfying(one) & self.satisfying(other),
            Property::Or(one, other) => self.satisfying(one) | self.satisfying(other),
            Property::Until(kept, release) => {
                let (kept, release) = (self.satisfying(kept), self.satisfying(release));
                each(&|from| {
                    (from..count).take_while(|&cycle| !has(release, cycle)).all(|cycle| has(kept, cycle))
                })
            }
            Property::Eventually(inner) => {
                let inner = self.satisfying(inner);
                each(&|from| inner >> from != 0)
            }
        }
    }
}

impl fmt::Display for Range {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.0, self.1.map_or("$".into(), |most| most.to_string()))
    }
}

impl fmt::Display for Sequence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = |condition: &usize| CONDITIONS[*condition].0;
        match self {
            Self::Is(condition) => write!(out, "({})", text(condition)),
            Self::Delay(None, range, after) => write!(out, "(##[{range}] {after})"),
            Self::Delay(Some(before), range, after) => write!(out, "({before} ##[{range}] {after})"),
            Self::Repeat(body, range) => write!(out, "({body}[*{range}])"),
            Self::Goto(condition, range) => write!(out, "({}[->{range}])", text(condition)),
            Self::Throughout(condition, inner) => write!(out, "({} throughout {inner})", text(condition)),
            Self::And(one, other) => write!(out, "({one} and {other})"),
            Self::Or(one, other) => write!(out, "({one} or {other})"),
        }
    }
}

impl fmt::Display for Property {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sequence(sequence) => sequence.fmt(out),
            Self::Implies(antecedent, false, then) => write!(out, "({antecedent} |-> {then})"),
            Self::Implies(antecedent, true, then) => write!(out, "({antecedent} |=> {then})"),
            Self::Not(inner) => write!(out, "(not {inner})"),
            Self::And(one, other) => write!(out, "({one} and {other})"),
            Self::Or(one, other) => write!(out, "({one} or {other})"),
            Self::Until(kept, release) => write!(out, "({kept} until {release})"),
            Self::Eventually(inner) => write!(out, "(s_eventually {inner})"),
        }
    }
}
