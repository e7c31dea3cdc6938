//! Ready views for GTKWave and Surfer.

use std::collections::HashMap;
use std::fmt::Write;
use std::ops::Range;

use multiplus_rtl::{CYCLE_NS, Cycle, Format, Names, Signal};

use crate::{Selection, TOP};

/// The most signals that a view shows besides those of its story.
const MOST_OTHERS: usize = 200;
/// The width of the wave pane in a window of 1600 by 1000, in pixels.
const PANE: f64 = 1100.0;

/// Signals that belong together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    /// What they show.
    pub title: String,
    /// Their names, without the outermost scope.
    pub signals: Vec<String>,
    /// Whether GTKWave shows the group unfolded.
    pub open: bool,
}

/// Groups of traced signals, top to bottom, and the cycles to zoom on.
#[derive(Clone, Debug)]
pub struct View {
    groups: Vec<(Group, Vec<Signal>)>,
    clock: Signal,
    cycles: Range<Cycle>,
}

impl View {
    /// The part of `story` that is in `selection`. With `others`, the first of the remaining
    /// signals follow.
    pub fn new(story: &[Group], selection: &Selection, others: bool) -> Self {
        let (clock, traced) = (&selection.signals()[0], &selection.signals()[1..]);
        let by_name: HashMap<&str, &Signal> =
            traced.iter().map(|signal| (&signal.name[TOP.len() + 1..], signal)).collect();
        let traced_of = |group: &Group| {
            group.signals.iter().filter_map(|name| by_name.get(name.as_str()).copied().cloned()).collect()
        };
        let mut groups: Vec<(Group, Vec<Signal>)> =
            story.iter().map(|group| (group.clone(), traced_of(group))).collect();
        if others {
            let untold = traced.iter().filter(|signal| groups.iter().all(|(_, told)| !told.contains(signal)));
            let untold = untold.take(MOST_OTHERS).cloned().collect();
            groups.push((
                Group { title: "Other traced signals".into(), signals: Vec::new(), open: true },
                untold,
            ));
        }
        groups.retain(|(_, signals)| !signals.is_empty());
        Self { groups, clock: clock.clone(), cycles: 0..1 }
    }

    /// Zooms on these cycles.
    pub fn zoom(&mut self, cycles: Range<Cycle>) {
        self.cycles = cycles;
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

    /// A GTKWave save file called `savefile`, for `dumpfile`. An FST dump needs `filters`, which
    /// gives the path of each enumeration's [`View::filter`].
    pub fn gtkw(&self, dumpfile: &str, savefile: &str, filters: Option<&dyn Fn(&Names) -> String>) -> String {
        let nanoseconds = ((self.cycles.end - self.cycles.start).max(1) * CYCLE_NS) as f64;
        // GTKWave gives 200 pixels to each 2^-zoom units of time.
        let zoom = -(nanoseconds * 200.0 / PANE).log2().max(0.0);
        let mut text = format!(
            "[dumpfile] \"{}\"\n[savefile] \"{}\"\n[timestart] {}\n[size] 1600 1000\n*{zoom:.2} -1{}\n\
             [sst_expanded] 0\n[sst_width] 200\n[signals_width] 320\n[treeopen] {TOP}.\n@28\n{}\n",
            one_line(dumpfile),
            one_line(savefile),
            self.cycles.start * CYCLE_NS,
            " -1".repeat(26),
            self.clock.name,
        );
        let enumerations = self.enumerations();
        for (Group { title, open, .. }, signals) in &self.groups {
            let (begin, end) = if *open { ("800200", "1000200") } else { ("c00200", "1401200") };
            let _ = writeln!(text, "@{begin}\n-{}", one_line(title));
            for Signal { name, width, format } in signals {
                let range = if *width > 1 { format!("[{}:0]", width - 1) } else { String::new() };
                let _ = match (format, filters) {
                    (Format::Named(names), Some(path)) => {
                        let number = 1 + enumerations.partition_point(|other| other.of < names.of);
                        writeln!(text, "@2024\n^{number} {}\n{name}{range}", one_line(&path(names)))
                    }
                    (Format::Named(_), None) => writeln!(text, "@20\n{name}"),
                    (Format::Binary, _) => writeln!(text, "@28\n{name}{range}"),
                    (Format::Hex, _) => writeln!(text, "@22\n{name}{range}"),
                    (Format::Decimal, _) => writeln!(text, "@24\n{name}{range}"),
                };
            }
            let _ = writeln!(text, "@{end}\n-{}", one_line(title));
        }
        text
    }

    /// A Surfer command file.
    pub fn surfer(&self) -> String {
        let mut text = format!("variable_add {}\n", self.clock.name);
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
        text + "zoom_fit\n"
    }
}

/// A save file is read line by line, so text in it must not start a line of its own.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, "?")
}
