//! A program's handle on its node.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use multiplus_message::{Address, MAX_BURST, NODE_BYTES};
use multiplus_rtl::Cycle;

use crate::processor::{Claim, Finally, Processor, Reply, Request, claim};
use crate::{AccessError, Watch};

/// Longer than any run, and short enough to add to a cycle number.
const LONGEST_WAIT: Cycle = 1 << 60;
/// So many `await`s that take no time, in one cycle, are taken for an endless loop.
const MOST_INSTANTS: u32 = 10_000_000;
const MOST_RECORDS: usize = 256;

/// Where a program runs.
#[derive(Debug)]
pub struct Place {
    /// The numbers of the nodes that run it together.
    pub team: Arc<[usize]>,
    /// This node's place among them.
    pub rank: usize,
    /// What [`Node::seed`] gives.
    pub seed: u64,
    /// The names that it may give to [`Node::phase`].
    pub phases: &'static [&'static str],
}

/// The node that a program runs on.
///
/// It has one processor. Futures that are awaited together take turns on it, an access, a DMA or a
/// `compute` at a time, in the order in which they asked. Rust code between `await`s takes no cycles.
#[derive(Clone, Debug)]
pub struct Node {
    place: Rc<Place>,
    processor: Rc<RefCell<Processor>>,
}

impl Node {
    pub(crate) fn new(place: Place) -> Self {
        Self { place: Rc::new(place), processor: Rc::default() }
    }

    pub(crate) fn processor(&self) -> &RefCell<Processor> {
        &self.processor
    }

    /// Its number in the machine.
    pub fn number(&self) -> usize {
        self.team()[self.rank()]
    }

    /// The nodes that were given this program together, in the order given.
    pub fn team(&self) -> &[usize] {
        &self.place.team
    }

    /// Its place in the [`team`](Self::team).
    pub fn rank(&self) -> usize {
        self.place.rank
    }

    /// The scenario's seed.
    pub fn seed(&self) -> u64 {
        self.place.seed
    }

    /// The present cycle.
    pub fn now(&self) -> Cycle {
        self.processor().borrow().now
    }

    /// An address in its own memory.
    ///
    /// # Panics
    /// If `offset` lies beyond 64 MiB.
    pub fn own(&self, offset: u32) -> Address {
        Address::new(self.number(), offset)
    }

    /// Fills `bytes` over the data bus. A naturally aligned power of two of up to 128 bytes is one
    /// access. Any other range is as few of those as cover it exactly, up to the first that fails.
    ///
    /// # Panics
    /// If the range leaves its node's memory. The same holds for every read, fetch and write.
    pub async fn read(&self, address: Address, bytes: &mut [u8]) -> Result<(), AccessError> {
        self.load(address, bytes, |address, size| Request::Read { address, size }).await
    }

    /// Like [`read`](Self::read), over the instruction bus and network.
    pub async fn fetch(&self, address: Address, bytes: &mut [u8]) -> Result<(), AccessError> {
        self.load(address, bytes, |address, size| Request::Fetch { address, size }).await
    }

    /// Writes `bytes`, in the accesses that [`read`](Self::read) would use. Each is confirmed
    /// before the next begins.
    pub async fn write(&self, address: Address, bytes: &[u8]) -> Result<(), AccessError> {
        for span in self.bursts(address, bytes.len()) {
            let (address, size, mut data) = (address.plus(span.start), span.len(), [0; MAX_BURST]);
            data[..size].copy_from_slice(&bytes[span]);
            self.request(Request::Write { address, size, data }).await?;
        }
        Ok(())
    }

    /// Reads a big-endian word. At a multiple of 8 that is atomic.
    pub async fn read_u64(&self, address: Address) -> Result<u64, AccessError> {
        let mut bytes = [0; 8];
        self.read(address, &mut bytes).await?;
        Ok(u64::from_be_bytes(bytes))
    }

    /// Writes a big-endian word. At a multiple of 8 that is atomic.
    pub async fn write_u64(&self, address: Address, value: u64) -> Result<(), AccessError> {
        self.write(address, &value.to_be_bytes()).await
    }

    /// Has the cluster's DMA controller copy `size` bytes, and polls its status until the end.
    /// The source must be in this cluster.
    pub async fn dma(&self, from: Address, to: Address, size: u32) -> Result<(), AccessError> {
        self.request(Request::Dma { from, to, size }).await.map(drop)
    }

    /// Keeps the processor busy for some cycles.
    pub async fn compute(&self, cycles: Cycle) {
        self.spend(cycles, Claim::Queued(Request::Compute(cycles.min(LONGEST_WAIT)))).await;
    }

    /// Waits for at least some cycles, and leaves the processor to the program's other futures.
    pub async fn sleep(&self, cycles: Cycle) {
        self.spend(cycles, Claim::Sleeping(self.now() + cycles.min(LONGEST_WAIT))).await;
    }

    /// Begins to note the writes to a range of its own memory.
    pub fn watch(&self, offsets: Range<u32>) -> Watch {
        Watch::new(Rc::clone(&self.processor), offsets)
    }

    /// Reads the word at `offset` of its own memory, and again after each write to it, until
    /// `is_wanted` accepts it.
    pub async fn wait_until(
        &self,
        offset: u32,
        mut is_wanted: impl FnMut(u64) -> bool,
    ) -> Result<u64, AccessError> {
        let (address, mut watch) = (self.own(offset), self.watch(offset..offset + 8));
        loop {
            let word = self.read_u64(address).await?;
            if is_wanted(word) {
                return Ok(word);
            }
            watch.changed().await;
        }
    }

    /// Shows `name` in the node's `phase` signal, from this cycle on.
    ///
    /// # Panics
    /// If the scenario has not declared it, for a waveform lists its names before its first cycle.
    #[track_caller]
    pub fn phase(&self, name: &str) {
        let phase = self.place.phases.iter().position(|known| *known == name);
        let Some(phase) = phase else { panic!("the phase `{name}` is not among the scenario's `phases`") };
        self.processor().borrow_mut().phase = phase;
    }

    /// Puts a result in the run's report. It replaces any of the same name from this node.
    ///
    /// # Panics
    /// At a node's 257th name.
    #[track_caller]
    pub fn record(&self, name: &str, value: f64) {
        let records = &mut self.processor().borrow_mut().records;
        records.retain(|(known, _)| known != name);
        assert!(records.len() < MOST_RECORDS, "a node records at most {MOST_RECORDS} results");
        records.push((name.into(), value));
    }

    /// Sets offsets of its own memory aside for `owner`, such as a library, for the rest of the run.
    /// It takes no cycle, and stops no access. A wait for a write there is then reported as `owner`'s.
    ///
    /// # Errors
    /// If any has been set aside already: what the earlier owner has left there would pass for the new
    /// one's. The message names both.
    pub fn reserve(&self, owner: &'static str, offsets: Range<u32>) -> Result<(), String> {
        let mut processor = self.processor.borrow_mut();
        if let Some((earlier, taken)) = processor.reservation(&offsets) {
            return Err(format!(
                "{owner} needs offsets {offsets:#x?}, but {earlier} has had {taken:#x?}; memory serves one, once"
            ));
        }
        processor.reservations.push((owner, offsets));
        Ok(())
    }

    /// Says what the program waits for, until the result is dropped. If the run then comes to a halt,
    /// its report has these words.
    #[must_use]
    pub fn waiting_for(&self, what: String) -> impl Sized + use<> {
        let (processor, number) = (Rc::clone(&self.processor), self.processor.borrow_mut().next_number());
        processor.borrow_mut().purposes.push((number, what));
        Finally(move || processor.borrow_mut().purposes.retain(|(other, _)| *other != number))
    }

    async fn request(&self, request: Request) -> Reply {
        claim(self.processor(), Claim::Queued(request)).await
    }

    async fn load(
        &self,
        address: Address,
        bytes: &mut [u8],
        request: fn(Address, usize) -> Request,
    ) -> Result<(), AccessError> {
        for span in self.bursts(address, bytes.len()) {
            let size = span.len();
            let data = self.request(request(address.plus(span.start), size)).await?;
            bytes[span].copy_from_slice(&data[..size]);
        }
        Ok(())
    }

    async fn spend(&self, cycles: Cycle, wait: Claim) {
        match cycles {
            0 => self.count_instant(),
            _ => claim(self.processor(), wait).await.map_or((), drop),
        }
    }

    fn count_instant(&self) {
        let instants = &mut self.processor().borrow_mut().instants;
        *instants += 1;
        assert!(*instants < MOST_INSTANTS, "it loops on an `await` that takes no cycles");
    }

    /// The naturally aligned bursts of a range, as places within it.
    fn bursts(&self, address: Address, size: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let offset = address.offset() as usize;
        assert!(size <= NODE_BYTES as usize - offset, "{size} bytes at {address} leave their node's memory");
        if size == 0 {
            self.count_instant();
        }
        let burst = move |start: usize| {
            let most = (size - start).checked_ilog2()?;
            Some(start..start + (1 << ((offset + start) | MAX_BURST).trailing_zeros().min(most)))
        };
        std::iter::successors(burst(0), move |last| burst(last.end))
    }
}
