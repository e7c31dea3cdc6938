//! Random accesses for the masters of a machine.

use multiplus_machine::MasterId;
use multiplus_message::{Address, MAX_BURST, NODE_BYTES};
use multiplus_rtl::Cycle;

use super::injection::{Injection, Kind};
use super::pattern::{Ends, Pattern, weights};
use super::random::Random;
use super::room::{Room, fitted_node};
use crate::action::{Action, OpKind, Outcome, SIZES, is_size};
use crate::description::{Status, Traffic};
use crate::reading::place::{Checked, Place};

const KINDS: [OpKind; 4] = [OpKind::Read, OpKind::Write, OpKind::Fetch, OpKind::Dma];
const DEFAULT_MIX: [f64; 4] = [4.0, 4.0, 1.0, 1.0];

/// Each master makes accesses one after another, within a small window of each node's memory.
/// So reads meet what others wrote, and race with them.
#[derive(Clone, Debug)]
pub(super) struct AccessTraffic {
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
    pub fn new(given: &Traffic, at: Place<'_>, mut room: Room<'_>, seed: u64) -> Checked<Self> {
        let config = room.config;
        let mix = given.mix.as_ref().map(|mix| [mix.read, mix.write, mix.fetch, mix.dma]);
        let mix = mix.map_or(Ok(DEFAULT_MIX), |mix| weights(mix, at.key("mix")))?;
        if mix[3] == 0.0 {
            at.without(&["dma_size"], &["mix"], "the mix has no DMA")?;
        }
        if mix[..3] == [0.0; 3] {
            at.without(&["sizes"], &["mix"], "the mix has only DMA, whose lengths `dma_size` sets")?;
        }
        let sizes = match &given.sizes {
            Some(sizes) => at
                .key("sizes")
                .each(sizes, |at, size| if is_size(size) { Ok(size) } else { Err(at.must_be(SIZES)) })?,
            None => (0..8).map(|log| 1 << log).collect(),
        };
        let smallest_window = sizes.iter().copied().fold(if mix[3] > 0.0 { 2 } else { 1 }, usize::max);
        let window =
            at.bounded("window", given.window, smallest_window..=NODE_BYTES as usize)?.unwrap_or(512);
        let windows = config.nodes().map(|node| match room.free_window(node, window) {
            Some(offset) => Ok(Address::new(node, offset)),
            None => Err(at.error(format_args!(
                "the programs leave no {window} bytes of node {node} for random traffic"
            ))),
        });
        let think = match given.think.as_deref() {
            None => (0, 0),
            Some([cycles]) => (cycles.0, cycles.0),
            Some([least, most]) if least.0 <= most.0 => (least.0, most.0),
            _ => {
                return Err(at
                    .key("think")
                    .complaint("must be a number of cycles, or a range such as [10, 50]"));
            }
        };
        let ends = Ends { ports: config.clusters, nodes: Some(config.nodes_per_cluster) };
        let kind = Kind {
            batch_key: "accesses",
            is_batch_by_default: true,
            default_load: None,
            mean_amount: 1.0,
            unevenness: 1.0,
            most_items: 8e6,
        };
        let mut total = 0.0;
        Ok(Self {
            windows: windows.collect::<Checked<_>>()?,
            pattern: Pattern::new(given, at, ends, seed, |at, node| {
                fitted_node(at, node, config)
                    .map(|node| config.nodes().take_while(|&other| other < node).count())
            })?,
            injection: Injection::new(given, at, &kind)?,
            think,
            mix: mix.map(|weight| {
                total += weight;
                total
            }),
            sizes,
            dma_size: at
                .bounded("dma_size", given.dma_size, 1..=window / 2)?
                .unwrap_or((window / 2).min(256)),
            window,
            nodes_per_cluster: config.nodes_per_cluster,
            status: given.status.map_or((!room.may_fail).then_some(Outcome::Ok), Status::outcome),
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
