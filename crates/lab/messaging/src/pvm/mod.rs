//! A model of PM-PVM, the multithreaded PVM of Santos and Aude, in their three designs.
//!
//! It is not a replacement for PVM. `docs/pvm.md` describes it, and has an example.

mod copies;
mod groups;
mod item;
mod messages;
mod notices;
mod store;
mod task;

use std::ops::Range;

pub use groups::Group;
pub use item::Item;
pub use messages::Received;
use multiplus_program::{Failure, Node, library};
use multiplus_rtl::Cycle;
pub use task::Task;

use crate::{LIBRARY, MIB};

const LOCK: u32 = LIBRARY.start;
/// At task 0, under the lock: how many tasks have been spawned.
const SPAWNED: u32 = LOCK + 0x1000;
/// A word for each receiver: how far it has freed the copies that this task sent it.
const FREED: u32 = LOCK + 0x2000;
/// At task 0, under the lock.
const GROUPS: u32 = LOCK + 0x1_0000;
const NOTICES: u32 = LOCK + MIB;
const COPIES: Range<u32> = LOCK + 4 * MIB..LOCK + 20 * MIB;
const HEAP: Range<u32> = COPIES.end..LIBRARY.end;

/// How messages are kept and sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Design {
    /// PM-PVM1: a list of fragments, shared by its receivers, with a reference count.
    Fragments,
    /// PM-PVM2: one buffer that grows by multiples of 256 bytes, copied at each send.
    Copied,
    /// PM-PVM3: one such buffer, shared by its receivers, with a reference count.
    Shared,
}

impl Design {
    /// All of them, in the paper's order.
    pub fn all() -> &'static [Self] {
        &[Self::Fragments, Self::Copied, Self::Shared]
    }

    /// Its number in the paper.
    pub fn number(self) -> usize {
        self as usize + 1
    }
}

/// The library's parameters, which must be the same on every node. A [`Design`] converts into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// How messages are kept and sent.
    pub design: Design,
    /// What each call of the allocator costs: 50 by default.
    pub allocation_cycles: Cycle,
}

impl From<Design> for Config {
    fn from(design: Design) -> Self {
        Self { design, allocation_cycles: 50 }
    }
}

/// Runs PM-PVM on this node. Every member of its team must, once.
///
/// Rank 0 runs `body` as the first task. Any other runs it if it is [spawned](Task::spawn). This
/// returns when every task has ended, and every message of this node has been freed.
pub async fn run(
    node: &Node,
    config: impl Into<Config>,
    body: impl AsyncFnOnce(&mut Task) -> Result<(), Failure>,
) -> Result<(), Failure> {
    library::reserve(node, "`pvm::run`", LIBRARY)?;
    let mut task = Task::new(node, config.into());
    let is_started = task.await_start().await?;
    if is_started {
        body(&mut task).await?;
        task.end().await?;
    }
    task.shut_down(is_started).await
}
