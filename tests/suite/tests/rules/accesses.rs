//! Interface and memory rules, one event at a time.

use multiplus_bus::{DMA_MODULE, Status, Transfer};
use multiplus_interface::{Descriptor, DmaStatus, SenderState};
use multiplus_machine::{BusId, MasterId, Side};
use multiplus_message::{Address, NODE_BYTES, Word};

use super::{Checked, Rule, fires};
use multiplus_check::dma::DmaWatch;
use multiplus_check::scoreboard::{Access, Scoreboard};
use multiplus_check::transactions::{Errand, InterfaceWires, TransactionWatch};

const MASTER: &str = "cluster_0.node_1";
const MEMORY: &str = "cluster_1.node_8.memory";
const INTERFACE: &str = "cluster_0.data_interface";
const DMA: &str = "cluster_0.dma";

/// Node 1 with an access of 16 bytes to node 8, and its interface. A write's bytes are all 0x11.
struct Rig {
    scoreboard: Scoreboard,
    access: Access,
    watch: TransactionWatch,
    wires: InterfaceWires,
}

const ONES: u64 = 0x1111_1111_1111_1111;

impl Rig {
    fn new(word: fn(Address, usize) -> Word) -> Self {
        let mut scoreboard = Scoreboard::new(2, 100);
        let word = word(Address::new(8, 0x40), 16);
        let access = scoreboard.start(MasterId::node(1), Side::Data, word, &[0x11; 16], 5).unwrap();
        Self { scoreboard, access, watch: TransactionWatch::default(), wires: InterfaceWires::default() }
    }

    fn commit(&mut self, beat: u8, data: u64) -> Checked {
        self.scoreboard.commit(self.access.master, 8, Transfer { word: self.access.word, beat, data })
    }

    fn committed(mut self, beats: u8, data: u64) -> Self {
        (0..beats).for_each(|beat| self.commit(beat, data).unwrap());
        self
    }

    fn end(&mut self, status: Status, byte: u8) -> Checked<Access> {
        self.scoreboard.end(self.access.master, status, &[byte; 16])
    }

    fn start_again(&mut self) -> Checked<Access> {
        self.scoreboard.start(self.access.master, Side::Data, self.access.word, &[0; 16], 50)
    }

    fn step(&mut self, change: impl FnOnce(&mut InterfaceWires)) -> Checked<Option<Errand>> {
        change(&mut self.wires);
        self.watch.observe(BusId { cluster: 0, side: Side::Data }, self.wires, &mut self.scoreboard)
    }

    fn send(&mut self, state: SenderState, module: usize) -> Checked<Option<Errand>> {
        self.step(|wires| wires.sending = (SenderState::Idle, 0))?;
        self.step(|wires| wires.sending = (state, module))
    }

    fn arrive(&mut self, is_reply: bool) {
        self.watch.arrived = Some(Errand { access: self.access, is_reply });
    }
}

#[test]
fn legal_accesses_pass() {
    assert!(Rig::new(Word::write).committed(2, ONES).end(Status::Ok, 0x11).is_ok());
    assert!(Rig::new(Word::read).committed(2, 0).end(Status::Ok, 0).is_ok());
    assert!(Rig::new(Word::write).committed(1, ONES).end(Status::BusError, 0x11).is_ok());
    assert!(Rig::new(Word::write).committed(2, ONES).end(Status::Timeout, 0x11).is_ok());
}

#[test]
fn a_second_access_or_a_message_for_none_breaks_one_pending() {
    let mut rig = Rig::new(Word::read);
    fires(rig.start_again(), Rule::OnePending, MASTER, "while another is pending");
    fires(rig.send(SenderState::Transaction, 2), Rule::OnePending, INTERFACE, "master 2 is not waiting");
    rig.end(Status::Timeout, 0).unwrap();
    fires(rig.end(Status::Timeout, 0), Rule::OnePending, MASTER, "never began");
}

#[test]
fn a_second_message_breaks_repeat_silent() {
    let mut rig = Rig::new(Word::read);
    assert!(rig.send(SenderState::Transaction, 1).unwrap().is_some());
    fires(rig.send(SenderState::Transaction, 1), Rule::RepeatSilent, INTERFACE, "by master 1 from cycle 5");
}

#[test]
fn a_reply_too_many_breaks_one_reply() {
    let mut rig = Rig::new(Word::read);
    rig.arrive(false);
    rig.step(|wires| wires.received += 1).unwrap();
    rig.step(|wires| wires.served += 1).unwrap();
    assert!(!rig.watch.is_clear(), "a reply is owed");
    assert!(rig.send(SenderState::Reply, 1).unwrap().is_some() && rig.watch.is_clear());
    fires(rig.send(SenderState::Reply, 1), Rule::OneReply, INTERFACE, "a reply that it does not owe");
    fires(rig.step(|wires| wires.served += 1), Rule::OneReply, INTERFACE, "no transaction to serve");
    fires(
        rig.step(|wires| wires.received += 1),
        Rule::OneReply,
        INTERFACE,
        "transaction that did not arrive",
    );
    fires(rig.step(|wires| wires.accepted = Some(1)), Rule::OneReply, INTERFACE, "reply that did not arrive");
}

#[test]
fn the_reply_to_an_access_that_has_ended_breaks_no_late_reply() {
    let mut rig = Rig::new(Word::read);
    rig.end(Status::Timeout, 0).unwrap();
    rig.arrive(true);
    fires(rig.step(|wires| wires.accepted = Some(1)), Rule::NoLateReply, INTERFACE, "which has ended");
    rig.start_again().unwrap();
    rig.arrive(true);
    fires(rig.step(|_| {}), Rule::NoLateReply, INTERFACE, "from cycle 50 with the reply to");
}

#[test]
fn a_beat_written_again_breaks_write_once() {
    fires(Rig::new(Word::write).committed(2, ONES).commit(0, ONES), Rule::WriteOnce, MEMORY, "beat 0");
}

#[test]
fn a_commit_that_was_not_asked_for_breaks_commit_once() {
    let mut rig = Rig::new(Word::write);
    fires(rig.commit(1, ONES), Rule::CommitOnce, MEMORY, "in place of beat 0");
    let elsewhere = Transfer { word: Word::write(Address::new(8, 0), 16), beat: 0, data: ONES };
    fires(
        rig.scoreboard.commit(MasterId::node(1), 8, elsewhere),
        Rule::CommitOnce,
        MEMORY,
        "commits the word",
    );
    let served = rig.watch.commit(BusId { cluster: 0, side: Side::Data }, 0, elsewhere, &mut rig.scoreboard);
    fires(served, Rule::CommitOnce, INTERFACE, "no transaction to serve");
    let wrong = "master 1 from cycle 5: expected 1111111111111111 at 0x20000040, but the memory takes 0000";
    fires(rig.commit(0, 7), Rule::CommitOnce, MEMORY, wrong);
    rig.end(Status::Timeout, 0).unwrap();
    fires(rig.commit(1, ONES), Rule::CommitOnce, MEMORY, "which has no access");
}

#[test]
fn an_outcome_that_belies_the_commits_breaks_commit_once() {
    let end = |beats, status| Rig::new(Word::write).committed(beats, ONES).end(status, 0x11);
    fires(end(1, Status::Ok), Rule::CommitOnce, MASTER, "with 1 of 2 beats committed");
    fires(end(1, Status::ParityError), Rule::CommitOnce, MASTER, "was performed");
    fires(end(2, Status::BusError), Rule::CommitOnce, MASTER, "was performed in full");
}

#[test]
fn a_value_that_changes_on_its_way_breaks_read_value() {
    let wrong =
        format!("master 1 from cycle 5: expected {}, but it gets {}", "00".repeat(16), "07".repeat(16));
    fires(Rig::new(Word::read).committed(2, 0).end(Status::Ok, 7), Rule::ReadValue, MASTER, &wrong);
}

fn dma_access(word: fn(Address, usize) -> Word, node: usize, offset: u32, bytes: &[u8]) -> Access {
    let word = word(Address::new(node, offset), bytes.len());
    let mut access = Access { master: MasterId::new(0, DMA_MODULE), word, ..Access::default() };
    access.data[..bytes.len()].copy_from_slice(bytes);
    access
}

/// Member 1 has asked for two bytes to be copied.
fn programmed(source: Address, destination: Address) -> DmaWatch {
    let mut watch = DmaWatch::new(1);
    watch.program(1, Descriptor { source: source.bits(), destination: destination.bits(), length: 2 });
    watch
}

#[test]
fn a_dma_that_does_not_follow_its_descriptor_breaks_dma_copy() {
    let (read, write) = (dma_access(Word::read, 0, 0, &[1, 2]), dma_access(Word::write, 8, 0, &[1, 2]));
    let after = |accesses: &[(Access, Status)]| {
        let mut watch = programmed(Address::new(0, 0), Address::new(8, 0));
        for (access, status) in accesses {
            watch.start(1, access).unwrap();
            watch.end(access, *status);
        }
        watch
    };
    let (half, whole) = ([(read, Status::Ok)], [(read, Status::Ok), (write, Status::Ok)]);
    let failed = [(read, Status::BusError)];
    let tell = |accesses, status| after(accesses).report(MasterId::node(1), DmaStatus::Ended(status));
    assert_eq!((tell(&whole, Status::Ok), tell(&failed, Status::BusError)), (Ok(()), Ok(())));

    let write_of = |offset, bytes| after(&half).start(1, &dma_access(Word::write, 8, offset, bytes));
    fires(write_of(0, &[1, 3]), Rule::DmaCopy, DMA, "has 03 for the byte at 0x1; expected 02");
    fires(write_of(2, &[1, 2]), Rule::DmaCopy, DMA, "not the next block");
    fires(write_of(0, &[1, 2, 0, 0]), Rule::DmaCopy, DMA, "not the next block");
    fires(after(&[]).start(1, &write), Rule::DmaCopy, DMA, "which it has not read");
    fires(after(&whole).start(1, &read), Rule::DmaCopy, DMA, "after the transfer's end");
    fires(after(&failed).start(1, &read), Rule::DmaCopy, DMA, "after the transfer's end");
    fires(tell(&half, Status::Ok), Rule::DmaCopy, DMA, "0 of 2 bytes moved");
    fires(tell(&failed, Status::Ok), Rule::DmaCopy, DMA, "is told Ok");
    fires(tell(&[], Status::BusError), Rule::DmaCopy, DMA, "is told BusError");
    fires(after(&[]).start(2, &read), Rule::DmaLocal, DMA, "module 2, which has set no descriptor");
}

#[test]
fn a_dma_that_takes_an_impossible_descriptor_breaks_dma_copy() {
    let last = NODE_BYTES - 1;
    for [source, destination] in
        [[(8, 0), (0, 0)], [(0, 0), (0, 1)], [(0, last), (8, 0)], [(0, 0), (8, last)]]
    {
        let [source, destination] = [source, destination].map(|(node, offset)| Address::new(node, offset));
        let mut watch = programmed(source, destination);
        fires(watch.start(1, &dma_access(Word::read, 0, 0, &[0])), Rule::DmaCopy, DMA, "must refuse");
        assert_eq!(watch.report(MasterId::node(1), DmaStatus::Ended(Status::BusError)), Ok(()));
    }
}

#[test]
fn channels_that_repeat_a_block_run_ahead_or_outlive_their_transfer_break_dma_copy() {
    let by =
        |channel: usize, access: Access| Access { master: MasterId::new(0, DMA_MODULE + channel), ..access };
    let read = |channel, offset| by(channel, dma_access(Word::read, 0, offset, &[7]));
    // Two channels copy four bytes, a byte at a time.
    let copying = |blocks: &[(usize, u32)]| {
        let mut watch = DmaWatch::new(2);
        watch.program(1, Descriptor { source: 0, destination: Address::new(8, 0).bits(), length: 4 });
        for &(channel, offset) in blocks {
            for access in [read(channel, offset), by(channel, dma_access(Word::write, 8, offset, &[7]))] {
                watch.start(1, &access)?;
                watch.end(&access, Status::Ok);
            }
        }
        Ok(watch)
    };
    let tell = |watch: &mut DmaWatch, status| watch.report(MasterId::node(1), DmaStatus::Ended(status));
    assert_eq!(tell(&mut copying(&[(1, 1), (0, 0), (1, 3), (0, 2)]).unwrap(), Status::Ok), Ok(()));
    for wrong in [[(1, 1), (0, 1)], [(0, 0), (1, 0)], [(1, 1), (1, 3)]] {
        fires(copying(&wrong).map(drop), Rule::DmaCopy, DMA, "not the next block");
    }

    let mut failed = copying(&[]).unwrap();
    [0, 1].into_iter().for_each(|channel| failed.start(1, &read(channel, channel as u32)).unwrap());
    failed.end(&read(1, 1), Status::BusError);
    fires(tell(&mut failed.clone(), Status::BusError), Rule::DmaCopy, DMA, "a block in flight");
    fires(failed.clone().start(1, &read(1, 3)), Rule::DmaCopy, DMA, "after the transfer's end");
    failed.end(&read(0, 0), Status::Ok);
    assert_eq!(failed.start(1, &by(0, dma_access(Word::write, 8, 0, &[7]))), Ok(()));
}
