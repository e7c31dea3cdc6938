//! The keys of a scenario's text that a setting rules out.

use std::fmt;

use super::document::{Node, Origin, Value};

/// A key of the scenario that was left out, because a setting rules it out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Displaced {
    /// The scenario's key, such as `traffic.accesses`.
    pub key: String,
    /// The setting's, such as `traffic.load`.
    pub by: String,
}

impl fmt::Display for Displaced {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "`{}` displaces the scenario's `{}`", self.by, self.key)
    }
}

const STEADY: &str = "load cycles warmup drain burst";
const RANDOM: &str = "pattern hotspot hotspot_share permutation locality partitions partition_bits injection load \
                      cycles warmup drain burst accesses think mix sizes dma_size window status";

/// A table, some of its keys, and those that they rule out. `=` and `!` ask that a key has, or has not, a value.
const RULES: &[(&str, &str, &str)] = &[
    ("", "traffic", "fabric.messages"),
    ("", "fabric.messages", "traffic"),
    ("", "fabric.topology=crossbar", "fault fabric.fifo_depth fabric.switching"),
    ("fabric.", "topology!crossbar", "radix request_cycles"),
    ("bus.", "synchronous=true", "sync_stages jitter=true"),
    ("bus.", "sync_stages jitter=true", "synchronous=true"),
    ("expect.", "deadlock=true", "violation"),
    ("expect.", "violation", "deadlock=true"),
    ("application.", "nodes name=ping-pong", "tasks"),
    ("application.", "tasks", "nodes"),
    ("application.", "name=bubble-sort name=gauss", "iterations"),
    ("application.", "name=ping-pong", "design allocation_cycles"),
    ("application.", "name!ping-pong", "class"),
    ("traffic.", "replay", RANDOM),
    ("traffic.", RANDOM, "replay replay_timed replay_skip"),
    ("traffic.", "pattern!hotspot", "hotspot hotspot_share"),
    ("traffic.", "pattern!permutation", "permutation"),
    ("traffic.", "pattern!locality", "locality"),
    ("traffic.", "partitions", "partition_bits permutation"),
    ("traffic.", "partition_bits", "partitions permutation"),
    ("traffic.", "permutation", "partitions partition_bits"),
    ("traffic.", "injection=batch accesses messages think", STEADY),
    ("traffic.", "accesses messages think", "injection!batch"),
    ("traffic.", STEADY, "injection=batch accesses messages think"),
    ("traffic.", "injection!batch", "accesses messages think"),
    ("traffic.", "injection=steady", "burst"),
    ("traffic.", "burst", "injection=steady"),
];

pub(super) fn displace(root: &mut Node) -> Vec<Displaced> {
    let mut displaced = Vec::new();
    for (table, rulers, ruled) in RULES {
        let keys = |keys: &'static str| keys.split_whitespace().map(move |key| format!("{table}{key}"));
        let Some(by) = keys(rulers).find_map(|key| find(root, &key, true)) else { continue };
        for key in keys(ruled).filter_map(|key| find(root, &key, false)).collect::<Vec<_>>() {
            remove(root, &key);
            displaced.push(Displaced { key, by: by.clone() });
        }
    }
    displaced
}

/// The path of a rule's key, if it holds, and comes from a setting or the text as asked.
fn find(root: &Node, key: &str, from_setting: bool) -> Option<String> {
    let (path, value) = key.split_once(['=', '!']).unwrap_or((key, ""));
    let node = path.split('.').try_fold(root, |node, key| match &node.value {
        Value::Table(entries) => entries.iter().find(|entry| entry.key == key).map(|entry| &entry.node),
        _ => None,
    })?;
    let has_value = match &node.value {
        Value::Text(text) => text.trim().replace('_', "-").eq_ignore_ascii_case(value),
        Value::Boolean(boolean) => boolean.to_string() == value,
        _ => false,
    };
    ((value.is_empty() || has_value == key.contains('=')) && is_set(node) == from_setting)
        .then(|| path.into())
}

fn is_set(node: &Node) -> bool {
    matches!(node.origin, Origin::Setting(_))
        || matches!(&node.value, Value::Table(entries) if entries.iter().any(|entry| is_set(&entry.node)))
        || matches!(&node.value, Value::Array(items) if items.iter().any(is_set))
}

fn remove(node: &mut Node, path: &str) {
    let Value::Table(entries) = &mut node.value else { return };
    match path.split_once('.') {
        Some((key, rest)) => entries
            .iter_mut()
            .filter(|entry| entry.key == key)
            .for_each(|entry| remove(&mut entry.node, rest)),
        None => entries.retain(|entry| entry.key != path),
    }
}
