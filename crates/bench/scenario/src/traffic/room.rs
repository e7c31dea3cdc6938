//! What a machine and its programs leave for traffic.

use std::ops::Range;

use multiplus_machine::{Config, MasterId};
use multiplus_message::{MAX_BURST, NODE_BYTES, NODES_PER_CLUSTER};

use crate::reading::place::{Checked, Place};

pub(crate) struct Room<'a> {
    pub config: &'a Config,
    pub has_program: &'a dyn Fn(MasterId) -> bool,
    /// The offsets that programs use, by node.
    pub used: Vec<Vec<Range<usize>>>,
    /// Whether the hardware may end an access with an error, and so not fail the run.
    pub may_fail: bool,
}

impl Room<'_> {
    /// The lowest offset of a node, aligned for any burst, at which `window` bytes are free.
    pub fn free_window(&mut self, node: usize, window: usize) -> Option<u32> {
        self.used[node].sort_unstable_by_key(|range| range.start);
        let mut offset = 0;
        for range in self.used[node].iter().filter(|range| !range.is_empty()) {
            if range.start < offset + window {
                offset = offset.max(range.end.next_multiple_of(MAX_BURST));
            }
        }
        (offset + window <= NODE_BYTES as usize).then_some(offset as u32)
    }
}

/// The `node` that was read at a place, if the machine has it.
pub fn fitted_node(at: Place<'_>, node: usize, config: &Config) -> Checked<usize> {
    match config.has(MasterId::node(at.within(node, 0..=config.clusters * NODES_PER_CLUSTER - 1)?)) {
        true => Ok(node),
        false => Err(at.error(format_args!(
            "there is no node {node}: only the first {} of each 8 are fitted",
            config.nodes_per_cluster
        ))),
    }
}
