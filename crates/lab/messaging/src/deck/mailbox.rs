//! The names of mailboxes, and the classes of message.

use std::fmt;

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
    pub(super) number: u16,
    pub(super) priority: Priority,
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
