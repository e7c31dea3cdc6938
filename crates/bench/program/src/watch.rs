//! Waiting for a write to a node's own memory.

use std::cell::RefCell;
use std::future::poll_fn;
use std::ops::Range;
use std::rc::Rc;
use std::task::Poll;

use crate::processor::{Finally, Processor, Watched};

/// A range of a node's own memory, whose writes are noted from [`Node::watch`](crate::Node::watch) on.
///
/// Make it before reading what it covers: then no write is lost between the read and the wait.
#[derive(Debug)]
pub struct Watch {
    processor: Rc<RefCell<Processor>>,
    number: u64,
}

impl Watch {
    pub(crate) fn new(processor: Rc<RefCell<Processor>>, offsets: Range<u32>) -> Self {
        let number = processor.borrow_mut().next_number();
        processor.borrow_mut().watches.push(Watched { number, offsets, is_written: false, waker: None });
        Self { processor, number }
    }

    fn with<T>(&self, work: impl FnOnce(&mut Watched) -> T) -> T {
        let watches = &mut self.processor.borrow_mut().watches;
        work(
            watches.iter_mut().find(|watched| watched.number == self.number).expect("only `drop` removes it"),
        )
    }

    /// Waits until a write to the range has been committed since the last wait ended, whoever made
    /// it and whatever its data. It stands for a spin on local memory, and costs the host nothing.
    pub async fn changed(&mut self) {
        let _stop_waiting = Finally(|| self.with(|watched| watched.waker = None));
        poll_fn(|context| {
            self.with(|watched| {
                if std::mem::take(&mut watched.is_written) {
                    return Poll::Ready(());
                }
                watched.waker = Some(context.waker().clone());
                Poll::Pending
            })
        })
        .await;
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.processor.borrow_mut().watches.retain(|watched| watched.number != self.number);
    }
}
