//! What an import is told, and its checks. Errors name the command's flags.

use std::fmt;
use std::str::FromStr;

use multiplus_input::Error;
use multiplus_message::{MAX_BURST, MAX_CLUSTERS, NODE_BYTES, NODES_PER_CLUSTER};

use crate::{MapRule, TraceFormat};

const LARGEST_CACHE: u64 = 1 << 26;
const MOST_WAYS: u64 = 256;
const MOST_CYCLES_PER_INSTRUCTION: u64 = 1000;

/// A size, written as `4096`, `64K`, `64KB` or `64KiB`, which are all in powers of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bytes(pub u64);

impl FromStr for Bytes {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_lowercase();
        let (digits, unit) =
            text.split_at(text.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(text.len()));
        let factor = match unit.trim() {
            "" | "b" => Some(1),
            "k" | "kb" | "kib" => Some(1 << 10),
            "m" | "mb" | "mib" => Some(1 << 20),
            _ => None,
        };
        let bytes =
            digits.parse::<u64>().ok().zip(factor).and_then(|(count, factor)| count.checked_mul(factor));
        bytes.map(Self).ok_or("a size is a whole number of bytes, KiB or MiB, such as 64KiB")
    }
}

impl fmt::Display for Bytes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.trailing_zeros() {
            20..64 => write!(formatter, "{} MiB", self.0 >> 20),
            10..64 => write!(formatter, "{} KiB", self.0 >> 10),
            _ => write!(formatter, "{} bytes", self.0),
        }
    }
}

/// What a data cache does with a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WritePolicy {
    /// It reads the line if it must, and writes all of it when that is displaced.
    Back,
    /// It writes to memory at once, and reads no line.
    Through,
}

/// Each of a node's two caches. The least recently used way is displaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CacheShape {
    /// The data that it holds.
    pub size: Bytes,
    /// What a miss reads, in one access.
    pub line: Bytes,
    /// The lines in a set.
    pub ways: u64,
    /// That of the data cache.
    pub write_policy: WritePolicy,
}

impl Default for CacheShape {
    /// The size is the paper's, and the rest is our choice.
    fn default() -> Self {
        Self { size: Bytes(64 << 10), line: Bytes(32), ways: 4, write_policy: WritePolicy::Back }
    }
}

/// How traces become accesses.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// How they are written.
    pub format: TraceFormat,
    /// The machine's clusters.
    pub clusters: usize,
    /// The node of each trace. If there are none, they count from 0.
    pub nodes: Vec<usize>,
    /// With none, every reference goes to memory.
    pub cache: Option<CacheShape>,
    /// Where pages lie.
    pub map: MapRule,
    /// Their size.
    pub page: Bytes,
    /// Whether each trace has an address space of its own, as a process has. Threads share one.
    pub is_private: bool,
    /// How long an instruction takes, apart from its accesses.
    pub cycles_per_instruction: u64,
}

fn power_of_two(flag: &str, value: u64, least: u64, most: u64) -> Result<(), Error> {
    match value.is_power_of_two() && (least..=most).contains(&value) {
        true => Ok(()),
        false => {
            Err(Error::new(flag, format_args!("must be a power of two from {least} to {most}, not {value}")))
        }
    }
}

impl Settings {
    /// The defaults.
    pub fn new(format: TraceFormat, clusters: usize) -> Self {
        Self {
            format,
            clusters,
            nodes: Vec::new(),
            cache: Some(CacheShape::default()),
            map: MapRule::default(),
            page: Bytes(4096),
            is_private: false,
            cycles_per_instruction: 1,
        }
    }

    /// Checks them all, and gives the node of each of so many `traces`.
    pub(crate) fn check(&self, traces: usize) -> Result<Vec<usize>, Error> {
        if !(1..=MAX_CLUSTERS).contains(&self.clusters) {
            return Err(Error::new("--clusters", format_args!("must be from 1 to {MAX_CLUSTERS}")));
        }
        if !(1..=MOST_CYCLES_PER_INSTRUCTION).contains(&self.cycles_per_instruction) {
            return Err(Error::new("--cpi", format_args!("must be from 1 to {MOST_CYCLES_PER_INSTRUCTION}")));
        }
        power_of_two("--page", self.page.0, 1 << 10, NODE_BYTES.into())?;
        if let Some(CacheShape { size, line, ways, .. }) = self.cache {
            power_of_two("--line", line.0, 4, MAX_BURST as u64)?;
            power_of_two("--ways", ways, 1, MOST_WAYS)?;
            power_of_two("--cache", size.0, line.0 * ways, LARGEST_CACHE)?;
        }
        let fitted = self.clusters * NODES_PER_CLUSTER;
        let absent = |flag, node| {
            Error::new(
                flag,
                format_args!(
                    "there is no node {node}: --clusters {} has nodes 0 to {}",
                    self.clusters,
                    fitted - 1
                ),
            )
        };
        if let MapRule::Node(node) = self.map
            && node >= fitted
        {
            return Err(absent("--map", node));
        }
        let is_twice = |(place, node): &(usize, &usize)| self.nodes[..*place].contains(node);
        match (self.nodes.len(), self.nodes.iter().find(|&&node| node >= fitted)) {
            (0, _) if traces > fitted => Err(Error::new(
                "--clusters",
                format_args!("{traces} traces need as many nodes, and a cluster has {NODES_PER_CLUSTER}"),
            )),
            (0, _) => Ok((0..traces).collect()),
            (named, _) if named != traces => Err(Error::new(
                "--nodes",
                format_args!("must name a node for each trace, and names {named} for {traces}"),
            )),
            (_, Some(&node)) => Err(absent("--nodes", node)),
            _ => match self.nodes.iter().enumerate().find(is_twice) {
                Some((_, node)) => Err(Error::new("--nodes", format_args!("names node {node} twice"))),
                None => Ok(self.nodes.clone()),
            },
        }
    }
}

/// What is modelled, in a line.
impl fmt::Display for Settings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.cache {
            Some(CacheShape { size, line, ways, write_policy }) => {
                let policy = if write_policy == WritePolicy::Back { "write-back" } else { "write-through" };
                write!(out, "caches of {size}, {ways}-way, {policy}, with lines of {line}")?
            }
            None => write!(out, "no caches")?,
        }
        let pages = if self.is_private { "private" } else { "shared" };
        write!(
            out,
            "; {pages} pages of {}, mapped by {}; CPI {}",
            self.page, self.map, self.cycles_per_instruction
        )
    }
}
