//! Running a program: what a testbench does with one.
//!
//! A [`Runner`] turns a [`Program`] into [`Request`]s, one at a time. Whoever holds it performs each,
//! on the model or on anything else, and resumes it.
//!
//! ```
//! use multiplus_program::driver::{Next, Place, Program, Request, Runner};
//!
//! let program = Program::new(async |node| {
//!     let word = node.read_u64(node.own(0x40)).await?;
//!     node.record("word", word as f64);
//!     Ok(())
//! });
//! let mut runner = Runner::new(&program, Place { team: [3].into(), rank: 0, seed: 1, phases: &[] });
//! assert!(matches!(runner.resume(0), Next::Request(Request::Read { size: 8, .. })));
//! runner.answer(Ok(&7_u64.to_be_bytes()));
//! assert!(matches!(runner.resume(4), Next::Ended));
//! assert_eq!(runner.records(), [("word".into(), 7.0)]);
//! ```

use std::any::Any;
use std::fmt;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

use multiplus_message::MAX_BURST;
use multiplus_rtl::{Cycle, NEVER};

pub use crate::node::Place;
pub use crate::processor::Request;
use crate::processor::{Claim, DONE, Reply, Watched, overlap};
use crate::{AccessError, Failure, Node};

type Body = Pin<Box<dyn Future<Output = Result<(), Failure>>>>;

/// An async function, from which each node of each run gets a future of its own.
#[derive(Clone)]
pub struct Program(Arc<dyn Fn(Node) -> Body + Send + Sync>);

impl Program {
    /// Each node that runs it calls `function` once.
    pub fn new(function: impl AsyncFn(Node) -> Result<(), Failure> + Send + Sync + 'static) -> Self {
        let function = Arc::new(function);
        Self(Arc::new(move |node| {
            let function = Arc::clone(&function);
            Box::pin(async move { function(node).await })
        }))
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Program")
    }
}

/// What a program does next.
#[derive(Debug)]
pub enum Next {
    /// Resume it when this is over, and after [`Runner::answer`] if it is an access.
    Request(Request),
    /// Resume it in this cycle, or earlier if [`Runner::note_write`] says so.
    Wait(Cycle),
    /// It has returned `Ok`. Do not resume it after this, or after a failure or a panic.
    Ended,
    /// It has returned this error.
    Failed(String),
    /// It has panicked with this message.
    Panicked(String),
}

#[derive(Default)]
struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// A program that runs on one node.
pub struct Runner {
    node: Node,
    body: Body,
    woken: Arc<Woken>,
    waker: Waker,
}

impl fmt::Debug for Runner {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.node.fmt(formatter)
    }
}

impl Runner {
    /// The program at its beginning.
    pub fn new(program: &Program, place: Place) -> Self {
        let (node, woken) = (Node::new(place), Arc::new(Woken::default()));
        Self { body: program.0(node.clone()), node, waker: Arc::clone(&woken).into(), woken }
    }

    /// Runs the program, whose processor is free, as far as it goes in cycle `now`.
    pub fn resume(&mut self, now: Cycle) -> Next {
        {
            let mut processor = self.node.processor().borrow_mut();
            (processor.now, processor.instants) = (now, 0);
            for ticket in &mut processor.tickets {
                match ticket.claim {
                    Claim::Running => ticket.answer(DONE),
                    Claim::Sleeping(until) if until <= now => ticket.answer(DONE),
                    _ => {}
                }
            }
        }
        self.woken.0.store(false, Ordering::Relaxed);
        let mut context = Context::from_waker(&self.waker);
        match catch_unwind(AssertUnwindSafe(|| self.body.as_mut().poll(&mut context))) {
            Ok(Poll::Pending) => self.next_claim(now),
            Ok(Poll::Ready(Ok(()))) => Next::Ended,
            Ok(Poll::Ready(Err(failure))) => Next::Failed(failure.to_string()),
            Err(payload) => Next::Panicked(message(payload.as_ref()).into()),
        }
    }

    fn next_claim(&self, now: Cycle) -> Next {
        // A future that wakes itself goes on in the next cycle, so the cycle limit ends an endless one.
        let mut until = if self.woken.0.load(Ordering::Relaxed) { now + 1 } else { NEVER };
        for ticket in &mut self.node.processor().borrow_mut().tickets {
            match ticket.claim {
                Claim::Queued(request) => {
                    ticket.claim = Claim::Running;
                    return Next::Request(request);
                }
                Claim::Sleeping(cycle) => until = until.min(cycle),
                Claim::Running | Claim::Answered(_) => {}
            }
        }
        Next::Wait(until)
    }

    /// Gives the outcome of the access that it asked for, with the bytes of a read.
    pub fn answer(&mut self, outcome: Result<&[u8], AccessError>) {
        let reply: Reply = outcome.map(|bytes| {
            let mut data = [0; MAX_BURST];
            data[..bytes.len()].copy_from_slice(bytes);
            data
        });
        let tickets = &mut self.node.processor().borrow_mut().tickets;
        if let Some(ticket) = tickets.iter_mut().find(|ticket| matches!(ticket.claim, Claim::Running)) {
            ticket.answer(reply);
        }
    }

    /// Tells it of a write that its memory has committed. Returns whether it waits for that.
    pub fn note_write(&mut self, offsets: Range<u32>) -> bool {
        let mut is_awaited = false;
        for watched in &mut self.node.processor().borrow_mut().watches {
            if overlap(&watched.offsets, &offsets) {
                watched.is_written = true;
                is_awaited |= watched.waker.take().map(Waker::wake).is_some();
            }
        }
        is_awaited
    }

    /// Each thing that it waits for, in words.
    pub fn awaited(&self) -> Vec<String> {
        let processor = self.node.processor().borrow();
        let mut awaited: Vec<String> = processor.purposes.iter().map(|(_, what)| what.clone()).collect();
        for Watched { offsets, .. } in processor.watches.iter().filter(|watched| watched.waker.is_some()) {
            let what = match processor.reservation(offsets) {
                None => format!("a write to offsets {offsets:#x?}"),
                // The library has said it better.
                Some(_) if !processor.purposes.is_empty() => continue,
                Some((owner, taken)) => format!("{owner} at {:#x}", taken.start),
            };
            if !awaited.contains(&what) {
                awaited.push(what);
            }
        }
        awaited
    }

    /// Its phase's place in [`Place::phases`].
    pub fn phase(&self) -> usize {
        self.node.processor().borrow().phase
    }

    /// What it has [recorded](Node::record).
    pub fn records(&self) -> Vec<(String, f64)> {
        self.node.processor().borrow().records.clone()
    }
}

fn message(payload: &dyn Any) -> &str {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("it gives no message")
}
