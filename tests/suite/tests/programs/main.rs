//! Async programs, and the software that is built on them.

mod applications;
mod mailboxes;
mod manual;
mod mistakes;
mod nodes;
mod pvm;
mod support;
mod sync;
