//! Red-black successive over-relaxation of a square grid with a fixed border.
//!
//! Each task has a rectangle, and trades its edges with its neighbours after each half sweep.

use std::ops::Range;

use multiplus_program::{Failure, Node};

use super::{Problem, check, compute, on_every_node, share, signed_noise};
use crate::pvm::{Config, Task};

const OMEGA: f64 = 1.5;
const POINT_CYCLES: u64 = 16;
const EDGE: u32 = 0;
const RESULT: u32 = 1;

/// The rows and columns of tasks: as near a square as their number allows, with no more columns than rows.
pub fn layout(tasks: usize) -> (usize, usize) {
    let columns = (1..=tasks.isqrt()).rfind(|&columns| tasks.is_multiple_of(columns)).unwrap_or(1);
    (tasks / columns, columns)
}

/// Cells of the grid, whose border is row and column 0 and `size + 1`.
#[derive(Clone)]
struct Area {
    rows: Range<usize>,
    columns: Range<usize>,
}

impl Area {
    fn of(task: usize, tasks: usize, size: usize) -> Self {
        let (rows, columns) = layout(tasks);
        let inner = |part: Range<usize>| part.start + 1..part.end + 1;
        Self {
            rows: inner(share(size, rows, task / columns)),
            columns: inner(share(size, columns, task % columns)),
        }
    }

    fn with_halo(&self) -> Self {
        let wider = |range: &Range<usize>| range.start - 1..range.end + 1;
        Self { rows: wider(&self.rows), columns: wider(&self.columns) }
    }

    fn cells(&self) -> impl Iterator<Item = (usize, usize)> {
        self.rows.clone().flat_map(|row| self.columns.clone().map(move |column| (row, column)))
    }

    fn overlap(&self, other: &Self) -> Self {
        let both = |a: &Range<usize>, b: &Range<usize>| a.start.max(b.start)..a.end.min(b.end);
        Self { rows: both(&self.rows, &other.rows), columns: both(&self.columns, &other.columns) }
    }
}

/// An area's values, and those around it.
struct Patch {
    area: Area,
    values: Vec<f64>,
}

impl Patch {
    fn new(area: Area, size: usize, seed: u64) -> Self {
        let values = area
            .with_halo()
            .cells()
            .map(|(row, column)| signed_noise(seed, row * (size + 2) + column))
            .collect();
        Self { area, values }
    }

    fn index(&self, (row, column): (usize, usize)) -> usize {
        (row + 1 - self.area.rows.start) * (self.area.columns.len() + 2) + column + 1
            - self.area.columns.start
    }

    fn get(&self, area: &Area) -> Vec<f64> {
        area.cells().map(|cell| self.values[self.index(cell)]).collect()
    }

    async fn unpack(&mut self, task: &mut Task, area: &Area) -> Result<(), Failure> {
        for (cell, value) in area.cells().zip(task.unpack(area.cells().count()).await?) {
            let index = self.index(cell);
            self.values[index] = value;
        }
        Ok(())
    }

    /// Relaxes the cells of one colour, and returns their number.
    fn relax(&mut self, colour: usize) -> usize {
        let (width, mut count) = (self.area.columns.len() + 2, 0);
        for cell in self.area.cells().filter(|(row, column)| (row + column) % 2 == colour) {
            let (index, values) = (self.index(cell), &mut self.values);
            let around =
                values[index - width] + values[index + width] + values[index - 1] + values[index + 1];
            values[index] += OMEGA * (around / 4.0 - values[index]);
            count += 1;
        }
        count
    }
}

fn sequential(Problem { size, iterations }: Problem, seed: u64) -> Patch {
    let mut grid = Patch::new(Area::of(0, 1, size), size, seed);
    (0..2 * iterations).for_each(|half| _ = grid.relax(half % 2));
    grid
}

/// Sweeps a grid of `size` rows and columns `iterations` times.
/// The size is at least the rows of the [`layout`].
pub async fn run(node: &Node, config: Config, problem: Problem) -> Result<(), Failure> {
    on_every_node(node, config, async |task| {
        let (size, tasks) = (problem.size, node.team().len());
        let mut patch = Patch::new(Area::of(task.id(), tasks, size), size, node.seed());
        for half in 0..2 * problem.iterations {
            if half > 0 {
                node.phase("exchange");
                trade_edges(task, &mut patch, tasks, size).await?;
            }
            compute(node, patch.relax(half % 2), POINT_CYCLES).await;
        }
        node.phase("gather");
        task.begin().await?;
        task.pack(&patch.get(&patch.area)).await?;
        task.send(0, RESULT).await?;
        if task.id() == 0 { gather(node, task, problem).await } else { Ok(()) }
    })
    .await
}

async fn trade_edges(task: &mut Task, patch: &mut Patch, tasks: usize, size: usize) -> Result<(), Failure> {
    let (id, (_, columns)) = (task.id(), layout(tasks));
    let neighbours = [
        id.checked_sub(columns),
        Some(id + columns).filter(|&below| below < tasks),
        (id % columns > 0).then(|| id - 1),
        (id % columns + 1 < columns).then_some(id + 1),
    ];
    for other in neighbours.into_iter().flatten() {
        task.begin().await?;
        task.pack(&patch.get(&patch.area.overlap(&Area::of(other, tasks, size).with_halo()))).await?;
        task.send(other, EDGE).await?;
    }
    for other in neighbours.into_iter().flatten() {
        task.receive(other, EDGE).await?;
        patch.unpack(task, &patch.area.with_halo().overlap(&Area::of(other, tasks, size))).await?;
    }
    Ok(())
}

async fn gather(node: &Node, task: &mut Task, problem: Problem) -> Result<(), Failure> {
    let (size, tasks) = (problem.size, node.team().len());
    let mut grid = Patch::new(Area::of(0, 1, size), size, node.seed());
    for _ in 0..tasks {
        let from = task.receive(None, RESULT).await?.from;
        grid.unpack(task, &Area::of(from, tasks, size)).await?;
    }
    node.record("mean", grid.get(&grid.area).iter().sum::<f64>() / (size * size) as f64);
    check("cell", &grid.values, &sequential(problem, node.seed()).values)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sequential_grid_comes_to_solve_laplace() {
        let values = sequential(Problem { size: 6, iterations: 100 }, 3).values;
        for index in Area::of(0, 1, 6).cells().map(|(row, column)| row * 8 + column) {
            let around = values[index - 8] + values[index + 8] + values[index - 1] + values[index + 1];
            assert!((around - 4.0 * values[index]).abs() < 1e-12);
        }
        assert_eq!([1, 7, 12, 1024].map(layout), [(1, 1), (7, 1), (4, 3), (32, 32)]);
    }
}
