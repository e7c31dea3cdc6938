//! A model of PM-PVM, the multithreaded PVM of Santos and Aude, in their three designs.
//!
//! It is not a replacement for PVM. `docs/pvm.md` describes it, and has an example.

mod arrival;
mod config;
mod copies;
mod groups;
mod item;
mod layout;
mod messages;
mod notices;
mod store;
mod task;

pub use arrival::Received;
pub use config::{Config, Design};
pub use groups::Group;
pub use item::Item;
use multiplus_program::{Failure, Node};
pub use task::Task;

use crate::LIBRARY;

/// Runs PM-PVM on this node. Every member of its team must, once.
///
/// Rank 0 runs `body` as the first task. Any other runs it if it is [spawned](Task::spawn). This
/// returns when every task has ended, and every message of this node has been freed.
pub async fn run(
    node: &Node,
    config: impl Into<Config>,
    body: impl AsyncFnOnce(&mut Task) -> Result<(), Failure>,
) -> Result<(), Failure> {
    node.reserve("`pvm::run`", LIBRARY)?;
    let mut task = Task::new(node, config.into());
    let is_started = task.await_start().await?;
    if is_started {
        body(&mut task).await?;
        task.end().await?;
    }
    task.shut_down(is_started).await
}
