//! Corners by name, and which have been reached.

use std::fmt::{self, Display};

/// The missed corners of one group that a report names.
const NAMED: usize = 3;
/// The messages or grants of a long run.
const LONG_RUN: u64 = 10_000;
/// The cycles of a long wait: beyond any 8-bit counter.
pub(super) const LONG: u32 = 256;

/// Finds corners in the pins of a block with these wires. Its default is for a block at reset.
pub trait Survey<In, Out>: Default {
    /// Its corners, with none reached.
    fn corners() -> Corners;

    /// Looks at one cycle. It must see them all.
    fn sample(&mut self, inputs: &In, outputs: &Out, corners: &mut Corners);
}

#[derive(Clone, Debug)]
pub(super) struct Group {
    title: &'static str,
    points: Vec<(String, bool)>,
}

impl Group {
    pub fn new(title: &'static str, names: impl IntoIterator<Item = impl Display>) -> Self {
        Self { title, points: names.into_iter().map(|name| (name.to_string(), false)).collect() }
    }

    /// Each of `first` with each of `second`, which varies faster.
    pub fn crossed(
        title: &'static str,
        first: impl IntoIterator<Item = impl Display>,
        second: &[&str],
    ) -> Self {
        let pairs =
            first.into_iter().flat_map(|one| second.iter().map(move |other| format!("{one} {other}")));
        Self::new(title, pairs)
    }

    fn missed(&self) -> impl Iterator<Item = &str> {
        self.points.iter().filter(|(_, is_reached)| !is_reached).map(|(name, _)| name.as_str())
    }
}

/// The corners of one kind of block. It displays as a row for each group.
#[derive(Clone, Debug)]
pub struct Corners {
    /// The last is about the run as a whole.
    groups: Vec<Group>,
    unbroken: u64,
    longest: u64,
    completed: u64,
}

impl Corners {
    /// `work` is what the block completes, in the plural.
    pub(super) fn new(mut groups: Vec<Group>, work: &str) -> Self {
        groups.push(Group::new(
            "run",
            ["a reset in mid-traffic".into(), format!("{LONG_RUN} {work} without a reset")],
        ));
        Self { groups, unbroken: 0, longest: 0, completed: 0 }
    }

    #[inline]
    pub(super) fn reach(&mut self, group: usize, point: usize) {
        self.groups[group].points[point].1 = true;
    }

    #[inline]
    pub(super) fn reach_if(&mut self, is_reached: bool, group: usize, point: usize) {
        if is_reached {
            self.reach(group, point);
        }
    }

    /// Counts a message or a grant.
    pub(super) fn complete(&mut self) {
        (self.unbroken, self.completed) = (self.unbroken + 1, self.completed + 1);
        self.longest = self.longest.max(self.unbroken);
        self.reach_if(self.unbroken == LONG_RUN, self.groups.len() - 1, 1);
    }

    /// Notes a reset, and whether the block `was_busy`.
    pub fn reset(&mut self, was_busy: bool) {
        self.unbroken = 0;
        self.reach_if(was_busy, self.groups.len() - 1, 0);
    }

    /// The messages or grants in all, and the most between two resets.
    pub fn completed(&self) -> (u64, u64) {
        (self.completed, self.longest)
    }

    /// How many corners there are.
    pub fn total(&self) -> usize {
        self.groups.iter().map(|group| group.points.len()).sum()
    }

    /// Those that were not reached, as `group: corner`.
    pub fn missed(&self) -> Vec<String> {
        let of =
            |group: &Group| group.missed().map(|name| format!("{}: {name}", group.title)).collect::<Vec<_>>();
        self.groups.iter().flat_map(of).collect()
    }
}

impl Display for Corners {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "corners: {} of {} reached", self.total() - self.missed().len(), self.total())?;
        for group in &self.groups {
            let (missed, all): (Vec<_>, _) = (group.missed().collect(), group.points.len());
            write!(out, "\n  {:<14}{:>3} of {all}", group.title, all - missed.len())?;
            if !missed.is_empty() {
                let gap = " ".repeat(3_usize.saturating_sub(all.ilog10() as usize));
                write!(out, "{gap} missed: {}", missed[..missed.len().min(NAMED)].join("; "))?;
            }
            if missed.len() > NAMED {
                write!(out, "; and {} more", missed.len() - NAMED)?;
            }
        }
        Ok(())
    }
}

/// Counts the cycles for which something has held without a break.
#[inline]
pub(super) fn streak(cycles: &mut u32, holds: bool) -> u32 {
    *cycles = if holds { cycles.saturating_add(1) } else { 0 };
    *cycles
}
