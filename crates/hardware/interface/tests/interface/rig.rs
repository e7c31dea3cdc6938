//! The interface of cluster 0 of 6, and messages as the manual spells them.

use std::collections::VecDeque;

use multiplus_bus::{SlaveInputs, SlaveOutputs, Status};
use multiplus_interface::{Config, Inputs, Interface, SlotState};
use multiplus_message::{Address, Kind, LENGTHS, Packet, Word};
use multiplus_rtl::{Block, Cycle, Edge};

use crate::pins::{SlavePort, Target};
use multiplus_rigs::Signals;

/// The cluster at the other end.
pub const PEER: u8 = 5;
pub const RETRY: (Status, Vec<u8>) = (Status::Retry, Vec::new());

pub fn remote_read(module: usize, bytes: usize) -> Word {
    Word::read(Address::new(8 * usize::from(PEER) + 2, 0x1000 - bytes as u32), bytes).by(module)
}

pub fn remote_write(module: usize, bytes: usize) -> Word {
    Word::write(remote_read(module, bytes).address(), bytes).by(module)
}

pub fn data(bytes: usize) -> Vec<u8> {
    (0..bytes as u8).map(|index| 0xfe - index).collect()
}

/// A message as it is sent.
pub fn message(to: u8, kind: Kind, epoch: u8, module: usize, body: &[u8]) -> Vec<Packet> {
    let size = 0x11 * LENGTHS.iter().position(|&length| usize::from(length) == 4 + body.len()).unwrap() as u8;
    [to, size, size, 32 * kind as u8 + 16 * epoch + module as u8]
        .iter()
        .chain(body)
        .copied()
        .map(Packet::new)
        .collect()
}

/// A message as it arrives through 3 stages.
pub fn from(source: u8, kind: Kind, epoch: u8, module: usize, body: &[u8]) -> Vec<Packet> {
    message(source << 5, kind, epoch, module, body)
}

/// A transaction's preamble, and the data of a write.
pub fn body(word: Word) -> Vec<u8> {
    [&word.0.to_be_bytes()[..], &data(if word.is_read() { 0 } else { word.bytes() })].concat()
}

pub fn flipped(mut message: Vec<Packet>, packet: usize, wire: u32) -> Vec<Packet> {
    message[packet] = message[packet].flipped(Packet::from_wires(1 << wire, 8));
    message
}

pub struct Rig {
    pub interface: Interface,
    pub now: Cycle,
    pub target: Target,
    pub tx_ready: bool,
    pub done_ack: u16,
    pub incoming: VecDeque<Packet>,
    pub sent: Vec<Packet>,
    inputs: Inputs,
    is_asleep: bool,
}

impl SlavePort for Rig {
    /// The interface sleeps here as it does in a machine, so a missed change or alarm fails a test.
    fn cycle(&mut self, slave: SlaveInputs) -> SlaveOutputs {
        let master = self.interface.master_outputs();
        let (tx_ready, done_ack, rx) = (self.tx_ready, self.done_ack, self.incoming.front().copied());
        let inputs = Inputs { slave, master: self.target.lines(master), done_ack, tx_ready, rx };
        self.sent.extend(self.interface.core.tx().filter(|_| tx_ready));
        self.incoming.drain(..usize::from(rx.is_some() && self.interface.core.rx_ready()));
        self.target.clock(self.now, master);
        let is_ringing = self.interface.alarm() <= self.now;
        if !self.is_asleep || inputs != self.inputs || is_ringing {
            self.is_asleep = !self.interface.clock(self.now, &inputs);
        }
        (self.now, self.inputs) = (self.now + 1, inputs);
        self.interface.slave_outputs()
    }
}

impl Rig {
    pub fn new() -> Self {
        Self::with(|_| {})
    }

    pub fn with(change: impl FnOnce(&mut Config)) -> Self {
        let mut config = Config::new(6);
        change(&mut config);
        Self {
            interface: Interface::new(config),
            now: 0,
            target: Target::default(),
            tx_ready: true,
            done_ack: 0,
            incoming: VecDeque::new(),
            sent: Vec::new(),
            inputs: Inputs::default(),
            is_asleep: false,
        }
    }

    pub fn run(&mut self, cycles: Cycle) {
        (0..cycles).for_each(|_| _ = self.cycle(SlaveInputs::default()));
    }

    /// A clock edge for the links alone. Returns whether a reply is held for the bus's next.
    pub fn link_edge(&mut self) -> bool {
        let was_held = self.signals().get("held_reply.valid") == 1;
        let inputs = Inputs { tx_ready: self.tx_ready, rx: self.incoming.front().copied(), ..self.inputs };
        self.sent.extend(self.interface.core.tx().filter(|_| inputs.tx_ready));
        self.incoming.drain(..usize::from(inputs.rx.is_some() && self.interface.core.rx_ready()));
        self.interface.tick(&inputs, Edge::within(self.now));
        self.is_asleep = false;
        !was_held && self.signals().get("held_reply.valid") == 1
    }

    /// Runs until nothing moves, and takes what has been sent.
    pub fn settle(&mut self) -> Vec<Packet> {
        let mut quiet = 0;
        for _ in 0..5000 {
            self.run(1);
            quiet = if self.is_asleep { quiet + 1 } else { 0 };
            if quiet == 3 {
                return std::mem::take(&mut self.sent);
            }
        }
        panic!("the interface never sleeps");
    }

    /// Takes a message in, and returns what goes out.
    pub fn receive(&mut self, message: Vec<Packet>) -> Vec<Packet> {
        self.incoming.extend(message);
        self.settle()
    }

    /// Begins a remote access, and returns what goes out.
    pub fn send(&mut self, word: Word) -> Vec<Packet> {
        let expected = if word.is_read() { Status::Retry } else { Status::ViaNetwork };
        assert_eq!(self.attempt(word, &data(word.bytes())).0, expected);
        self.settle()
    }

    /// Takes the outcome from a module's `done` lines, if they have one.
    pub fn complete(&mut self, module: usize) -> Option<Status> {
        let lines = self.interface.core.completions();
        let outcome = (lines.done() >> module & 1 == 1).then(|| lines.status(module))?;
        self.done_ack = 1 << module;
        self.run(1);
        assert_eq!(self.interface.core.completions().done(), lines.done() - (1 << module));
        self.done_ack = 0;
        Some(outcome)
    }

    pub fn state(&self, module: usize) -> SlotState {
        self.interface.core.slots()[module].state()
    }

    pub fn signals(&self) -> Signals {
        Signals::of(|probe| self.interface.probe(&self.inputs, probe))
    }

    pub fn show(&self, names: &str) -> String {
        self.signals().show(names)
    }

    /// Outvoted, damaged, unmatched and overflowed.
    pub fn counters(&self) -> [u32; 4] {
        let counters = self.interface.core.counters();
        [counters.outvoted, counters.damaged, counters.unmatched, counters.overflowed]
    }
}
