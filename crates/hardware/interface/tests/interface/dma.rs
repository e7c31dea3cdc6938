//! The DMA controller of cluster 1.

use multiplus_bus::{MasterInputs, SlaveInputs, SlaveOutputs, Status, WaitStates};
use multiplus_interface::{Channel, Config, Descriptor, DmaStatus};
use multiplus_message::Word;

use crate::pinned::Pinned;
use crate::pins::{SlavePort, Target, initial};
use multiplus_rigs::Signals;

const NODE: u64 = 1 << 26;
/// The first address of the controller's cluster, and one in another.
pub const HERE: u64 = 8 * NODE;
pub const THERE: u64 = 1000 * NODE;

struct Rig {
    dma: Pinned,
    now: u64,
    target: Target,
    is_asleep: bool,
    inputs: (SlaveInputs, MasterInputs),
}

impl SlavePort for Rig {
    fn cycle(&mut self, slave: SlaveInputs) -> SlaveOutputs {
        let master = self.dma.masters[0].outputs();
        let inputs = (slave, self.target.lines(master));
        self.target.clock(self.now, master);
        if !self.is_asleep || inputs != self.inputs || self.dma.alarm() == self.now {
            self.is_asleep = !self.dma.tick(self.now, &inputs.0, &[inputs.1]);
        }
        (self.now, self.inputs) = (self.now + 1, inputs);
        self.dma.slave.outputs()
    }
}

impl Rig {
    fn new() -> Self {
        let (target, inputs) = Default::default();
        Self { dma: Pinned::new(1, &Config::new(128)), now: 0, target, is_asleep: false, inputs }
    }

    fn channel(&self) -> &Channel {
        &self.dma.dma.channels()[0]
    }

    fn program(&mut self, member: usize, source: u64, destination: u64, length: u64) -> Status {
        self.attempt(Descriptor::word(1).by(member), &Descriptor { source, destination, length }.to_bytes()).0
    }

    fn status(&mut self, member: usize) -> u64 {
        let (status, bytes) = self.attempt(DmaStatus::word(1).by(member), &[]);
        assert_eq!(status, Status::Ok);
        u64::from_be_bytes(bytes.try_into().unwrap())
    }

    fn finish(&mut self, member: usize) -> u64 {
        (0..1000)
            .map(|_| self.status(member))
            .find(|&status| status != 0x80)
            .expect("the transfer never ends")
    }

    /// Each access as `r` or `w`, its offset in its node, and its size.
    fn accesses(&self) -> String {
        assert!(self.target.accesses.iter().all(|word| word.module() == 10));
        let show = |word: &Word| {
            format!("{}{}+{}", if word.is_read() { 'r' } else { 'w' }, word.address().offset(), word.bytes())
        };
        self.target.accesses.iter().map(show).collect::<Vec<_>>().join(" ")
    }
}

pub fn check_transfer(source: u64, destination: u64, length: u64) {
    let (mut rig, source, destination) = (Rig::new(), HERE + source, THERE + destination);
    assert_eq!((rig.program(9, source, destination, length), rig.finish(9)), (Status::Ok, 0));
    let expected = (destination..).zip(initial(source, length as usize));
    assert!(
        rig.target.written.into_iter().eq(expected),
        "{length} bytes from {source:#x} to {destination:#x}"
    );
}

#[test]
fn the_registers_lie_in_control_space_as_big_endian_words() {
    assert_eq!([Descriptor::word(3).0, DmaStatus::word(3).0], [0x0400_0500_6000_0000, 0x0400_0310_6000_0020]);
    let descriptor = Descriptor { source: 0x0102, destination: 3 << 56, length: 4 };
    let mut bytes = [0; 32];
    (bytes[6], bytes[7], bytes[8], bytes[23]) = (1, 2, 3, 4);
    assert_eq!((descriptor.to_bytes(), Descriptor::from_bytes(&bytes)), (bytes, descriptor));
    for (status, bits) in
        [(DmaStatus::Busy, 0x80), (DmaStatus::Ended(Status::Ok), 0), (DmaStatus::Ended(Status::Timeout), 5)]
    {
        assert_eq!((status.bits(), DmaStatus::from_bits(bits)), (bits, status));
    }
}

#[test]
fn blocks_are_aligned_to_the_destination_and_a_skewed_source_takes_two_reads() {
    let cases = [
        (0, 0, 300, "r0+128 w0+128 r128+128 w128+128 r256+32 w256+32 r288+8 w288+8 r296+4 w296+4"),
        (256, 125, 135, "r256+1 w125+1 r256+2 r258+2 w126+2 r256+128 r384+128 w128+128 r384+4 r388+4 w256+4"),
    ];
    for (source, destination, length, accesses) in cases {
        let mut rig = Rig::new();
        rig.program(0, HERE + source, THERE + destination, length);
        assert_eq!((rig.finish(0), &*rig.accesses()), (0, accesses));
        check_transfer(source, destination, length);
    }
}

#[test]
fn a_descriptor_is_judged_at_its_last_beat() {
    let cases = [
        (THERE, u64::MAX, 0, 0),
        (THERE, HERE, 1, 3),
        (HERE + (1 << 36), THERE, 1, 3),
        (HERE, THERE + (1 << 36), 1, 3),
        (HERE + NODE - 8, THERE, 8, 0x80),
        (HERE + NODE - 8, THERE, 9, 3),
        (HERE, THERE + NODE - 8, 9, 3),
        (HERE, THERE, NODE, 0x80),
        (HERE, THERE, (1 << 32) + 1, 3),
        (HERE, HERE + 8, 8, 0x80),
        (HERE, HERE + 8, 9, 3),
        (HERE + 8, HERE, 9, 3),
    ];
    for (source, destination, length, status) in cases {
        let mut rig = Rig::new();
        assert_eq!(rig.program(4, source, destination, length), Status::Ok);
        let asks = rig.channel().access().is_some();
        assert_eq!(
            (rig.status(4), rig.status(5), asks),
            (status, 0, status == 0x80),
            "{source:#x} {destination:#x} {length}"
        );
    }
}

#[test]
fn only_members_reach_the_registers_and_only_with_the_exact_word() {
    let mut rig = Rig::new();
    for word in [Descriptor::word(1), DmaStatus::word(1)] {
        let wrong = (0..60).map(|bit| Word(word.0 ^ 1 << bit)).chain((10..16).map(|module| word.by(module)));
        for word in wrong {
            assert_eq!(rig.attempt(word, &[0; 128]).0, Status::BusError, "{:#x}", word.0);
        }
    }
}

#[test]
fn descriptors_are_taken_whole_and_round_robin_and_a_busy_one_cannot_be_overwritten() {
    let mut rig = Rig::new();
    rig.target.withholds_grant = true;
    for member in [6, 2, 9, 7, 0] {
        assert_eq!(rig.program(member, HERE, THERE + 16 * member as u64, 3), Status::Ok);
    }
    assert_eq!([6, 2].map(|member| rig.program(member, HERE, THERE, 64)), [Status::BusError; 2]);
    let signals = Signals::of(|probe| rig.dma.probe(probe));
    assert_eq!(
        signals.show("state busy member first source remaining"),
        "READ_1 1011000101 6 7 0x20000000 3"
    );
    rig.target.withholds_grant = false;
    assert_eq!(rig.finish(2), 0);
    let expected =
        [6, 7, 9, 0, 2].map(|member| format!("r0+2 w{}+2 r2+1 w{}+1", 16 * member, 16 * member + 2));
    assert_eq!(rig.accesses(), expected.join(" "));
    assert_eq!(Signals::of(|probe| rig.dma.probe(probe)).show("state first"), "IDLE 3");
}

#[test]
fn a_transfer_stops_at_the_first_access_that_fails_and_the_next_starts_clean() {
    let statuses = [Status::BusError, Status::ParityError, Status::Timeout];
    for (failing, status) in (0..6).zip(statuses.into_iter().cycle()) {
        let mut rig = Rig::new();
        rig.target.failing = Some((failing, status));
        rig.program(3, HERE + 1, THERE, 384);
        assert_eq!((rig.finish(3), rig.target.accesses.len()), (status as u64, failing + 1));
        assert_eq!(rig.target.written.len(), failing / 3 * 128);
        assert_eq!((rig.program(3, HERE, THERE, 0), rig.status(3)), (Status::Ok, 0));
    }
}

#[test]
fn the_watchdog_ends_a_transfer_from_a_dead_memory() {
    let mut rig = Rig::new();
    rig.target.wait = WaitStates::Endless;
    rig.program(0, HERE, THERE, 8);
    (0..300).for_each(|_| _ = rig.cycle(SlaveInputs::default()));
    assert_eq!((rig.channel().access(), rig.status(0)), (None, 3));
}

#[test]
fn a_monitor_sees_each_access_with_its_member_and_bytes() {
    let (mut rig, mut seen) = (Rig::new(), Vec::new());
    rig.program(8, HERE + 3, THERE, 4);
    for _ in 0..60 {
        if let (Some((member, word)), true) = (rig.channel().access(), rig.dma.masters[0].response().done) {
            seen.push((member, word.is_read(), rig.channel().burst()[..4].to_vec()));
        }
        rig.cycle(SlaveInputs::default());
    }
    assert_eq!(
        seen,
        [(true, 0), (true, 4), (false, 3)].map(|(is_read, at)| (8, is_read, initial(HERE + at, 4)))
    );
}
