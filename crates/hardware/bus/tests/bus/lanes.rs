//! A machine's buses, which sleep and take their rows in lanes, against single modules that never sleep.

use multiplus_bus::*;
use multiplus_message::{Burst, Word};
use multiplus_rigs::{Choices, check, choices, values};
use multiplus_rtl::{Detail, Jitter, NEVER, Vectors, mix};

use crate::rig::{Rig, read, timing, write};

/// In three groups, with two in one.
const USED: [usize; 4] = [0, 15, 16, 41];
const MASTERS: usize = 3;

/// The same for both models, as it depends only on the transfer and the cycle.
fn answer(transfer: Transfer, now: u64) -> Answer {
    match mix(transfer.word.0 ^ transfer.data ^ now) {
        draw if draw % 8 > 2 => Answer::data(draw),
        draw => Answer::status([Status::Retry, Status::ViaNetwork, Status::BusError][draw as usize % 8]),
    }
}

#[derive(Default)]
struct Behind {
    now: u64,
    bursts: Vec<[Burst; MASTERS]>,
    woken: Vec<(usize, Receiver)>,
}

impl Clients for Behind {
    fn burst(&mut self, bus: usize, module: usize) -> &mut [u8] {
        &mut self.bursts[bus][module]
    }

    fn respond(&mut self, _: usize, _: usize, transfer: Transfer) -> Answer {
        answer(transfer, self.now)
    }

    fn wake(&mut self, bus: usize, receiver: Receiver) {
        self.woken.push((bus, receiver));
    }
}

/// The signals of a bus, of its masters and of its slaves.
fn signals(buses: &Buses, bus: usize) -> Vec<(Option<Module>, Vec<u64>)> {
    let view = buses.bus(bus);
    let master = |module| values(|probe| buses.master(bus, module).probe(&view.master_inputs(module), probe));
    let slave = |number| values(|probe| buses.slave(bus, number).probe(&view.slave_inputs(number), probe));
    let masters = (0..MASTERS).map(|module| (Some(Module::Master(module)), master(module)));
    let slaves = (0..2).map(|number| (Some(Module::Slave(number)), slave(number)));
    [(None, values(|probe| view.probe(probe)))].into_iter().chain(masters).chain(slaves).collect()
}

fn single_signals(rig: &Rig) -> Vec<Vec<u64>> {
    let master = |module: usize| {
        values(|probe| rig.clients[module].master.probe(&rig.bus.master_inputs(module), probe))
    };
    let slave =
        |number: usize| values(|probe| rig.slaves[number].probe(&rig.bus.slave_inputs(number), probe));
    [values(|probe| rig.bus.probe(probe))]
        .into_iter()
        .chain((0..MASTERS).map(master))
        .chain((0..2).map(slave))
        .collect()
}

/// Starts some access or none on each idle master, and plays the interface's `done` lines.
fn stimulate(rig: &mut Rig, choices: &mut Choices, is_busy: bool) {
    for (module, client) in rig.clients.iter_mut().enumerate() {
        if client.access.is_none() && is_busy && choices.one_in(20) {
            let make: fn(usize, usize) -> Word = choices.pick(&[read, write]);
            client.access =
                Some(make(choices.pick(&[0, 0, 0, 1, 1, 1, 2]), choices.pick(&[2, 8, 32])).by(module));
        }
        let is_done = rig.completions.done() >> module & 1 == 1;
        if is_done && rig.bus.seen_done_acks() >> module & 1 == 1 {
            rig.completions.set(module, None);
        } else if !is_done && client.master.state() == MasterState::AwaitReply && choices.one_in(4) {
            rig.completions.set(module, Some(Status::Timeout));
        }
    }
    if choices.one_in(100) {
        rig.wait =
            choices.pick(&[WaitStates::None, WaitStates::None, WaitStates::Cycles(3), WaitStates::Endless]);
    }
}

/// Returns how many accesses ended, and how many cycles could have been skipped.
fn compare(timing: Timing, jitter: Option<u64>, vectors: Vectors, mut choices: Choices) -> (usize, usize) {
    let mut buses = Buses::new(42, |_| Decoder::new(0, 2, false), timing, jitter);
    buses.vectors = vectors;
    let bursts = [1, 2, 3].map(|first| std::array::from_fn(|byte| first + byte as u8));
    let mut behind = Behind { bursts: vec![bursts; 42], ..Behind::default() };
    let mut rigs = USED.map(|bus| {
        let mut rig = Rig::new(MASTERS, timing);
        jitter.into_iter().for_each(|seed| rig.bus.set_jitter(Jitter::new(seed, bus as u64)));
        rig.clients.iter_mut().zip(bursts).for_each(|(client, burst)| client.burst = burst);
        rig
    });
    let (mut ended, mut skippable) = (0, 0);
    for now in 0..1500 {
        for (bus, rig) in USED.into_iter().zip(&mut rigs) {
            let wait = rig.wait;
            stimulate(rig, &mut choices, now % 750 < 150);
            rig.clients
                .iter()
                .enumerate()
                .for_each(|(module, client)| buses.hold(bus, module, client.access));
            (0..2).filter(|_| rig.wait != wait).for_each(|slave| buses.set_wait_states(bus, slave, rig.wait));
        }
        let (before, is_idle) = (USED.map(|bus| signals(&buses, bus)), buses.next_event(now, NEVER) > now);
        (behind.now, behind.woken) = (now, Vec::new());
        buses.tick(now, &mut behind);
        assert!(
            !is_idle || before == USED.map(|bus| signals(&buses, bus)),
            "cycle {now} could have been skipped"
        );
        for (bus, rig) in USED.into_iter().zip(&mut rigs) {
            rig.tick(None, |transfer| answer(transfer, now));
            if buses.bus(bus).wires().completions != rig.completions {
                buses.drive_completions(bus, rig.completions);
            }
            rig.clients
                .iter()
                .enumerate()
                .for_each(|(module, client)| buses.hold(bus, module, client.access));
        }
        buses.settle(&mut behind);

        let mut active = Vec::new();
        buses.visit_active(Detail::Full, |bus, module| active.push((bus, module)));
        for ((bus, rig), before) in USED.into_iter().zip(&rigs).zip(before) {
            for ((old, (module, new)), single) in
                before.into_iter().zip(signals(&buses, bus)).zip(single_signals(rig))
            {
                assert_eq!(new, single, "{module:?} of bus {bus}, after cycle {now}");
                assert!(
                    old.1 == new || active.contains(&(bus, module)),
                    "{module:?} of bus {bus}, after cycle {now}"
                );
            }
            assert_eq!(buses.arbiter(bus), rig.arbiter);
            for (module, client) in rig.clients.iter().enumerate() {
                let response = client.master.response();
                assert_eq!(
                    (buses.response(bus, module), behind.bursts[bus][module]),
                    (response, client.burst)
                );
                assert_eq!(behind.woken.contains(&(bus, Receiver::Master(module))), response.done);
                ended += usize::from(response.done);
            }
        }
        skippable += usize::from(is_idle);
    }
    (ended, skippable)
}

#[test]
fn lanes_that_sleep_equal_single_modules_on_every_kind_of_bus_and_vector() {
    for (stages, jitter) in [(2, None), (0, None), (1, Some(7)), (3, None)] {
        for vectors in [Vectors::Widest, Vectors::Bits256, Vectors::Portable] {
            let (ended, skippable) =
                check(choices(), |choices| compare(timing(stages, 5, 40), jitter, vectors, choices));
            assert!(ended > 25 && skippable > 20, "{ended} accesses ended, and {skippable} cycles were idle");
        }
    }
}
