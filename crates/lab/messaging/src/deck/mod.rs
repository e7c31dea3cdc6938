//! A model of DECK's mailboxes over the DMA engine, as DECK-GM builds them over GM.
//!
//! It is not a replacement for DECK or GM. `docs/mailboxes.md` describes it, and has an example.

mod buffers;
mod dispatcher;
mod event;
mod layout;
mod mailbox;
mod port;
mod state;

use futures_lite::future::try_zip;
pub use mailbox::{Mailbox, Priority, Thresholds};
use multiplus_program::{Failure, Node};
pub use port::{Port, Retrieved};

use crate::LIBRARY;
use dispatcher::Dispatcher;

/// Runs `body` on this node, beside the node's dispatcher. Every member of its team must, once.
///
/// It returns when every member's body has ended, and every token is back. A message that nobody has
/// retrieved by then is an error.
pub async fn run(
    node: &Node,
    thresholds: Thresholds,
    body: impl AsyncFnOnce(&Port) -> Result<(), Failure>,
) -> Result<(), Failure> {
    node.reserve("`deck::run`", LIBRARY)?;
    let port = Port::new(node, thresholds);
    let program = async {
        body(&port).await?;
        port.close().await
    };
    try_zip(program, Dispatcher::new(node, &port.state).run()).await?;
    match port.state.borrow().arrivals.front() {
        Some(left) => Err(format!(
            "a message from rank {} is left in {}, and was never retrieved",
            left.from, left.message.mailbox
        )
        .into()),
        None => Ok(()),
    }
}
