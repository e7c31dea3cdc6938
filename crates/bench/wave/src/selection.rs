//! Which signals are traced.

use std::fmt;

use bitvec::vec::BitVec;
use globset::{GlobBuilder, GlobSetBuilder};
use multiplus_rtl::{Design, Probe, Signal};

use crate::names::{TOP, clocks, describe};
use crate::near::near;

/// The most signals in one waveform.
pub const MAX_SIGNALS: usize = 2_000_000;

/// Why no selection could be made.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SelectionError {
    /// A glob is malformed.
    Malformed {
        /// The glob.
        glob: String,
        /// What is wrong with it.
        cause: String,
    },
    /// A glob matches no signal and no scope.
    Unmatched {
        /// The glob.
        glob: String,
        /// Names that are like it.
        near: Vec<String>,
    },
    /// More than [`MAX_SIGNALS`] match.
    TooMany,
}

impl fmt::Display for SelectionError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed { glob, cause } => write!(formatter, "the glob {glob:?} is malformed: {cause}"),
            Self::Unmatched { glob, near } => {
                write!(formatter, "{glob:?} matches no signal; near names are:")?;
                near.iter().try_for_each(|name| write!(formatter, "\n  {name}"))
            }
            Self::TooMany => {
                write!(formatter, "a waveform holds at most {MAX_SIGNALS} signals; select fewer")
            }
        }
    }
}

impl std::error::Error for SelectionError {}

/// The traced signals of one block.
#[derive(Clone, Debug)]
pub(crate) struct Traced {
    pub block: usize,
    /// Which of the block's signals, in the order that it probes them.
    pub picked: BitVec,
    /// The place of the first among [`Selection::signals`].
    pub first: usize,
    /// Its word and lane, if it is a lane.
    pub lane: Option<(usize, usize)>,
}

/// A choice of signals. It begins with the clock, any faster network clock, and the number of the cycle.
#[derive(Clone, Debug)]
pub struct Selection {
    pub(crate) blocks: Vec<Traced>,
    /// The same of the design's [rows](Design::rows).
    pub(crate) rows: Vec<Traced>,
    signals: Vec<Signal>,
    /// Cycles of the network's clock in each of the main clock.
    pub(crate) clock_ratio: u8,
    /// For each signal but the clocks, the first glob that matches it. Empty if globs did not choose.
    pub(crate) globs: Vec<u32>,
}

impl Selection {
    /// The signals that any glob matches, and all those in a scope that one matches.
    /// `*` stands for any run of characters, dots included.
    pub fn matching(design: &dyn Design, globs: &[String]) -> Result<Self, SelectionError> {
        let malformed = |glob: &str, error: globset::Error| SelectionError::Malformed {
            glob: glob.to_owned(),
            // It may quote the glob's characters, as the ends of a range.
            cause: error.kind().to_string().replace(char::is_control, "\u{fffd}"),
        };
        let (mut builder, mut stems) = (GlobSetBuilder::new(), Vec::new());
        for glob in globs {
            let name = without_range(glob.trim());
            let stem = name.split(['*', '?', '[', '{', '\\']).next().unwrap_or_default().to_lowercase();
            stems.extend([format!("{TOP}.{stem}"), stem]);
            for pattern in
                [name.to_owned(), format!("{name}.*"), format!("{TOP}.{name}"), format!("{TOP}.{name}.*")]
            {
                let pattern = GlobBuilder::new(&pattern).case_insensitive(true).build();
                builder.add(pattern.map_err(|error| malformed(glob, error))?);
            }
        }
        let set = builder.build().map_err(|error| malformed(&globs.join(" "), error))?;
        let (mut used, mut matches, mut firsts) = (vec![false; globs.len()], Vec::new(), Vec::new());
        let mut first_match = |name: &str| {
            set.matches_into(name, &mut matches);
            matches.iter().for_each(|pattern| used[pattern / 4] = true);
            matches.iter().min().map(|pattern| (pattern / 4) as u32)
        };
        clocks(design).for_each(|clock| _ = first_match(&clock.name));
        // The largest fabric has millions of signals, so blocks that no glob can reach are not named.
        let may_match = |path: &str| {
            let path = format!("{TOP}.{path}.").to_lowercase();
            stems.iter().any(|stem| path.starts_with(stem) || stem.starts_with(&path))
        };
        let is_picked =
            |name: &str| set.is_match(name) && first_match(name).inspect(|&glob| firsts.push(glob)).is_some();
        let selection = Self::choose(design, may_match, is_picked)?;
        match used.iter().position(|used| !used) {
            Some(unused) => Err(SelectionError::Unmatched {
                glob: globs[unused].clone(),
                near: near(design, &globs[unused]),
            }),
            None => Ok(Self { globs: firsts, ..selection }),
        }
    }

    /// Of the blocks whose path `has_block` accepts, the signals whose full name `has_signal` does.
    pub fn choose(
        design: &dyn Design,
        mut has_block: impl FnMut(&str) -> bool,
        mut has_signal: impl FnMut(&str) -> bool,
    ) -> Result<Self, SelectionError> {
        let mut selection = Self {
            blocks: Vec::new(),
            rows: Vec::new(),
            signals: clocks(design).collect(),
            clock_ratio: design.clock_phase().1,
            globs: Vec::new(),
        };
        let mut probe = Probe::describing();
        for block in 0..design.blocks() {
            let path = design.path(block);
            if !has_block(&path) {
                continue;
            }
            for (layer, chosen) in
                [(design.rows(), &mut selection.rows), (Some(design), &mut selection.blocks)]
            {
                let Some(layer) = layer else { continue };
                let (first, lane) = (selection.signals.len(), layer.lane_of(block));
                let mut traced = Traced { block, picked: BitVec::new(), first, lane };
                for signal in describe(layer, block, &path, &mut probe) {
                    let picked = has_signal(&signal.name);
                    traced.picked.push(picked);
                    selection.signals.extend(picked.then_some(signal));
                }
                chosen.extend(traced.picked.any().then_some(traced));
            }
            if selection.signals.len() > MAX_SIGNALS {
                return Err(SelectionError::TooMany);
            }
        }
        Ok(selection)
    }

    /// The signals, under their full names.
    pub fn signals(&self) -> &[Signal] {
        &self.signals
    }

    /// Each [row](Design::rows) that it has: its block, and its place in the probe of that.
    pub fn rows(&self) -> impl Iterator<Item = (usize, usize)> {
        self.rows.iter().flat_map(|traced| traced.picked.iter_ones().map(|place| (traced.block, place)))
    }

    /// The clocks and the cycle, and the other signals.
    pub(crate) fn split_clocks(&self) -> (&[Signal], &[Signal]) {
        self.signals.split_at(2 + usize::from(self.clock_ratio > 1))
    }
}

/// A name as a viewer shows it, without the `[8:0]` at its end.
fn without_range(name: &str) -> &str {
    name.strip_suffix(":0]").and_then(|name| name.rsplit_once('[')).map_or(name, |(name, _)| name)
}

/// The signal called `name`: its block, its place in the probe of that block, and its description.
pub fn find_signal(design: &dyn Design, name: &str) -> Result<(usize, usize, Signal), SelectionError> {
    let within = name.strip_prefix(TOP).and_then(|name| name.strip_prefix('.')).unwrap_or(name);
    let mut probe = Probe::describing();
    for block in 0..design.blocks() {
        let Some(local) = within.strip_prefix(&design.path(block)).and_then(|name| name.strip_prefix('.'))
        else {
            continue;
        };
        probe.clear();
        design.probe(block, &mut probe);
        if let Some(index) = probe.signals().iter().position(|signal| signal.name == local) {
            return Ok((block, index, probe.signals()[index].clone()));
        }
    }
    Err(SelectionError::Unmatched { glob: name.to_owned(), near: near(design, name) })
}
