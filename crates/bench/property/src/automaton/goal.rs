//! What an attempt still has to show, and what is left of that after a cycle.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::sequence::{Sequence, Step, Timer};

/// How deep `and` and `or` may come to alternate, as `until` makes them.
const MOST_DEPTH: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Goal {
    Decided(bool),
    /// One of these ways must match. It is weak: it holds if the run ends first.
    Matches(Vec<Sequence>),
    Implies {
        ways: Vec<Sequence>,
        then: Arc<Self>,
        is_delayed: bool,
        is_trigger: bool,
    },
    /// A goal that begins in the coming cycle, if the run has one.
    Coming(Arc<Self>),
    Until(Arc<[Self; 2]>),
    Eventually(Arc<Self>),
    Not(Arc<Self>),
    /// `or` of the members if true, since one that is true then decides; otherwise `and`.
    Joined(bool, Vec<Self>),
}

impl std::ops::Not for Goal {
    type Output = Self;

    fn not(self) -> Self {
        if let Self::Decided(holds) = self { Self::Decided(!holds) } else { Self::Not(self.into()) }
    }
}

impl Goal {
    pub fn all(members: Vec<Self>) -> Self {
        Self::join(false, members)
    }

    pub fn any(members: Vec<Self>) -> Self {
        Self::join(true, members)
    }

    fn join(decisive: bool, given: Vec<Self>) -> Self {
        let mut members = Vec::new();
        for member in given {
            match member {
                Self::Decided(value) if value == decisive => return member,
                Self::Decided(_) => {}
                Self::Joined(kind, inner) if kind == decisive => members.extend(inner),
                other => members.push(other),
            }
        }
        members.sort();
        members.dedup();
        // Of members that differ only in their deadline, the earliest decides `and`, and the latest `or`.
        if decisive {
            members.reverse();
        }
        let mut kinds = BTreeSet::new();
        members.retain(|member| match member {
            Self::Matches(ways) if ways.len() == 1 => kinds.insert(ways[0].without_wait().0),
            _ => true,
        });
        members.sort();
        match members.len() {
            0 => Self::Decided(!decisive),
            1 => members.remove(0),
            _ => Self::Joined(decisive, members),
        }
    }

    /// Within `x or …`, any other `x` may be taken for false, and within `x and …` for true. Without this
    /// `until` would grow in every cycle. `known` has the members of the enclosing joins.
    pub fn absorbed<'a>(&'a self, known: &mut Vec<(bool, &'a [Self])>, step: &mut Step<'_>) -> Self {
        if known.len() > MOST_DEPTH {
            step.fuel = 0;
        }
        // The innermost join has this very member.
        let mut outer = known.iter().rev().skip(1);
        match (outer.find(|(_, members)| members.binary_search(self).is_ok()), self) {
            _ if !step.burn(1 + known.len()) => Self::Decided(false),
            (Some(&(decisive, _)), _) => Self::Decided(!decisive),
            (_, Self::Not(inner)) => !inner.absorbed(&mut Vec::new(), step),
            (_, Self::Joined(decisive, members)) => {
                known.push((*decisive, members));
                let members = members.iter().map(|member| member.absorbed(known, step)).collect();
                known.pop();
                Self::join(*decisive, members)
            }
            _ => self.clone(),
        }
    }

    /// What is left after this cycle.
    pub fn after(&self, step: &mut Step<'_>) -> Self {
        match self {
            Self::Decided(_) => self.clone(),
            Self::Matches(ways) => match Sequence::advance(ways, step) {
                (false, ways) if !ways.is_empty() => Self::Matches(ways),
                (has_matched, _) => Self::Decided(has_matched),
            },
            &Self::Implies { ref ways, ref then, is_delayed, is_trigger } => {
                let (has_matched, ways) = Sequence::advance(ways, step);
                step.triggers += u64::from(has_matched && is_trigger);
                let owed = has_matched
                    .then(|| if is_delayed { Self::Coming(then.clone()) } else { then.after(step) });
                let rest = (!ways.is_empty()).then(|| Self::Implies {
                    ways,
                    then: then.clone(),
                    is_delayed,
                    is_trigger,
                });
                Self::all(owed.into_iter().chain(rest).collect())
            }
            Self::Coming(goal) => goal.after(step),
            Self::Until(both) => {
                Self::any(vec![both[1].after(step), Self::all(vec![both[0].after(step), self.clone()])])
            }
            Self::Eventually(goal) => Self::any(vec![goal.after(step), self.clone()]),
            Self::Not(goal) => !goal.after(step),
            Self::Joined(decisive, members) => {
                Self::join(*decisive, members.iter().map(|member| member.after(step)).collect())
            }
        }
    }

    /// Whether it holds if the run ends here: what is weak does, and what is strong does not.
    pub fn holds_at_the_end(&self) -> bool {
        match self {
            Self::Decided(holds) => *holds,
            Self::Matches(_) | Self::Implies { .. } | Self::Coming(_) | Self::Until(_) => true,
            Self::Eventually(_) => false,
            Self::Not(goal) => !goal.holds_at_the_end(),
            Self::Joined(true, members) => members.iter().any(Self::holds_at_the_end),
            Self::Joined(false, members) => members.iter().all(Self::holds_at_the_end),
        }
    }

    /// The same with other timers.
    pub fn retimed(&self, new: &mut dyn FnMut(Timer) -> Timer) -> Self {
        let mut each = |ways: &[Sequence]| ways.iter().map(|way| way.retimed(new)).collect();
        match self {
            Self::Matches(ways) => Self::Matches(each(ways)),
            &Self::Implies { ref ways, ref then, is_delayed, is_trigger } => {
                Self::Implies { ways: each(ways), then: then.clone(), is_delayed, is_trigger }
            }
            Self::Not(goal) => !goal.retimed(new),
            Self::Joined(decisive, members) => {
                Self::Joined(*decisive, members.iter().map(|member| member.retimed(new)).collect())
            }
            other => other.clone(),
        }
    }
}
