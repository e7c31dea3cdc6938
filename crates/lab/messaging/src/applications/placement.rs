//! Genetic placement of cells on a square grid, for the least length of wire.
//!
//! Each task breeds an island, and after each generation sends its best to the next in a ring. So
//! every message is different, and has one receiver.

use multiplus_program::{Failure, Node};

use super::{Problem, check, compute, noise, on_every_node};
use crate::pvm::Config;

/// Shared out among the islands, but that each has at least twice the migrants.
const POPULATION: usize = 256;
const MIGRANTS: usize = 2;
const NETS_PER_CELL: usize = 2;
/// To breed one cell of a child, and to measure its nets.
const CELL_CYCLES: u64 = 30;
const MIGRATION: u32 = 0;
const RESULT: u32 = 1;

/// The length of its wires, and the site of each cell.
type Individual = (u32, Vec<u16>);

struct Island {
    nets: Vec<(usize, usize)>,
    cells: usize,
    /// Best first.
    population: Vec<Individual>,
    seed: u64,
    draws: usize,
}

impl Island {
    fn new(number: usize, islands: usize, cells: usize, seed: u64) -> Self {
        let pin = |index: usize| noise(seed, index) as usize % cells;
        let nets = (0..NETS_PER_CELL * cells).map(|net| (pin(2 * net), pin(2 * net + 1))).collect();
        let mut island = Self { nets, cells, population: Vec::new(), seed: noise(!seed, number), draws: 0 };
        for _ in 0..(POPULATION / islands).max(2 * MIGRANTS) {
            let mut sites: Vec<u16> = (0..cells as u16).collect();
            (1..cells).for_each(|cell| sites.swap(cell, island.below(cell + 1)));
            island.population.push(island.measured(sites));
        }
        island.population.sort();
        island
    }

    fn below(&mut self, count: usize) -> usize {
        self.draws += 1;
        (noise(self.seed, self.draws) % count as u64) as usize
    }

    fn measured(&self, sites: Vec<u16>) -> Individual {
        let side = (self.cells - 1).isqrt() as u16 + 1;
        let length = |&(a, b): &(usize, usize)| {
            let (a, b) = (sites[a], sites[b]);
            u32::from((a / side).abs_diff(b / side) + (a % side).abs_diff(b % side))
        };
        (self.nets.iter().map(length).sum(), sites)
    }

    /// The better of two at random.
    fn parent(&mut self) -> Vec<u16> {
        let count = self.population.len();
        let index = self.below(count).min(self.below(count));
        self.population[index].1.clone()
    }

    /// Partially mapped crossover, and one swap. The best of parents and children live on.
    fn breed(&mut self) {
        let (count, cells) = (self.population.len(), self.cells);
        let child = |_| {
            let (mut sites, other) = (self.parent(), self.parent());
            let mut holders = vec![0; cells];
            (0..cells).for_each(|cell| holders[usize::from(sites[cell])] = cell);
            let first = self.below(cells);
            for cell in first..first + self.below(cells - first) {
                let holder = holders[usize::from(other[cell])];
                holders.swap(sites[cell].into(), other[cell].into());
                sites.swap(cell, holder);
            }
            sites.swap(self.below(cells), self.below(cells));
            self.measured(sites)
        };
        let children = (0..count).map(child).collect();
        self.admit(children);
    }

    fn admit(&mut self, newcomers: Vec<Individual>) {
        let count = self.population.len();
        self.population.extend(newcomers);
        self.population.sort();
        self.population.truncate(count);
    }
}

/// The best of each island, from breeding them one after another.
fn sequential(Problem { size, iterations }: Problem, count: usize, seed: u64) -> Vec<Individual> {
    let mut islands: Vec<Island> = (0..count).map(|number| Island::new(number, count, size, seed)).collect();
    for _ in 0..iterations {
        islands.iter_mut().for_each(Island::breed);
        let mut migrants: Vec<_> =
            islands.iter().map(|island| island.population[..MIGRANTS].to_vec()).collect();
        migrants.rotate_right(1);
        islands.iter_mut().zip(migrants).for_each(|(island, migrants)| island.admit(migrants));
    }
    islands.into_iter().map(|mut island| island.population.swap_remove(0)).collect()
}

/// Places `size` cells, over `iterations` generations.
pub async fn run(node: &Node, config: Config, problem: Problem) -> Result<(), Failure> {
    on_every_node(node, config, async |task| {
        let (id, tasks, cells) = (task.id(), node.team().len(), problem.size);
        let mut island = Island::new(id, tasks, cells, node.seed());
        let generation = island.population.len() * cells;
        compute(node, generation, CELL_CYCLES).await;
        for _ in 0..problem.iterations {
            compute(node, generation, CELL_CYCLES).await;
            island.breed();
            node.phase("exchange");
            task.begin().await?;
            for (_, sites) in &island.population[..MIGRANTS] {
                task.pack(sites).await?;
            }
            task.send((id + 1) % tasks, MIGRATION).await?;
            task.receive((id + tasks - 1) % tasks, MIGRATION).await?;
            let mut migrants = Vec::new();
            for _ in 0..MIGRANTS {
                migrants.push(island.measured(task.unpack(cells).await?));
            }
            compute(node, MIGRANTS * cells, CELL_CYCLES).await;
            island.admit(migrants);
        }
        node.phase("gather");
        task.begin().await?;
        task.pack(&island.population[0].1).await?;
        task.send(0, RESULT).await?;
        if id > 0 {
            return Ok(());
        }
        let mut best = Vec::new();
        for from in 0..tasks {
            task.receive(from, RESULT).await?;
            best.push(island.measured(task.unpack(cells).await?));
        }
        node.record("wire_length", best.iter().map(|(length, _)| *length).min().unwrap_or(0).into());
        check("the best of island", &best, &sequential(problem, tasks, node.seed()))
    })
    .await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn breeding_shortens_the_wires_and_keeps_each_cell_on_a_site_of_its_own() {
        let best = |iterations| sequential(Problem { size: 30, iterations }, 4, 1).into_iter().min().unwrap();
        let ((before, _), (after, mut sites)) = (best(0), best(60));
        assert!(after < before * 4 / 5, "{before} to {after}");
        sites.sort_unstable();
        assert!(sites.into_iter().eq(0..30));
    }
}
