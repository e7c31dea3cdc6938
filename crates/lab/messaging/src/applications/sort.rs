//! Parallel bubble sort: each task bubble-sorts a block, and blocks then bubble between neighbours.
//!
//! Odd and even pairs merge in turn. With blocks of one size, a round for each task sorts them.

use multiplus_program::{Failure, Node};

use super::{Problem, check, compute, noise, on_every_node};
use crate::pvm::{Config, Task};

const COMPARE_CYCLES: u64 = 6;
const SCATTER: u32 = 0;
const MERGE: u32 = 1;
const RESULT: u32 = 2;

fn keys(size: usize, seed: u64) -> Vec<u32> {
    (0..size).map(|index| noise(seed, index) as u32).collect()
}

fn bubble_sort(keys: &mut [u32]) {
    for end in (1..keys.len()).rev() {
        for index in 0..end {
            if keys[index] > keys[index + 1] {
                keys.swap(index, index + 1);
            }
        }
    }
}

async fn send(task: &mut Task, to: usize, tag: u32, keys: &[u32]) -> Result<(), Failure> {
    task.begin().await?;
    task.pack(keys).await?;
    task.send(to, tag).await
}

async fn receive(task: &mut Task, from: usize, tag: u32) -> Result<Vec<u32>, Failure> {
    let size = task.receive(from, tag).await?.size;
    task.unpack(size / 4).await
}

/// Sorts `size` keys.
pub async fn run(node: &Node, config: Config, Problem { size, .. }: Problem) -> Result<(), Failure> {
    on_every_node(node, config, async |task| {
        let (id, tasks) = (task.id(), node.team().len());
        let length = size.div_ceil(tasks);
        node.phase("scatter");
        if id == 0 {
            let mut all = keys(size, node.seed());
            all.resize(length * tasks, u32::MAX);
            for (to, block) in all.chunks(length).enumerate() {
                send(task, to, SCATTER, block).await?;
            }
        }
        let mut block = receive(task, 0, SCATTER).await?;
        compute(node, length * (length - 1) / 2, COMPARE_CYCLES).await;
        bubble_sort(&mut block);
        for round in 0..tasks {
            let partner = if (id + round) % 2 == 0 { Some(id + 1) } else { id.checked_sub(1) };
            let Some(partner) = partner.filter(|&partner| partner < tasks) else { continue };
            node.phase("exchange");
            send(task, partner, MERGE, &block).await?;
            let other = receive(task, partner, MERGE).await?;
            compute(node, length, COMPARE_CYCLES).await;
            block = merged_half(&block, &other, id < partner);
        }
        node.phase("gather");
        send(task, 0, RESULT, &block).await?;
        if id == 0 { gather(node, task, size).await } else { Ok(()) }
    })
    .await
}

/// The lower or the upper half of two sorted blocks, found in a step for each key.
fn merged_half(own: &[u32], other: &[u32], is_lower: bool) -> Vec<u32> {
    let (mut own, mut other) = (own.iter(), other.iter());
    let mut half: Vec<u32> = (0..own.len())
        .filter_map(|_| match is_lower {
            true if own.as_slice().first() <= other.as_slice().first() => own.next(),
            true => other.next(),
            false if own.as_slice().last() >= other.as_slice().last() => own.next_back(),
            false => other.next_back(),
        })
        .copied()
        .collect();
    if !is_lower {
        half.reverse();
    }
    half
}

async fn gather(node: &Node, task: &mut Task, size: usize) -> Result<(), Failure> {
    let mut sorted = Vec::new();
    for from in 0..node.team().len() {
        sorted.extend(receive(task, from, RESULT).await?);
    }
    sorted.truncate(size);
    let mut due = keys(size, node.seed());
    due.sort_unstable();
    check("key", &sorted, &due)?;
    node.record("median", sorted[size / 2].into());
    Ok(())
}
