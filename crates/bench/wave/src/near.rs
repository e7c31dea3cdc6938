//! Suggestions for a name or glob that matches nothing.

use std::collections::HashMap;
use std::ops::ControlFlow;

use multiplus_rtl::Design;

use crate::names::{TOP, visit_signals};

/// Suggestions are sought among this many names, which is all of the full machine's.
const POOL: usize = 400_000;
/// A word that is less like a level than this has nothing to do with it.
const LEAST_LIKENESS: f64 = 0.5;
const MOST_NAMES: usize = 3;
const MOST_MEMBERS: usize = 12;

/// Globs and names, each of which matches something, that are like `glob`.
pub(crate) fn near(design: &dyn Design, glob: &str) -> Vec<String> {
    let glob: String = glob.to_lowercase().chars().take(200).collect();
    let words: Vec<&str> =
        glob.split(['.', '*', '/']).filter(|word| !word.is_empty() && *word != TOP).take(8).collect();
    let mut likeness = HashMap::<String, Vec<f64>>::new();
    // A score, a name, and which of its levels are like a word.
    let mut best: Vec<(f64, String, Vec<usize>)> = Vec::new();
    visit_names(design, |name| {
        let mut found = vec![(0.0, None); words.len()];
        for (place, level) in name.split('.').enumerate() {
            if !likeness.contains_key(level) {
                let like = |word: &&str| strsim::normalized_damerau_levenshtein(word, level);
                likeness.insert(level.to_owned(), words.iter().map(like).collect());
            }
            for (found, &like) in found.iter_mut().zip(&likeness[level]) {
                if like > found.0 && like >= LEAST_LIKENESS {
                    *found = (like, Some(place));
                }
            }
        }
        let score = found.iter().map(|(like, _)| like).sum::<f64>();
        let rank = best.partition_point(|(better, ..)| *better >= score);
        if rank < MOST_NAMES {
            let levels: Vec<usize> = found.iter().filter_map(|(_, place)| *place).collect();
            let depth = levels.iter().max().map_or(0, |deepest| deepest + 1);
            let name = name.split('.').take(depth).collect::<Vec<_>>().join(".");
            if best.iter().all(|(_, known, _)| *known != name) {
                best.insert(rank, (score, name, levels));
                best.truncate(MOST_NAMES);
            }
        }
    });
    let Some((_, nearest, levels)) = best.first() else { return Vec::new() };
    if levels.len() < words.len().max(1) {
        return members(design, nearest);
    }
    // The levels that the user left out are most likely meant to be any.
    let mut general: Vec<&str> = (nearest.split('.').enumerate())
        .map(|(place, level)| if levels.contains(&place) { level } else { "*" })
        .collect();
    general.dedup_by(|a, b| *a == "*" && *b == "*");
    let general = Some(general.join(".")).filter(|general| general != nearest);
    general.into_iter().chain(best.into_iter().map(|(_, name, _)| name)).collect()
}

/// What there is in `scope`: the first of each numbered kind. A signal stands for itself.
fn members(design: &dyn Design, scope: &str) -> Vec<String> {
    let prefix = if scope.is_empty() { String::new() } else { format!("{scope}.") };
    let kind = |member: &str| member.trim_end_matches(|letter: char| letter.is_ascii_digit()).to_owned();
    let mut members: Vec<String> = Vec::new();
    let mut last = String::new();
    visit_names(design, |name| {
        let Some(level) = name.strip_prefix(&prefix).and_then(|rest| rest.split('.').next()) else { return };
        if level != last && members.len() < MOST_MEMBERS {
            last = level.to_owned();
            let member = format!("{prefix}{level}");
            if members.iter().all(|known| kind(known) != kind(&member)) {
                members.push(member);
            }
        }
    });
    if members.is_empty() { vec![scope.to_owned()] } else { members }
}

/// Visits the names of the pool, without the outermost scope.
fn visit_names(design: &dyn Design, mut visit: impl FnMut(&str)) {
    let mut seen = 0;
    let _ = visit_signals(design, |signal| {
        visit(&signal.name[TOP.len() + 1..]);
        seen += 1;
        if seen < POOL { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
}
