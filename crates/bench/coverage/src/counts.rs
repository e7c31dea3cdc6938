//! The points that have been seen.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use multiplus_input::{Error, printable, quoted, read_text, suggest};

use crate::points::{COVERS, plan};

/// By format. The first has no counts, and only the last has points that do not count.
const FILE_HEADERS: [&str; 3] = ["multiplus coverage 1", "multiplus coverage 2", "multiplus coverage 3"];
const BEFORE_REASON: &str = " // ";

fn split(point: &str) -> (&str, &str) {
    point.split_once(": ").unwrap_or_default()
}

/// The points that have been seen, and how often. It displays as a table, with the points that are
/// missed; or with `{:#}`, as a list of every point and its hits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// Only a user's covers are here without a hit.
    seen: BTreeMap<String, u64>,
    /// Those that the hardware of no run has.
    absent: BTreeSet<String>,
    /// Each with its reason.
    excluded: BTreeMap<String, String>,
}

impl Coverage {
    /// Reads a file of what [`Coverage::to_text`] wrote.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Self::from_text(&read_text(path, 1)?, path.display())
    }

    /// The same of text, which errors call `name`.
    pub fn from_text(text: &str, name: impl fmt::Display) -> Result<Self, Error> {
        let mut lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
        let error = |line: usize, cause: String| Error::new(format_args!("{name}:{line}"), cause);
        let (first, header) = lines.next().unwrap_or((1, ""));
        if !FILE_HEADERS.contains(&header) {
            return Err(error(first, format!("expected `{}`, not {}", FILE_HEADERS[1], quoted(header))));
        }
        let mut coverage = Self::default();
        for (number, line) in lines {
            let (word, rest) = line.split_once([' ', '\t']).unwrap_or_default();
            match (word, word.parse(), rest.trim().split_once(BEFORE_REASON)) {
                _ if header == FILE_HEADERS[0] => coverage.add(line.into(), 1),
                (_, Ok(hits), _) => coverage.add(rest.trim().into(), hits),
                ("absent", ..) => _ = coverage.absent.insert(rest.trim().into()),
                ("excluded", _, Some((point, reason))) => {
                    _ = coverage.excluded.insert(point.into(), reason.into())
                }
                _ => {
                    return Err(error(number, format!("expected a count and a point, not {}", quoted(line))));
                }
            }
        }
        Ok(coverage)
    }

    /// A line that gives the format's version, and then one for each point seen, after its hits; and one
    /// for each that does not count.
    pub fn to_text(&self) -> String {
        let seen = self.seen.iter().map(|(point, hits)| format!("{hits} {point}\n"));
        let absent = self.absent.iter().map(|point| format!("absent {point}\n"));
        let excluded =
            self.excluded.iter().map(|(point, reason)| format!("excluded {point}{BEFORE_REASON}{reason}\n"));
        let header = FILE_HEADERS[if self.absent.is_empty() && self.excluded.is_empty() { 1 } else { 2 }];
        format!("{header}\n{}", String::from_iter(seen.chain(absent).chain(excluded)))
    }

    /// Counts more hits of a point. A user's [cover](crate::cover) is a point even with none.
    pub fn add(&mut self, point: String, hits: u64) {
        if hits > 0 || split(&point).0 == COVERS {
            let all = self.seen.entry(point).or_default();
            *all = all.saturating_add(hits);
        }
    }

    /// Adds what another run saw. A point stays absent only if it is absent from both.
    pub fn merge(&mut self, other: Self) {
        if *self == Self::default() {
            return *self = other;
        }
        self.absent.retain(|point| other.absent.contains(point));
        self.excluded.extend(other.excluded);
        other.seen.into_iter().for_each(|(point, hits)| self.add(point, hits));
    }

    /// Says which points the hardware cannot reach, by their group and the rest of their name.
    pub fn set_absent(&mut self, is_absent: impl Fn(&str, &str) -> bool) {
        self.absent = plan().into_iter().filter(|point| is_absent(split(point).0, split(point).1)).collect();
    }

    /// Those points.
    pub fn absent(&self) -> impl Iterator<Item = &str> {
        self.absent.iter().map(String::as_str)
    }

    /// Has a point, or each of a group, not count as missed. The error says what else the name could be.
    pub fn exclude(&mut self, name: &str, reason: &str) -> Result<(), String> {
        let points = self.points();
        let named = Vec::from_iter(points.iter().filter(|point| *point == name || split(point).0 == name));
        let reason = reason.split_whitespace().collect::<Vec<_>>().join(" ");
        self.excluded.extend(named.iter().map(|&point| (point.clone(), reason.clone())));
        if !named.is_empty() {
            return Ok(());
        }
        let own =
            Vec::from_iter(points.iter().map(String::as_str).filter(|point| split(point).0 == split(name).0));
        let groups = BTreeSet::from_iter(points.iter().map(|point| split(point).0));
        let hint = if own.is_empty() { suggest(name, groups) } else { suggest(name, own) };
        Err(format!("{} is no point and no group; {hint}", quoted(name)))
    }

    /// How often a point was reached, such as `MasterState: DATA -> DATA_END`.
    pub fn hits(&self, point: &str) -> u64 {
        self.seen.get(point).copied().unwrap_or(0)
    }

    /// The model's points, and then the user's covers.
    fn points(&self) -> Vec<String> {
        plan().into_iter().chain(self.seen.keys().filter(|point| split(point).0 == COVERS).cloned()).collect()
    }

    /// What has been seen always counts.
    fn counts(&self, point: &str) -> bool {
        self.hits(point) > 0 || !self.absent.contains(point) && !self.excluded.contains_key(point)
    }

    /// The points that have not been seen, but for those that are absent or excluded.
    pub fn missed(&self) -> Vec<String> {
        self.points().into_iter().filter(|point| self.hits(point) == 0 && self.counts(point)).collect()
    }

    /// What was seen though the hardware should never do it.
    pub fn unplanned(&self) -> Vec<String> {
        let points = self.points();
        self.seen.keys().filter(|point| !points.contains(point)).cloned().collect()
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (plan, others): (Vec<_>, Vec<_>) =
            self.points().into_iter().partition(|point| self.counts(point));
        for points in plan.chunk_by(|a, b| split(a).0 == split(b).0) {
            let missed = Vec::from_iter(
                points.iter().filter(|point| self.hits(point) == 0).map(|point| printable(split(point).1)),
            );
            let list =
                if missed.is_empty() { String::new() } else { format!("  missed: {}", missed.join(", ")) };
            let (group, all) = (split(&points[0]).0, points.len());
            let hits: u128 = points.iter().map(|point| u128::from(self.hits(point))).sum();
            match out.alternate() {
                true => points
                    .iter()
                    .try_for_each(|point| writeln!(out, "{:>12} {}", self.hits(point), printable(point)))?,
                false => {
                    writeln!(out, "{group:<16}{:>3} of {all:>2} {hits:>11} hits{list}", all - missed.len())?
                }
            }
        }
        self.unplanned().iter().try_for_each(|point| writeln!(out, "not in the plan: {}", quoted(point)))?;
        for (point, reason) in self.excluded.iter().filter(|(point, _)| !self.absent.contains(*point)) {
            let remark = if self.hits(point) > 0 { ", but hit" } else { "" };
            writeln!(out, "excluded{remark}: {}", printable(&format!("{point} ({reason})")))?;
        }
        match others.iter().filter(|point| self.absent.contains(*point)).count() {
            0 => {}
            absent => writeln!(out, "not counted: {absent} points that this hardware does not have")?,
        }
        let covered = plan.len() - self.missed().len();
        let percent = 100.0 * covered as f64 / plan.len().max(1) as f64;
        write!(out, "coverage: {covered} of {} points, {percent:.1}%", plan.len())
    }
}
