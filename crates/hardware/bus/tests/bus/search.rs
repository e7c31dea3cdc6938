//! Every state of a bus, whatever its masters ask, its slaves answer and its synchronisers delay.

use std::sync::LazyLock;

use multiplus_bus::*;
use multiplus_message::Word;
use multiplus_rtl::{Probe, bit};

use crate::rig::{Rig, read, timing, write};
use multiplus_rigs::{Model, Rule, Searched, ensure, search};

/// The data of each beat, in either direction.
const DATA: [[u8; 8]; 2] = [[0x5a; 8], [0xc3; 8]];

/// What the slaves have told a master so far.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Ledger {
    beats: u8,
    outcome: Option<Status>,
    /// It was answered Access-via-Network, and `done` is yet to rise.
    owed: bool,
    /// Grants to others while the arbiter saw its request.
    passed_over: u8,
}

struct Bounds {
    /// What each master may ask.
    accesses: Vec<Vec<Word>>,
    waits: Vec<WaitStates>,
    answers: Vec<Status>,
}

#[derive(Clone)]
struct System<'a> {
    rig: Rig,
    ledgers: Vec<Ledger>,
    bounds: &'a Bounds,
}

fn run(timing: Timing, bounds: &Bounds) -> Result<Searched, Rule> {
    let masters = bounds.accesses.len();
    search(System { rig: Rig::new(masters, timing), ledgers: vec![Ledger::default(); masters], bounds })
}

impl System<'_> {
    /// The ways in which one master's client, and the interface behind its `done` line, can act.
    fn choices(&self, module: usize) -> Vec<Self> {
        let mut choices = vec![self.clone()];
        if self.rig.clients[module].access.is_none() {
            for word in &self.bounds.accesses[module] {
                let mut chosen = self.clone();
                let client = &mut chosen.rig.clients[module];
                client.access = Some(word.by(module));
                client.burst[..16].copy_from_slice(if word.is_read() {
                    &[0; 16]
                } else {
                    DATA.as_flattened()
                });
                chosen.ledgers[module].outcome = (word.address().node() == 2).then_some(Status::BusError);
                choices.push(chosen);
            }
        } else if self.ledgers[module].owed {
            let mut chosen = self.clone();
            chosen.rig.completions.set(module, Some(Status::Timeout));
            chosen.ledgers[module] =
                Ledger { owed: false, outcome: Some(Status::Timeout), ..self.ledgers[module] };
            choices.push(chosen);
        } else if bit(self.rig.bus.seen_done_acks(), module) {
            choices[0].rig.completions.set(module, None);
        }
        choices
    }

    fn clocked(mut self, late: u128, status: Status) -> Result<Self, Rule> {
        let (before, requests) = (self.rig.bus.wires(), self.rig.bus.seen_requests());
        let mut answered = None;
        self.rig.tick(Some(late), |transfer| {
            answered = Some(transfer);
            let data = u64::from_be_bytes(DATA[usize::from(transfer.beat) % 2]);
            if status == Status::Ok { Answer::data(data) } else { Answer::status(status) }
        });
        if let Some(transfer) = answered {
            self.note_answer(transfer, status)?;
        }
        for slave in self.rig.slaves.iter().filter(|slave| slave.state() == SlaveState::Silent) {
            let wires = self.rig.bus.wires();
            if bit(
                if self.rig.timing.is_synchronous() { wires.request } else { wires.data_strobe },
                slave.word().module(),
            ) {
                self.ledgers[slave.word().module()].outcome = Some(Status::BusError);
            }
        }
        self.check_wires(&before)?;
        (0..self.ledgers.len()).try_for_each(|module| self.check_master(module, &before, requests))?;
        Ok(self)
    }

    fn note_answer(&mut self, Transfer { word, beat, data }: Transfer, status: Status) -> Result<(), Rule> {
        let ledger = &mut self.ledgers[word.module()];
        let is_due = self.rig.clients[word.module()].access == Some(word) && ledger.beats == beat;
        ensure(is_due && ledger.outcome.is_none() && !ledger.owed, "each beat is answered once, in order")?;
        ensure(word.is_read() || data.to_be_bytes() == DATA[usize::from(beat)], "a write brings its data")?;
        match status {
            Status::Ok if !word.is_last(beat) => ledger.beats += 1,
            Status::Retry => ledger.beats = 0,
            Status::ViaNetwork => ledger.owed = true,
            _ => ledger.outcome = Some(status),
        }
        Ok(())
    }

    fn check_wires(&self, before: &Wires) -> Result<(), Rule> {
        let now = &self.rig.bus.wires();
        let strobe = |wires: &Wires| wires.address_strobe | wires.data_strobe;
        ensure(now.master_drive.count_ones() + now.slave_drive.count_ones() <= 1, "ad has one driver")?;
        ensure(now.selected.count_ones() <= 1, "one slave is selected")?;
        ensure(
            now.grant.count_ones() <= 1 && strobe(now) & !now.grant == 0,
            "only the granted master strobes",
        )?;
        if self.rig.timing.is_synchronous() {
            let is_waiting = before.data_strobe & now.data_strobe & now.master_drive != 0 && before.ack == 0;
            return ensure(!is_waiting || now.ad == before.ad, "a master holds ad until its ack");
        }
        ensure(now.ack & !before.ack == 0 || strobe(before) != 0, "ack rises after a strobe")?;
        ensure(before.ack & !now.ack == 0 || strobe(before) == 0, "ack falls after the strobe")?;
        ensure(strobe(now) & !strobe(before) == 0 || before.ack == 0, "a strobe rises after ack has fallen")?;
        let is_held = strobe(before) & strobe(now) != 0;
        ensure(
            !is_held || now.master_drive == 0 || now.ad == before.ad,
            "a master holds ad with its strobe",
        )?;
        let same_answer = (now.ad, now.status) == (before.ad, before.status);
        ensure(!is_held || before.ack == 0 || same_answer, "a slave holds its answer until the strobe falls")
    }

    fn check_master(&mut self, module: usize, before: &Wires, requests: u16) -> Result<(), Rule> {
        let (rivals, grant) = (self.ledgers.len() as u8 - 1, self.rig.bus.wires().grant);
        let (client, ledger) = (&self.rig.clients[module], &mut self.ledgers[module]);
        if bit(grant, module) {
            ledger.passed_over = 0;
        } else if bit(requests, module) && grant != before.grant {
            ledger.passed_over += 1;
        }
        ensure(ledger.passed_over <= rivals, "a master waits for each rival at most once")?;
        let (Response { done, status, .. }, word) =
            (client.master.response(), client.access.unwrap_or_default());
        if done {
            ensure(ledger.outcome == Some(status), "the outcome is the one that the slave gave")?;
            let has_data = client.burst[..word.bytes()] == DATA.as_flattened()[..word.bytes()];
            ensure(status != Status::Ok || has_data, "a read brings its data")?;
            *ledger = Ledger::default();
        }
        Ok(())
    }
}

impl Model for System<'_> {
    type Key = (Vec<u64>, Vec<Ledger>, u128, Arbiter, Completions);

    /// Deadlines count from now, and only while they run. Left out are the count of retries,
    /// which nothing reads, and registers that are written before they are next read.
    fn key(&self) -> Self::Key {
        let Rig { now, bus, arbiter, clients, slaves, completions, .. } = &self.rig;
        let left = |alarm: u64| if alarm == u64::MAX { alarm } else { alarm.saturating_sub(*now) };
        let (mut probe, mut key) = (Probe::default(), Vec::new());
        for client in clients {
            probe.clear();
            client.master.probe(&MasterInputs::default(), &mut probe);
            key.extend([client.master.state() as u64, left(client.master.alarm())]);
            if let Some(word) = client.access {
                key.extend([word.0, client.burst[0].into(), client.burst[8].into()]);
                key.extend(MASTER_SIGNALS.iter().map(|&place| probe.values()[place]));
            }
        }
        for slave in slaves {
            probe.clear();
            slave.probe(&SlaveInputs::default(), &mut probe);
            key.extend([slave.state() as u64, left(slave.alarm())]);
            if slave.state() != SlaveState::Idle {
                key.extend(SLAVE_SIGNALS.iter().map(|&place| probe.values()[place]));
            }
        }
        probe.clear();
        bus.probe(&mut probe);
        key.extend(probe.values());
        (key, self.ledgers.clone(), bus.edges(), *arbiter, *completions)
    }

    fn successors(&self, next: &mut Vec<Self>) -> Result<(), Rule> {
        let mut chosen = vec![self.clone()];
        for module in 0..self.ledgers.len() {
            chosen = chosen.iter().flat_map(|system| system.choices(module)).collect();
        }
        // Wait states and answers are read only during a data strobe.
        let is_synchronous = self.rig.timing.is_synchronous();
        let is_asked = is_synchronous
            || (0..2).any(|slave| self.rig.bus.slave_inputs(slave).data_strobe)
                && self.rig.bus.wires().ack == 0;
        let options = if is_asked { usize::MAX } else { 1 };
        let edges = if is_synchronous { 0 } else { self.rig.bus.edges() };
        let subsets = std::iter::successors(Some(edges), |&late| (late != 0).then(|| (late - 1) & edges));
        for late in subsets {
            for system in &mut chosen {
                for &wait in self.bounds.waits.iter().take(options) {
                    system.rig.wait = wait;
                    for &status in self.bounds.answers.iter().take(options) {
                        next.push(system.clone().clocked(late, status)?);
                    }
                }
            }
        }
        Ok(())
    }

    fn is_at_rest(&self) -> bool {
        self.rig.clients.iter().all(|client| client.access.is_none())
            && self.rig.bus.wires() == Wires::default()
    }
}

/// The places, among a probe's values, of the signals that are neither time nor a count of retries.
fn timeless(give: impl FnOnce(&mut Probe)) -> Vec<usize> {
    let mut probe = Probe::describing();
    give(&mut probe);
    let is_timeless = |&place: &usize| !["deadline", "retries"].contains(&&*probe.signals()[place].name);
    (0..probe.signals().len()).filter(is_timeless).collect()
}

static MASTER_SIGNALS: LazyLock<Vec<usize>> =
    LazyLock::new(|| timeless(|probe| Master::default().probe(&MasterInputs::default(), probe)));
static SLAVE_SIGNALS: LazyLock<Vec<usize>> =
    LazyLock::new(|| timeless(|probe| Slave::default().probe(&SlaveInputs::default(), probe)));

const EVERY_ANSWER: [Status; 4] = [Status::Ok, Status::Retry, Status::ViaNetwork, Status::BusError];

/// Two masters that burst, slaves that answer anything or nothing, and an absent node.
fn hard_slaves(wait_states: u64) -> Bounds {
    Bounds {
        accesses: vec![vec![read(0, 16), write(2, 8)], vec![write(0, 16), read(1, 8)]],
        waits: vec![WaitStates::None, WaitStates::Cycles(wait_states), WaitStates::Endless],
        answers: EVERY_ANSWER.into(),
    }
}

#[test]
fn two_masters_keep_the_protocol_under_every_delay_and_answer() {
    let searched =
        [timing(1, 2, 6), timing(2, 2, 8)].map(|timing| run(timing, &hard_slaves(timing.patience())));
    let expected = [(118_883, 437_863), (232_966, 774_889)];
    assert_eq!(searched, expected.map(|(states, transitions)| Ok(Searched { states, transitions })));
}

#[test]
fn two_masters_keep_the_synchronous_protocol_under_every_answer() {
    let timing = timing(0, 2, 6);
    assert_eq!(
        run(timing, &hard_slaves(timing.patience())),
        Ok(Searched { states: 5_976, transitions: 106_836 })
    );
}

#[test]
fn three_masters_keep_the_protocol_and_take_turns_under_every_delay() {
    let accesses = vec![vec![read(0, 8)], vec![write(0, 8)], vec![read(1, 8)]];
    let bounds = Bounds { accesses, waits: vec![WaitStates::None], answers: vec![Status::Ok] };
    assert_eq!(run(timing(2, 2, 7), &bounds), Ok(Searched { states: 8_843, transitions: 20_902 }));
}

#[test]
fn the_search_finds_that_one_wait_state_beyond_patience_loses_an_answer() {
    let timing = timing(1, 2, 6);
    assert_eq!(
        run(timing, &hard_slaves(timing.patience() + 1)),
        Err("the outcome is the one that the slave gave")
    );
}

#[test]
fn the_search_finds_that_a_slave_which_always_says_retry_never_lets_an_access_end() {
    let bounds = Bounds {
        accesses: vec![vec![read(0, 8)]],
        waits: vec![WaitStates::None],
        answers: vec![Status::Retry],
    };
    assert_eq!(run(timing(1, 2, 6), &bounds), Err("every state can come to rest"));
}
