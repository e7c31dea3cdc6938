//! What an import found, as text and as JSON.

use std::fmt;

use multiplus_input::printable;
use serde::Serialize;

/// One trace's references, as cachegrind counts them: one that modifies is a load, and one that spans two lines misses once at most.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[expect(missing_docs)]
pub struct Counts {
    pub trace: String,
    pub node: usize,
    pub instructions: u64,
    pub instruction_misses: u64,
    pub loads: u64,
    pub load_misses: u64,
    pub stores: u64,
    pub store_misses: u64,
    /// Its rows in the replay, and how many of those go to other nodes of its cluster and to other clusters.
    pub accesses: u64,
    pub to_cluster: u64,
    pub to_remote: u64,
    /// The cycles for which it computes.
    pub cycles: u64,
}

/// What an import found. It displays as `multiplus import` prints it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The settings, in words.
    pub model: String,
    /// In the order given.
    pub traces: Vec<Counts>,
    /// The rows of the replay.
    pub accesses: u64,
    /// The pages that they use.
    pub pages: u64,
    /// Those that found their node full, and went to the next with room.
    pub spilled_pages: u64,
    /// The lines of Dinero's `din` that have more than a label and an address.
    pub remarked_lines: u64,
}

impl Summary {
    /// As one JSON object.
    pub fn to_json(&self) -> String {
        let mut json = serde_json::json!(self);
        json["passed"] = true.into();
        format!("{json:#}")
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}\n", self.model)?;
        writeln!(
            out,
            "node instructions    misses      loads    misses     stores    misses   accesses  cluster   remote  trace"
        )?;
        for own in &self.traces {
            write!(out, "{:>4} {:>12} {:>9}", own.node, own.instructions, own.instruction_misses)?;
            write!(
                out,
                " {:>10} {:>9} {:>10} {:>9}",
                own.loads, own.load_misses, own.stores, own.store_misses
            )?;
            writeln!(
                out,
                " {:>10} {:>8} {:>8}  {}",
                own.accesses,
                own.to_cluster,
                own.to_remote,
                printable(&own.trace)
            )?;
        }
        write!(out, "\naccesses: {}; pages: {}", self.accesses, self.pages)?;
        if self.spilled_pages > 0 {
            write!(out, ", of which {} found their node full and went to the next", self.spilled_pages)?;
        }
        if self.traces.iter().all(|own| own.to_cluster + own.to_remote == 0) {
            write!(
                out,
                "\nevery access stays in its own node; --map interleave would use the buses and networks"
            )?;
        }
        if self.remarked_lines > 0 {
            let lines = self.remarked_lines;
            write!(
                out,
                "\nwhat follows the address is ignored in {lines} lines, as Dinero does; a size needs the label r, w or i"
            )?;
        }
        Ok(())
    }
}
