//! A model of DECK's mailboxes over the DMA engine, as DECK-GM builds them over GM.
//!
//! It is not a replacement for DECK or GM. `docs/mailboxes.md` describes it, and has an example.

mod buffers;
mod dispatcher;
mod event;
mod port;
mod state;

use std::fmt;
use std::ops::Range;

use futures_lite::future::try_zip;
use multiplus_program::{Failure, Node, library};
pub use port::{Port, Retrieved};

use crate::{LIBRARY, MIB};
use dispatcher::Dispatcher;

/// The program writes it when it has work for the dispatcher.
const BELL: u32 = LIBRARY.start;
/// Four bytes for each receiver: how many buffers of each pool it has posted again.
const TOKENS: Range<u32> = BELL + 128..BELL + 128 + 4096;
/// The dispatcher writes it when it has news for the program.
const NEWS: u32 = TOKENS.end;
const BARRIER: u32 = NEWS + 128;
const EVENTS: u32 = BELL + MIB;
const SEND_BUFFERS: u32 = BELL + 3 * MIB;
const RECEIVE_BUFFERS: u32 = BELL + 4 * MIB;
/// Small and medium messages wait here until they are retrieved.
const STORE: Range<u32> = BELL + 22 * MIB..LIBRARY.end;

/// Each priority has tokens and buffers of its own, and a dispatcher sends the high one first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Priority {
    /// The default.
    #[default]
    Low,
    /// It overtakes the other between segments.
    High,
}

/// A mailbox of a node. Every number names one at each priority, which needs no creating.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mailbox {
    number: u16,
    priority: Priority,
}

impl Mailbox {
    /// The mailbox with this number and priority.
    pub const fn new(number: u16, priority: Priority) -> Self {
        Self { number, priority }
    }
}

impl fmt::Display for Mailbox {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let priority = if self.priority == Priority::High { " of high priority" } else { "" };
        write!(formatter, "mailbox {}{priority}", self.number)
    }
}

/// The sizes, in bytes, at which a sender changes from one class of message to the next. The
/// default is where `multiplus study mailbox` finds that the next class becomes the faster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Thresholds {
    /// The least medium message. Those below it are small.
    pub medium: u32,
    /// The least large message.
    pub large: u32,
}

impl Thresholds {
    /// Thresholds of one's own. Where both apply, a message is large.
    pub const fn new(medium: u32, large: u32) -> Self {
        Self { medium, large }
    }
}

impl Default for Thresholds {
    fn default() -> Self {
        Self::new(145, 704)
    }
}

/// Runs `body` on this node, beside the node's dispatcher. Every member of its team must, once.
///
/// It returns when every member's body has ended, and every token is back. A message that nobody has
/// retrieved by then is an error.
pub async fn run(
    node: &Node,
    thresholds: Thresholds,
    body: impl AsyncFnOnce(&Port) -> Result<(), Failure>,
) -> Result<(), Failure> {
    library::reserve(node, "`deck::run`", LIBRARY)?;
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
