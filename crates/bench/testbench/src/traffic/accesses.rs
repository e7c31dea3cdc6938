//! Random accesses for the masters of a machine.

use std::ops::Range;

use multiplus_machine::MasterId;
use multiplus_message::{Address, MAX_BURST, NODE_BYTES, NODES_PER_CLUSTER};
use multiplus_rtl::Cycle;

use super::injection::{self, Injection, Kind};
use super::pattern::{self, Ends, Pattern};
use super::random::Random;
use crate::input::fields::{Field, Table};
use crate::scenario::machine::{MachinePlan, read_node};
use crate::scenario::op::{Action, read_size};
use crate::{Error, OpKind, Outcome};

/// The keys of a `[traffic]` table that only a machine has.
pub(super) const KEYS: [&str; 7] = ["accesses", "think", "mix", "sizes", "dma_size", "window", "status"];

const KINDS: [OpKind; 4] = [OpKind::Read, OpKind::Write, OpKind::Fetch, OpKind::Dma];
const DEFAULT_MIX: [f64; 4] = [4.0, 4.0, 1.0, 1.0];

/// Each master makes accesses one after another, within a small window of each node's memory.
/// So reads meet what others wrote, and race with them.
#[derive(Clone, Debug)]
pub(crate) struct AccessTraffic {
    pattern: Pattern,
    pub injection: Injection,
    /// The least and the most cycles between the accesses of a batch.
    pub think: (Cycle, Cycle),
    /// The running total of the weights of [`KINDS`].
    mix: [f64; 4],
    sizes: Vec<usize>,
    dma_size: usize,
    window: usize,
    /// The start of each node's window, in order of node.
    windows: Vec<Address>,
    nodes_per_cluster: usize,
    status: Option<Outcome>,
}

impl AccessTraffic {
    pub fn read(table: Table<'_>, plan: &MachinePlan, may_fail: bool, seed: u64) -> Result<Self, Error> {
        table.without(
            &super::messages::KEYS,
            "it is for a bare fabric, and this scenario has a [machine] table",
        )?;
        table.without(&super::replay::KEYS, "there is no file to `replay`")?;
        table.only("[traffic]", &[&pattern::KEYS[..], &injection::KEYS, &KEYS, &["replay"]].concat())?;
        let config = &plan.config;
        let mix = table.read("mix", read_mix)?.unwrap_or(DEFAULT_MIX);
        let sizes = table
            .read("sizes", |field| field.list(read_size))?
            .unwrap_or_else(|| (0..8).map(|log| 1 << log).collect());
        let smallest_window = sizes.iter().copied().fold(if mix[3] > 0.0 { 2 } else { 1 }, usize::max);
        let window = table.integer("window", smallest_window..=NODE_BYTES as usize)?.unwrap_or(512);
        if mix[3] == 0.0 {
            table.without(&["dma_size"], "the mix has no DMA")?;
        }
        if mix[..3] == [0.0; 3] {
            table.without(&["sizes"], "the mix has only DMA, whose lengths `dma_size` sets")?;
        }
        let mut used = vec![plan.software.reserved(); config.clusters * NODES_PER_CLUSTER];
        for (_, action) in plan.actions() {
            for address in [action.address, action.target] {
                let start = address.offset() as usize;
                used.get_mut(address.node())
                    .into_iter()
                    .for_each(|ranges| ranges.push(start..start + action.size));
            }
        }
        let windows = config.nodes().map(|node| match free_window(&mut used[node], window) {
            Some(offset) => Ok(Address::new(node, offset)),
            None => Err(table.error(format_args!(
                "the programs leave no {window} bytes of node {node} for random traffic"
            ))),
        });
        let ends = Ends { ports: config.clusters, nodes: Some(config.nodes_per_cluster) };
        let kind = Kind {
            batch_keys: &["accesses", "think"],
            is_batch_by_default: true,
            default_load: None,
            mean_amount: 1.0,
            unevenness: 1.0,
            most_items: 8e6,
        };
        let mut total = 0.0;
        Ok(Self {
            windows: windows.collect::<Result<_, _>>()?,
            pattern: Pattern::read(table, ends, seed, |field| {
                let node = read_node(field, config)?;
                Ok(config.nodes().take_while(|&other| other < node).count())
            })?,
            injection: Injection::read(table, &kind)?,
            think: table.read("think", read_think)?.unwrap_or((0, 0)),
            mix: mix.map(|weight| {
                total += weight;
                total
            }),
            sizes,
            dma_size: table.integer("dma_size", 1..=window / 2)?.unwrap_or((window / 2).min(256)),
            window,
            nodes_per_cluster: config.nodes_per_cluster,
            status: table.read("status", Outcome::read)?.unwrap_or((!may_fail).then_some(Outcome::Ok)),
        })
    }

    /// A master's next access.
    pub fn next(&self, master: MasterId, random: &mut Random) -> Action {
        let draw = random.fraction() * self.mix[3];
        let kind = KINDS[self.mix[..3].iter().filter(|&&total| total <= draw).count()];
        let window = self.windows[self.pattern.destination(master.cluster(), master.module(), random)];
        let mut action = if kind == OpKind::Dma {
            self.dma(master, window, random)
        } else {
            let size = random.pick(&self.sizes);
            Action::new(kind, window.plus(size * random.below(self.window / size)), size)
        };
        if kind == OpKind::Write {
            let (words, _) = action.data.insert([0; MAX_BURST]).as_chunks_mut::<8>();
            words[..action.size.div_ceil(8)].fill_with(|| random.bits().to_le_bytes());
        }
        Action { status: self.status, ..action }
    }

    /// A copy from a node of the master's own cluster. Within one node, from half to half.
    fn dma(&self, master: MasterId, to: Address, random: &mut Random) -> Action {
        let from =
            self.windows[master.cluster() * self.nodes_per_cluster + random.below(self.nodes_per_cluster)];
        let size = 1 + random.below(self.dma_size);
        let (room, to) =
            if from == to { (self.window / 2, to.plus(self.window / 2)) } else { (self.window, to) };
        let [from, to] = [from, to].map(|window| window.plus(random.below(room - size + 1)));
        Action { target: to, ..Action::new(OpKind::Dma, from, size) }
    }
}

fn read_mix(field: Field<'_>) -> Result<[f64; 4], Error> {
    let names = KINDS.map(OpKind::name);
    read_weights(field.table()?.only("the mix", &names)?, names)
}

/// One that is left out is 0.
pub(super) fn read_weights<const N: usize>(table: Table<'_>, names: [&str; N]) -> Result<[f64; N], Error> {
    let mut weights = [0.0; N];
    for (weight, name) in weights.iter_mut().zip(names) {
        *weight = table.read(name, |field| field.number(0.0..=1e6))?.unwrap_or(0.0);
    }
    if weights == [0.0; N] { Err(table.error("this needs a weight above zero")) } else { Ok(weights) }
}

fn read_think(field: Field<'_>) -> Result<(Cycle, Cycle), Error> {
    match field.list(|cycles| cycles.integer(0..=1_000_000_000))?[..] {
        [cycles] => Ok((cycles, cycles)),
        [least, most] if least <= most => Ok((least, most)),
        _ => Err(field.error("`think` must be a number of cycles, or a range such as [10, 50]")),
    }
}

/// The lowest offset, aligned for any burst, at which `window` bytes keep off every `used` range.
fn free_window(used: &mut [Range<usize>], window: usize) -> Option<u32> {
    used.sort_by_key(|range| range.start);
    let mut offset = 0;
    for range in used.iter().filter(|range| !range.is_empty()) {
        if range.start < offset + window {
            offset = offset.max(range.end.next_multiple_of(MAX_BURST));
        }
    }
    (offset + window <= NODE_BYTES as usize).then_some(offset as u32)
}
