//! The far ends of a block's bus ports, with no synchronisers between.

use std::collections::BTreeMap;

use multiplus_bus::*;
use multiplus_message::Word;
use multiplus_rtl::Cycle;

/// Grants the bus to a master, and answers it from memory.
#[derive(Default)]
pub struct Target {
    slave: Slave,
    pub withholds_grant: bool,
    pub wait: WaitStates,
    /// The accesses that are answered with this status, by their place in `accesses`.
    pub failing: Option<(usize, Status)>,
    pub accesses: Vec<Word>,
    pub written: BTreeMap<u64, u8>,
}

/// What memory holds until it is written.
pub fn initial(address: u64, bytes: usize) -> Vec<u8> {
    (address..address + bytes as u64).map(|address| (address % 251) as u8).collect()
}

impl Target {
    /// What the master sees in this cycle.
    pub fn lines(&self, master: MasterOutputs) -> MasterInputs {
        let SlaveOutputs { ack, status, ad, .. } = self.slave.outputs();
        MasterInputs { grant: master.request && !self.withholds_grant, ack, status, ad, ..Default::default() }
    }

    pub fn clock(
        &mut self,
        now: Cycle,
        MasterOutputs { address_strobe, data_strobe, ad, .. }: MasterOutputs,
    ) {
        let bus = SlaveInputs { address_strobe, data_strobe, ad };
        self.slave =
            self.slave.next(now, &bus, self.wait, &Timing::default(), |Transfer { word, beat, data }| {
                self.accesses.extend((beat == 0).then_some(word));
                if let Some((_, status)) = self.failing.filter(|&(place, _)| place + 1 == self.accesses.len())
                {
                    return Answer::status(status);
                }
                let (first, mut burst) = (word.address().bits(), [0; 128]);
                if !word.is_read() {
                    word.store(&mut burst, beat, data);
                    self.written.extend(word.span(beat).map(|index| (first + index as u64, burst[index])));
                }
                Answer::data(word.load(&initial(first, word.bytes()), beat))
            });
    }
}

/// A block whose slave port a test works by hand.
pub trait SlavePort {
    /// One cycle with these lines. Returns the slave's lines in the next.
    fn cycle(&mut self, bus: SlaveInputs) -> SlaveOutputs;

    /// Two cycles.
    fn address(&mut self, word: Word) {
        assert!(self.cycle(SlaveInputs { address_strobe: true, data_strobe: false, ad: word.0 }).ack);
        self.cycle(SlaveInputs::default());
    }

    /// Two cycles, of which the second is that of the acceptor's command.
    fn beat(&mut self, ad: u64) -> SlaveOutputs {
        let answer = self.cycle(SlaveInputs { address_strobe: false, data_strobe: true, ad });
        assert!(answer.ack && !self.cycle(SlaveInputs::default()).ack);
        answer
    }

    /// One tenure of the bus. Returns its last status, and the bytes that were read.
    fn attempt(&mut self, word: Word, data: &[u8]) -> (Status, Vec<u8>) {
        self.address(word);
        let mut read = vec![0; if word.is_read() { word.bytes() } else { 0 }];
        for beat in 0..word.beats() {
            let answer = self.beat(if word.is_read() { 0 } else { word.load(data, beat) });
            if answer.status != Status::Ok {
                return (answer.status, Vec::new());
            }
            if word.is_read() {
                word.store(&mut read, beat, answer.ad);
            }
        }
        (Status::Ok, read)
    }
}
