//! Running one access at a time.

use multiplus_bus::{Response, Status};
use multiplus_interface::{Descriptor, DmaStatus};
use multiplus_machine::{Config, Machine, MasterId, Side};
use multiplus_message::{Address, Word};
use multiplus_rtl::Cycle;

pub fn machine(clusters: usize, change: impl FnOnce(&mut Config)) -> Machine {
    let mut config = Config::new(clusters);
    change(&mut config);
    Machine::new(&config)
}

pub fn read(node: usize, offset: u32, bytes: usize) -> Word {
    Word::read(Address::new(node, offset), bytes)
}

pub fn write(node: usize, offset: u32, bytes: usize) -> Word {
    Word::write(Address::new(node, offset), bytes)
}

pub fn data(bytes: usize) -> Vec<u8> {
    (0..bytes).map(|index| (index % 255 + 1) as u8).collect()
}

#[derive(Debug)]
pub struct Outcome {
    pub status: Status,
    pub latency: Cycle,
    pub retries: u32,
    pub bytes: Vec<u8>,
}

/// Makes an access, and calls `each_cycle` before each tick. Ends with the processor idle.
pub fn watch(
    machine: &mut Machine,
    (master, side): (MasterId, Side),
    (word, data): (Word, &[u8]),
    mut each_cycle: impl FnMut(&mut Machine),
) -> Outcome {
    let start = machine.now();
    machine.start(master, side, word, data);
    for _ in 0..5000 {
        each_cycle(machine);
        let (finished, latency) = (machine.finished().find(|(id, _)| *id == master), machine.now() - start);
        machine.tick();
        if let Some((_, Response { status, retries, .. })) = finished {
            return Outcome {
                status,
                latency,
                retries,
                bytes: machine.burst(master)[..word.bytes()].to_vec(),
            };
        }
    }
    panic!("the access never ends");
}

/// A write is of [`data`], and a read lands on bytes that no test writes.
pub fn access(machine: &mut Machine, master: MasterId, side: Side, word: Word) -> Outcome {
    let bytes = if word.is_read() { vec![0xee; word.bytes()] } else { data(word.bytes()) };
    watch(machine, (master, side), (word, &bytes), |_| {})
}

/// Programs a DMA transfer, and polls it to its end.
pub fn dma(
    machine: &mut Machine,
    master: MasterId,
    source: Address,
    destination: Address,
    length: u64,
) -> Status {
    let descriptor = Descriptor { source: source.bits(), destination: destination.bits(), length }.to_bytes();
    let set = watch(machine, (master, Side::Data), (Descriptor::word(master.cluster()), &descriptor), |_| {});
    assert_eq!(set.status, Status::Ok);
    for _ in 0..200 {
        let register = access(machine, master, Side::Data, DmaStatus::word(master.cluster())).bytes;
        if let DmaStatus::Ended(status) = DmaStatus::from_bits(register[7].into()) {
            return status;
        }
    }
    panic!("the transfer never ends");
}
