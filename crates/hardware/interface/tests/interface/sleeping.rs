//! An interface and its slots may sleep.

use multiplus_bus::{MasterInputs, SlaveInputs};
use multiplus_interface::{Config, Inputs, Interface, Part};
use multiplus_message::Kind;

use crate::rig::*;
use crate::rigs::{Dice, values};
use crate::serving::{local_write, transaction};

/// Control lines that keep to no protocol, so that any two events can fall in one cycle.
fn random_inputs(dice: &mut Dice) -> Inputs {
    let accesses = [remote_read, remote_write];
    let word = dice.pick(&accesses)(dice.below(2), 1);
    let [address_strobe, data_strobe, grant, ack, tx_ready] = [(); 5].map(|()| dice.one_in(2));
    Inputs {
        slave: SlaveInputs { address_strobe, data_strobe, ad: word.0 },
        master: MasterInputs { grant, ack, ..Default::default() },
        done_ack: dice.pick(&[0, 0, 1, 2]),
        tx_ready,
        rx: None,
    }
}

#[test]
fn sleeping_parts_equal_awake_ones_and_clock_tells_whether_a_register_changed() {
    [2, 0].into_iter().for_each(check_against_awake);
}

fn check_against_awake(sync_stages: usize) {
    let (mut dice, mut config, mut incoming, mut accepted) = (Dice(11), Config::new(6), Vec::new(), 0);
    (config.timeout, config.receive_slots, config.timing.sync_stages) = (60, 1, sync_stages);
    let [mut sleeper, mut awake] = [(); 2].map(|()| Interface::new(config));
    let registers = |interface: &Interface| values(|probe| interface.probe(&Inputs::default(), probe));
    let (mut before, mut last_inputs, mut is_awake, mut slept) =
        (registers(&awake), Inputs::default(), [true; 5], 0);
    for now in 0..5000 {
        if incoming.is_empty() {
            incoming = match dice.one_in(20) {
                true => transaction(Kind::Write, local_write(0, 1)),
                false => from(PEER, Kind::Refused, dice.pick(&[0, 1]), dice.below(2), &[]),
            };
        }
        let inputs = Inputs { rx: dice.one_in(2).then(|| incoming.remove(0)), ..random_inputs(&mut dice) };
        let outputs = |at: &Interface| (at.slave_outputs(), at.master_outputs(), at.tx(), at.completions());
        let events = |at: &Interface| (at.sending().0, at.progress(), at.accepted_reply(), at.rx_ready());
        let (old, old_events) = (outputs(&sleeper), events(&sleeper));
        awake.wake_all();
        let has_changed = awake.clock(now, &inputs);

        let last = std::mem::replace(&mut last_inputs, inputs);
        let is_stirred = [
            inputs.slave != SlaveInputs { ad: inputs.slave.ad, ..last.slave },
            inputs.master != last.master,
            inputs.tx_ready != last.tx_ready,
            inputs.rx != last.rx,
            inputs.done_ack != last.done_ack,
        ];
        let changed = Part::ALL.map(|part| {
            let is_due = is_awake[part as usize] || is_stirred[part as usize] || sleeper.alarm(part) == now;
            slept += usize::from(!is_due);
            is_due && sleeper.clock_part(part, now, &inputs)
        });
        let mut is_eventful = false;
        is_awake = changed;
        for part in Part::ALL.into_iter().filter(|&part| changed[part as usize]) {
            is_eventful |= sleeper.publish(part, |other, is_woken| is_awake[other as usize] |= is_woken);
        }
        let (new, after, [acceptor, server, serialiser, _, slots]) =
            (outputs(&sleeper), registers(&awake), changed);
        assert_eq!(registers(&sleeper), after, "cycle {now}");
        assert_eq!([has_changed, changed.contains(&true)], [after != before; 2], "cycle {now}");
        assert!((acceptor || old.0 == new.0) && (server || old.1 == new.1));
        assert!((serialiser || old.2 == new.2) && (slots || old.3 == new.3));
        assert!(is_eventful || events(&sleeper) == old_events, "cycle {now}");
        before = after;
        accepted += usize::from(sleeper.accepted_reply().is_some());
    }
    assert!(accepted > 20 && slept > 3000, "{accepted} replies were accepted, and parts slept {slept} times");
}
