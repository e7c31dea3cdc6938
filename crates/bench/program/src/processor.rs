//! What a program's futures ask of their node, and what they wait for.

use std::cell::RefCell;
use std::future::poll_fn;
use std::ops::Range;
use std::task::{Poll, Waker};

use multiplus_message::{Address, Burst, MAX_BURST};
use multiplus_rtl::Cycle;

use crate::AccessError;

/// Work for the processor. The size of an access is a power of two of up to 128 bytes, and its
/// address is a multiple of that.
#[derive(Clone, Copy, Debug)]
pub enum Request {
    /// An access over the data bus.
    Read {
        /// Its first byte.
        address: Address,
        /// Its bytes.
        size: usize,
    },
    /// An access over the instruction bus.
    Fetch {
        /// Its first byte.
        address: Address,
        /// Its bytes.
        size: usize,
    },
    /// An access over the data bus.
    Write {
        /// Its first byte.
        address: Address,
        /// Its bytes.
        size: usize,
        /// It writes the first `size` of these.
        data: Burst,
    },
    /// A copy by the cluster's DMA controller.
    Dma {
        /// The source.
        from: Address,
        /// The destination.
        to: Address,
        /// Its bytes.
        size: u32,
    },
    /// Being busy for some cycles.
    Compute(Cycle),
}

pub(crate) type Reply = Result<Burst, AccessError>;

/// The reply to what reads nothing.
pub(crate) const DONE: Reply = Ok([0; MAX_BURST]);

#[derive(Debug)]
pub(crate) enum Claim {
    /// It waits for the processor.
    Queued(Request),
    /// It has the processor.
    Running,
    /// It waits for this cycle.
    Sleeping(Cycle),
    Answered(Reply),
}

/// One unfinished `await`.
#[derive(Debug)]
pub(crate) struct Ticket {
    number: u64,
    pub claim: Claim,
    waker: Option<Waker>,
}

impl Ticket {
    pub fn answer(&mut self, reply: Reply) {
        self.claim = Claim::Answered(reply);
        self.waker.take().into_iter().for_each(Waker::wake);
    }
}

#[derive(Debug)]
pub(crate) struct Watched {
    pub number: u64,
    pub offsets: Range<u32>,
    pub is_written: bool,
    /// It is there while a future waits.
    pub waker: Option<Waker>,
}

#[derive(Debug, Default)]
pub(crate) struct Processor {
    pub now: Cycle,
    pub phase: usize,
    /// Oldest first.
    pub tickets: Vec<Ticket>,
    pub watches: Vec<Watched>,
    pub records: Vec<(String, f64)>,
    /// The offsets that libraries have set aside, each with its owner.
    pub reservations: Vec<(&'static str, Range<u32>)>,
    /// What libraries say that they wait for, each under a number.
    pub purposes: Vec<(u64, String)>,
    /// How many `await`s of this cycle took no time.
    pub instants: u32,
    numbers: u64,
}

impl Processor {
    pub fn next_number(&mut self) -> u64 {
        self.numbers += 1;
        self.numbers
    }

    /// The first reservation that has any of these offsets.
    pub fn reservation(&self, offsets: &Range<u32>) -> Option<&(&'static str, Range<u32>)> {
        self.reservations.iter().find(|(_, taken)| overlap(taken, offsets))
    }
}

pub(crate) fn overlap(one: &Range<u32>, other: &Range<u32>) -> bool {
    one.start.max(other.start) < one.end.min(other.end)
}

/// Runs a closure when the future that holds it ends, or is dropped before that.
pub(crate) struct Finally<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for Finally<F> {
    fn drop(&mut self) {
        self.0();
    }
}

/// Makes a claim, and waits for its answer. If it is dropped, a claim that has not begun never does.
pub(crate) async fn claim(processor: &RefCell<Processor>, claim: Claim) -> Reply {
    let number = processor.borrow_mut().next_number();
    processor.borrow_mut().tickets.push(Ticket { number, claim, waker: None });
    let _withdraw = Finally(|| processor.borrow_mut().tickets.retain(|ticket| ticket.number != number));
    poll_fn(|context| {
        let tickets = &mut processor.borrow_mut().tickets;
        let ticket = tickets.iter_mut().find(|ticket| ticket.number == number).expect("it is withdrawn last");
        if let Claim::Answered(reply) = ticket.claim {
            return Poll::Ready(reply);
        }
        ticket.waker = Some(context.waker().clone());
        Poll::Pending
    })
    .await
}
