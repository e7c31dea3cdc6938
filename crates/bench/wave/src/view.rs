//! Ready views for GTKWave and Surfer.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::ops::Range;

use multiplus_rtl::{CYCLE_NS, Cycle, Format, Names, Signal};

use crate::names::TOP;
use crate::selection::Selection;
use crate::sink::wires;

/// The most signals that a view shows besides those of its story.
const MOST_OTHERS: usize = 200;
/// The window's size in pixels. It has room for 38 rows.
const WINDOW: &str = "1800 1000";
/// The width that the names and the waves share, and that of the names: alone, and with their values at a marker.
const PANES: u32 = 1480;
const NAMES: [u32; 2] = [400, 580];
/// GTKWave's green and orange, which neighbouring groups take in turn.
const COLOURS: [u8; 2] = [0, 2];

/// Signals that belong together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    /// What they show.
    pub title: String,
    /// Their names, without the outermost scope.
    pub signals: Vec<String>,
    /// The title of the fold that hides this group and its like neighbours, if it is hidden.
    pub fold: Option<String>,
}

impl Group {
    /// The fold of the wires that lie behind a story's rows. It is open if globs have asked for them.
    pub const WIRES: &str = "Raw wires";
}

/// Groups of traced signals, top to bottom, and the cycles to zoom on.
#[derive(Clone, Debug)]
pub struct View {
    groups: Vec<(Group, Vec<Signal>)>,
    clocks: Vec<String>,
    cycles: Range<Cycle>,
    /// All the cycles of the waveform.
    traced: Range<Cycle>,
    marker: Option<Cycle>,
}

impl View {
    /// The part of `story` that is in `selection`. If globs made the selection, the first of its
    /// other signals follow, glob by glob and scope by scope.
    pub fn new(story: &[Group], selection: &Selection) -> Self {
        let (clocks, traced) = selection.split_clocks();
        let told: HashSet<&str> = story.iter().flat_map(|group| &group.signals).map(String::as_str).collect();
        let by_name: HashMap<&str, &Signal> = traced
            .iter()
            .map(|signal| (local(signal), signal))
            .filter(|(name, _)| told.contains(name))
            .collect();
        let traced_of = |group: &Group| {
            group.signals.iter().filter_map(|name| by_name.get(name.as_str()).copied().cloned()).collect()
        };
        let mut groups: Vec<(Group, Vec<Signal>)> =
            story.iter().map(|group| (group.clone(), traced_of(group))).collect();
        groups.retain(|(_, signals)| !signals.is_empty());
        for (group, _) in groups.iter_mut().filter(|_| !selection.globs.is_empty()) {
            group.fold.take_if(|fold| fold == Group::WIRES);
        }

        let mut others: Vec<_> =
            selection.globs.iter().zip(traced).filter(|(_, signal)| !told.contains(local(signal))).collect();
        others.sort_by_key(|(glob, _)| **glob);
        others.truncate(MOST_OTHERS);
        for members in others.chunk_by(|(_, a), (_, b)| scope(a) == scope(b)) {
            let group = Group { title: scope(members[0].1).into(), signals: Vec::new(), fold: None };
            groups.push((group, members.iter().map(|&(_, signal)| signal.clone()).collect()));
        }
        Self {
            groups,
            clocks: clocks.iter().map(|clock| clock.name.clone()).collect(),
            cycles: 0..1,
            traced: 0..1,
            marker: None,
        }
    }

    /// Zooms on some of the `traced` cycles, with or without a marker on one.
    pub fn zoom(&mut self, cycles: Range<Cycle>, traced: Range<Cycle>, marker: Option<Cycle>) {
        (self.cycles, self.traced, self.marker) = (cycles, traced, marker);
    }

    /// GTKWave goes to the first time, at the same zoom, if its pane would reach past the last. How wide
    /// that is we cannot know, so cycles near the end are only sure to be seen if all are shown.
    fn gtkwave_cycles(&self) -> &Range<Cycle> {
        let Range { start, end } = self.cycles;
        let may_overshoot = start > self.traced.start && end + (end - start) / 4 > self.traced.end;
        if may_overshoot { &self.traced } else { &self.cycles }
    }

    /// The enumerations that the view shows.
    pub fn enumerations(&self) -> Vec<&'static Names> {
        let formats = self.groups.iter().flat_map(|(_, signals)| signals).map(|signal| signal.format);
        let mut all: Vec<_> = formats
            .filter_map(|format| if let Format::Named(names) = format { Some(names) } else { None })
            .collect();
        all.sort_by_key(|names| names.of);
        all.dedup();
        all
    }

    /// A GTKWave filter file that turns an enumeration's numbers into names.
    pub fn filter(names: &Names) -> String {
        names.values.iter().enumerate().map(|(code, name)| format!("{code} {name}\n")).collect()
    }

    /// A GTKWave save file called `savefile`, for `dumpfile`. A dump without strings needs `filters`, which
    /// gives the path of each enumeration's [`View::filter`].
    pub fn gtkw(&self, dumpfile: &str, savefile: &str, filters: Option<&dyn Fn(&Names) -> String>) -> String {
        let (cycles, (clocks, cycle)) = (self.gtkwave_cycles(), self.clocks.split_at(self.clocks.len() - 1));
        let nanoseconds = ((cycles.end - cycles.start).max(1) * CYCLE_NS) as f64;
        // GTKWave gives 200 pixels to each 2^-zoom units of time.
        let names = NAMES[usize::from(self.marker.is_some())];
        let zoom = -(nanoseconds * 200.0 / f64::from(PANES - names)).log2().max(0.0);
        let mut text = format!(
            "[dumpfile] \"{}\"\n[savefile] \"{}\"\n[timestart] {}\n[size] {WINDOW}\n*{zoom:.2} {}{}\n\
             [sst_expanded] 1\n[sst_width] 200\n[signals_width] {names}\n[treeopen] {TOP}.\n@28\n{}\n@24\n{}[63:0]\n",
            one_line(dumpfile),
            one_line(savefile),
            cycles.start * CYCLE_NS,
            self.marker.map_or("-1".into(), |cycle| (cycle * CYCLE_NS).to_string()),
            " -1".repeat(26),
            clocks.join("\n"),
            cycle[0],
        );
        let enumerations = self.enumerations();
        for groups in self.groups.chunk_by(|(a, _), (b, _)| a.fold == b.fold) {
            let fold = groups[0].0.fold.as_deref().map(one_line);
            text.extend(fold.iter().map(|fold| format!("@c00200\n-{fold}\n")));
            for ((group, signals), colour) in groups.iter().zip(COLOURS.iter().cycle()) {
                let _ = writeln!(text, "@200\n-{}", one_line(&group.title));
                for (signal, label) in signals.iter().zip(labels(signals)) {
                    let Signal { name, width, format } = signal;
                    let (flags, width) = match (format, filters) {
                        (Format::Named(names), Some(path)) => {
                            let number = 1 + enumerations.partition_point(|other| other.of < names.of);
                            (format!("2024\n^{number} {}", one_line(&path(names))), wires(signal))
                        }
                        (Format::Text(_), Some(_)) => ("820".into(), wires(signal)),
                        (Format::Named(_) | Format::Text(_), None) => ("20".into(), 1),
                        (Format::Binary, _) => ("28".into(), *width),
                        (Format::Hex, _) => ("22".into(), *width),
                        (Format::Decimal, _) => ("24".into(), *width),
                    };
                    let range = if width > 1 { format!("[{}:0]", width - 1) } else { String::new() };
                    let _ = writeln!(text, "@{flags}\n[color] {colour}\n+{{{label}}} {name}{range}");
                }
            }
            text.extend(fold.iter().map(|fold| format!("@1401200\n-{fold}\n")));
        }
        text
    }

    /// A Surfer command file.
    pub fn surfer(&self) -> String {
        let mut text: String = self.clocks.iter().map(|clock| format!("variable_add {clock}\n")).collect();
        for (group, signals) in &self.groups {
            // A divider's name is one word, and `;` and `#` would end the command.
            let words: Vec<&str> = group
                .title
                .split(|letter: char| !letter.is_alphanumeric())
                .filter(|word| !word.is_empty())
                .collect();
            let _ = writeln!(text, "divider_add {}", words.join("_"));
            text.extend(signals.iter().map(|signal| format!("variable_add {}\n", signal.name)));
        }
        // Times have no unit, and so are the dump's. A Surfer that lacks `zoom_to` passes over it.
        text += "zoom_fit\n";
        if self.cycles != (0..self.traced.end) {
            let _ = writeln!(text, "zoom_to {} {}", self.cycles.start * CYCLE_NS, self.cycles.end * CYCLE_NS);
        }
        text.extend(self.marker.map(|cycle| format!("cursor_set {}\n", cycle * CYCLE_NS)));
        text
    }
}

/// A signal's name without the outermost scope.
fn local(signal: &Signal) -> &str {
    &signal.name[TOP.len() + 1..]
}

fn scope(signal: &Signal) -> &str {
    local(signal).rsplit_once('.').map_or(TOP, |(scope, _)| scope)
}

/// The end of each name, without the scopes that all share. Of a name or alias with dots, GTKWave
/// shows only the last level, and half of those are `state`.
fn labels(signals: &[Signal]) -> impl Iterator<Item = String> {
    let first = &signals[0].name;
    let is_shared = |&end: &usize| {
        signals.len() > 1 && signals.iter().all(|signal| signal.name.starts_with(&first[..end]))
    };
    let shared = first.match_indices('.').map(|(dot, _)| dot + 1).take_while(is_shared).last().unwrap_or(0);
    signals.iter().map(move |signal| {
        let levels: Vec<&str> = signal.name[shared..].split('.').collect();
        levels[levels.len().saturating_sub(3)..].join("/")
    })
}

/// A save file is read line by line, so text in it must not start a line of its own.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, "?")
}
