//! Attempts that move together, so that a condition which holds for long costs no more than a pulse.

use smallvec::SmallVec;

use super::sequence::Timer;
use super::states::StateId;

/// A cycle of the clock that a property follows.
pub(crate) type Tick = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Deadline {
    /// That of the cohort's first attempt.
    pub at: Tick,
    /// Each further attempt's is a tick later. Otherwise they share it.
    pub is_staggered: bool,
}

/// Attempts in one state. If a deadline is staggered, they began in consecutive ticks.
#[derive(Clone, Debug)]
pub(super) struct Cohort {
    pub state: StateId,
    pub count: u64,
    /// When the first began.
    pub since: Tick,
    pub deadlines: SmallVec<[Deadline; 1]>,
}

impl Cohort {
    /// The timers that ring for its first attempt.
    #[inline]
    pub fn ringing(&self, now: Tick) -> SmallVec<[usize; 2]> {
        let mut ringing = SmallVec::new();
        for (place, deadline) in self.deadlines.iter().enumerate() {
            if deadline.at == now {
                ringing.push(place);
            }
        }
        ringing
    }

    /// Gives up its first attempt, if a timer rings for that alone.
    #[inline]
    pub fn split(&mut self, now: Tick) -> Option<Self> {
        self.deadlines.iter().find(|deadline| deadline.is_staggered && deadline.at == now)?;
        let mut first = Self { count: 1, ..self.clone() };
        (self.count, self.since) = (self.count - 1, self.since + 1);
        for (own, firsts) in self.deadlines.iter_mut().zip(&mut first.deadlines) {
            own.at += u64::from(own.is_staggered);
            own.is_staggered &= self.count > 1;
            firsts.is_staggered = false;
        }
        Some(first)
    }

    #[inline]
    pub fn enter(&mut self, state: StateId, timers: &[Timer], now: Tick) {
        let deadline = |timer: &Timer| match *timer {
            Timer::Running(place) => self.deadlines[place],
            Timer::Set(ticks) => Deadline { at: now + ticks, is_staggered: false },
        };
        (self.state, self.deadlines) = (state, timers.iter().map(deadline).collect());
    }

    /// Takes in a cohort that began later, if the two can be one.
    #[inline]
    pub fn absorb(&mut self, later: &Self) -> bool {
        let follows = later.since == self.since + self.count;
        let fits = |(own, other): (&Deadline, &Deadline)| {
            let may_stagger = |deadline: &Deadline, count| deadline.is_staggered || count == 1;
            match other.at == own.at {
                true => !own.is_staggered && !other.is_staggered,
                false => {
                    follows
                        && other.at == own.at + self.count
                        && may_stagger(own, self.count)
                        && may_stagger(other, later.count)
                }
            }
        };
        let is_one = self.state == later.state && self.deadlines.iter().zip(&later.deadlines).all(fits);
        if is_one {
            self.count += later.count;
            self.deadlines
                .iter_mut()
                .zip(&later.deadlines)
                .for_each(|(own, other)| own.is_staggered = own.at != other.at);
        }
        is_one
    }
}
