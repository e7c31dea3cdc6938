//! Who has a bus, what for, and how that ends.

use std::fmt::{self, Display, Write};

use multiplus_bus::{DMA_MODULE, INTERFACE_MODULE, MEMBERS, Status};
use multiplus_message::{NODES_PER_CLUSTER, Word};
use multiplus_rtl::{Caption, Format, Named, Probe};

/// The lines of a bus that tell its transactions.
#[derive(Clone, Copy, Debug)]
pub struct BusPins {
    /// A master has the grant, and still requests it.
    pub is_held: bool,
    /// The address word is on `ad`.
    pub address_strobe: bool,
    /// A slave answers.
    pub ack: bool,
    /// Its answer.
    pub status: Status,
    /// The address and data lines.
    pub ad: u64,
}

/// One tenure. It displays as `n3_READ_8B_node1023+0x100`, after `OK:` or another status once it has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Transaction {
    word: Word,
    cluster: u8,
    is_instruction_bus: bool,
    outcome: Option<Status>,
}

/// A row's value is the address word, with the rest in these bits, which no module decodes.
const SPARE: u64 = 0xfff << 43;

static TRANSACTION: Caption = Caption {
    letters: 60,
    write: |bits, text| match Transaction::from_bits(bits) {
        Some(transaction) => _ = write!(text, "{transaction}"),
        None => text.push_str("IDLE"),
    },
};

impl Transaction {
    fn bits(self) -> u64 {
        let stage = self.outcome.map_or(1, |status| 2 + u64::from(status.code()));
        let rest = stage << 8 | u64::from(self.is_instruction_bus) << 7 | u64::from(self.cluster);
        self.word.0 & !SPARE | rest << SPARE.trailing_zeros()
    }

    fn from_bits(bits: u64) -> Option<Self> {
        let rest = (bits & SPARE) as usize >> SPARE.trailing_zeros();
        let outcome = (rest >> 8).checked_sub(1)?.checked_sub(1).map(|code| Status::ALL[code]);
        Some(Self {
            word: Word(bits),
            cluster: rest as u8 & 0x7f,
            is_instruction_bus: rest & 0x80 != 0,
            outcome,
        })
    }
}

impl Display for Transaction {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (word, cluster, address) = (self.word, usize::from(self.cluster), self.word.address());
        self.outcome.iter().try_for_each(|status| write!(out, "{}:", status.name()))?;
        match word.module() {
            module @ ..NODES_PER_CLUSTER => write!(out, "n{}", cluster * NODES_PER_CLUSTER + module)?,
            module @ ..DMA_MODULE => write!(out, "io{cluster}.{}", module - NODES_PER_CLUSTER)?,
            INTERFACE_MODULE => out.write_str("interface")?,
            _ => out.write_str("dma")?,
        }
        let verb = match word.is_read() {
            true if self.is_instruction_bus && word.module() < MEMBERS => "FETCH",
            true => "READ",
            false => "WRITE",
        };
        write!(out, "_{verb}_{}B_", word.bytes())?;
        match word.is_control() {
            true => write!(out, "control+{:#x}", address.offset()),
            false => write!(out, "node{}+{:#x}", address.node(), address.offset()),
        }
    }
}

/// Follows the transactions of one bus. It displays as its row reads.
#[derive(Clone, Copy, Debug, Default)]
pub struct BusRow {
    cluster: u8,
    is_instruction_bus: bool,
    /// Each cycle of `ack` then counts, and not only its first.
    is_synchronous: bool,
    shown: Option<Transaction>,
    /// One for the address, and one for each beat.
    acks_due: u8,
    had_ack: bool,
    had_strobe: bool,
}

impl BusRow {
    /// For an idle bus of a `cluster`.
    pub fn new(cluster: usize, is_instruction_bus: bool, is_synchronous: bool) -> Self {
        Self { cluster: cluster as u8, is_instruction_bus, is_synchronous, ..Self::default() }
    }

    /// Takes a cycle's pins.
    pub fn observe(&mut self, BusPins { is_held, address_strobe, ack, status, ad }: BusPins) {
        let Self { cluster, is_instruction_bus, had_ack, had_strobe, .. } = *self;
        (self.had_ack, self.had_strobe) = (ack, address_strobe);
        if address_strobe && !had_strobe {
            self.shown = Some(Transaction { word: Word(ad), cluster, is_instruction_bus, outcome: None });
            self.acks_due = 1 + Word(ad).beats();
        }
        let Some(Transaction { outcome, .. }) = &mut self.shown else { return };
        match outcome {
            None if ack && (self.is_synchronous || !had_ack) => {
                self.acks_due -= 1;
                *outcome = (status != Status::Ok || self.acks_due == 0).then_some(status);
            }
            // Only its watchdog makes a master leave without an answer.
            None if !is_held => *outcome = Some(Status::BusError),
            Some(_) if !is_held => self.shown = None,
            _ => {}
        }
    }

    /// The value of its signal: zero while the bus is idle.
    #[inline]
    pub fn value(&self) -> u64 {
        self.shown.map_or(0, Transaction::bits)
    }

    /// Whether a transaction has begun and has no outcome yet.
    pub fn is_open(&self) -> bool {
        self.shown.is_some_and(|shown| shown.outcome.is_none())
    }

    /// Gives a waveform `transaction`.
    #[inline]
    pub fn probe(&self, probe: &mut Probe) {
        probe.signal("transaction", 64, Format::Text(&TRANSACTION), self.value());
    }
}

impl Display for BusRow {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shown {
            Some(transaction) => transaction.fmt(out),
            None => out.write_str("IDLE"),
        }
    }
}
