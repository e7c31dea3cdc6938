//! Gaussian elimination with partial pivoting, which gives a determinant.
//!
//! Columns are dealt round a group. The owner of each broadcasts its pivot and multipliers, so the
//! messages shrink as the work goes on.

use multiplus_program::{Failure, Node};

use super::{Problem, check, compute, on_every_node, signed_noise};
use crate::pvm::Config;

const SEARCH_AND_DIVIDE_CYCLES: u64 = 24;
const UPDATE_CYCLES: u64 = 8;

/// The first row, from `from` on, whose value is greatest in magnitude.
fn pivot_row(from: usize, size: usize, value: impl Fn(usize) -> f64) -> usize {
    (from..size).fold(from, |best, row| if value(row).abs() > value(best).abs() { row } else { best })
}

/// By rows, where the tasks work by columns. Each value takes the same roundings either way.
fn sequential(mut rows: Vec<Vec<f64>>) -> f64 {
    let (size, mut determinant) = (rows.len(), 1.0);
    for step in 0..size {
        let pivot = pivot_row(step, size, |row| rows[row][step]);
        rows.swap(step, pivot);
        let (top, below) = rows[step..].split_first_mut().expect("the step is a row");
        determinant *= if pivot == step { top[step] } else { -top[step] };
        for row in below {
            let multiplier = row[step] / top[step];
            row.iter_mut().zip(&*top).skip(step + 1).for_each(|(value, top)| *value -= multiplier * top);
        }
    }
    determinant
}

/// Finds the determinant of a matrix of `size` rows and columns.
pub async fn run(node: &Node, config: Config, Problem { size, .. }: Problem) -> Result<(), Failure> {
    on_every_node(node, config, async |task| {
        node.phase("join");
        let tasks = node.team().len();
        let group = task.join("gauss", tasks).await?;
        let entry = |row: usize, column: usize| signed_noise(node.seed(), row * size + column);
        let column = |column: usize| (0..size).map(|row| entry(row, column)).collect();
        // The last is the next to be eliminated.
        let mut columns: Vec<Vec<f64>> = (group.instance()..size).step_by(tasks).rev().map(column).collect();
        let mut determinant = 1.0;
        for step in 0..size {
            // The pivot's row, the pivot, and a multiplier for each row below it.
            let (owner, mut news) = (group.members()[step % tasks], Vec::new());
            if let Some(mut column) = columns.pop_if(|_| owner == task.id()) {
                compute(node, size - step, SEARCH_AND_DIVIDE_CYCLES).await;
                let pivot = pivot_row(step, size, |row| column[row]);
                column.swap(step, pivot);
                news.extend([pivot as f64, column[step]]);
                news.extend(column[step + 1..].iter().map(|value| value / column[step]));
                node.phase("exchange");
                task.begin().await?;
                task.pack(&news).await?;
                task.broadcast(&group, step as u32).await?;
            } else {
                node.phase("exchange");
                task.receive(owner, step as u32).await?;
                news = task.unpack(size - step + 1).await?;
            }
            let (pivot, multipliers) = (news[0] as usize, &news[2..]);
            determinant *= if pivot == step { news[1] } else { -news[1] };
            compute(node, columns.len() * multipliers.len(), UPDATE_CYCLES).await;
            for column in &mut columns {
                column.swap(step, pivot);
                let top = column[step];
                column[step + 1..].iter_mut().zip(multipliers).for_each(|(value, by)| *value -= by * top);
            }
        }
        node.phase("gather");
        task.barrier(&group).await?;
        if task.id() > 0 {
            return Ok(());
        }
        node.record("determinant", determinant);
        let rows = (0..size).map(|row| (0..size).map(|column| entry(row, column)).collect()).collect();
        check("determinant", &[determinant], &[sequential(rows)])
    })
    .await
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_sequential_determinant_is_the_textbook_one() {
        let rows = vec![vec![0.0, 2.0, 1.0], vec![4.0, 1.0, 3.0], vec![2.0, 8.0, -1.0]];
        assert!((super::sequential(rows) - 50.0).abs() < 1e-12);
    }
}
