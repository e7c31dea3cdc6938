//! Giving each page of the programs a frame of its own in some node's memory.

use std::fmt;
use std::str::FromStr;

use multiplus_message::{Address, NODE_BYTES};
use rustc_hash::FxHashMap;

/// Which node's memory a page lies in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MapRule {
    /// That of the node which uses it after the fewest cycles of computing; of equals, the first.
    #[default]
    FirstTouch,
    /// Its number, modulo the machine's nodes.
    Interleave,
    /// This one.
    Node(usize),
}

impl FromStr for MapRule {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_lowercase().replace('_', "-").as_str() {
            "first-touch" => Ok(Self::FirstTouch),
            "interleave" | "interleaved" => Ok(Self::Interleave),
            rule => {
                let number = rule
                    .trim_start_matches("fixed")
                    .trim_start_matches("node")
                    .trim_start_matches([':', '=', '-']);
                number
                    .parse()
                    .map(Self::Node)
                    .map_err(|_| "a rule is first-touch, interleave, or node:N for one node")
            }
        }
    }
}

impl fmt::Display for MapRule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FirstTouch => formatter.write_str("first-touch"),
            Self::Interleave => formatter.write_str("interleave"),
            Self::Node(node) => write!(formatter, "node:{node}"),
        }
    }
}

/// An address space, and a page's number in it.
type PageId = (u16, u64);

/// The pages that have been used, each with the cycle and the node of its first use.
#[derive(Debug)]
pub(crate) struct Touches {
    pages: FxHashMap<PageId, (u64, u16)>,
    rule: MapRule,
    nodes: usize,
    page_bits: u32,
}

/// Where each page lies.
#[derive(Debug)]
pub(crate) struct PageTable {
    frames: FxHashMap<PageId, Address>,
    page_bits: u32,
    /// The pages that found their node full, and went to the next with room.
    pub spilled: u64,
}

impl Touches {
    pub fn new(rule: MapRule, nodes: usize, page_bytes: u64) -> Self {
        Self { pages: FxHashMap::default(), rule, nodes, page_bits: page_bytes.ilog2() }
    }

    /// Notes a use, unless its page is one more than there is room for.
    pub fn note(&mut self, space: u16, address: u64, when: (u64, u16)) -> Result<(), String> {
        let first = self.pages.entry((space, address >> self.page_bits)).or_insert(when);
        *first = when.min(*first);
        let (nodes, remedy) = match self.rule {
            MapRule::Node(_) => (1, "another --map"),
            _ => (self.nodes, "more --clusters"),
        };
        match self.pages.len() > nodes * (NODE_BYTES >> self.page_bits) as usize {
            true => Err(format!(
                "the pages used so far do not fit in {} MiB; give {remedy}, or a smaller --page",
                64 * nodes
            )),
            false => Ok(()),
        }
    }

    /// Gives out frames in the order of first use.
    pub fn into_table(self) -> PageTable {
        let Self { pages, rule, nodes, page_bits } = self;
        let mut pages: Vec<_> = pages.into_iter().map(|(page, when)| (when, page)).collect();
        pages.sort_unstable();
        let (mut used, mut spilled) = (vec![0; nodes], 0);
        let place = |((_, toucher), page @ (_, number)): ((u64, u16), PageId)| {
            let home = match rule {
                MapRule::FirstTouch => toucher.into(),
                MapRule::Interleave => (number % nodes as u64) as usize,
                MapRule::Node(node) => node,
            };
            let node = (home..nodes)
                .chain(0..home)
                .find(|&node| used[node] < NODE_BYTES)
                .expect("`note` has kept to the room");
            spilled += u64::from(node != home);
            used[node] += 1 << page_bits;
            (page, Address::new(node, used[node] - (1 << page_bits)))
        };
        let frames = pages.into_iter().map(place).collect();
        PageTable { frames, page_bits, spilled }
    }
}

impl PageTable {
    pub fn pages(&self) -> u64 {
        self.frames.len() as u64
    }

    /// The place of a byte whose use has been noted.
    pub fn place(&self, space: u16, address: u64) -> Address {
        self.frames[&(space, address >> self.page_bits)].plus((address % (1 << self.page_bits)) as usize)
    }
}
