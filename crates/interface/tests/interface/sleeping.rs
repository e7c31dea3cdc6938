//! An interface and its slots may sleep.

use multiplus_bus::{MasterInputs, SlaveInputs};
use multiplus_interface::{Config, Inputs, Interface};
use multiplus_message::Kind;

use crate::rig::*;
use crate::rigs::{Dice, values};
use crate::serving::{local_write, transaction};

/// Control lines that keep to no protocol, so that any two events can fall in one cycle.
fn random_inputs(dice: &mut Dice) -> Inputs {
    let word = dice.pick(&[remote_read, remote_write])(dice.below(2), 1);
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
    let (mut dice, mut config, mut incoming, mut accepted) = (Dice(11), Config::new(6), Vec::new(), 0);
    (config.timeout, config.receive_slots) = (60, 1);
    let [mut sleeper, mut awake] = [(); 2].map(|()| Interface::new(config));
    let registers = |interface: &Interface| values(|probe| interface.probe(&Inputs::default(), probe));
    let mut before = registers(&awake);
    for now in 0..5000 {
        if incoming.is_empty() {
            incoming = match dice.one_in(20) {
                true => transaction(Kind::Write, local_write(0, 1)),
                false => from(PEER, Kind::Refused, dice.pick(&[0, 1]), dice.below(2), &[]),
            };
        }
        let inputs = Inputs { rx: dice.one_in(2).then(|| incoming.remove(0)), ..random_inputs(&mut dice) };
        let outputs = |at: &Interface| (at.slave_outputs(), at.master_outputs(), at.tx(), at.completions());
        let old = outputs(&sleeper);
        awake.wake_all();
        awake.clock(now, &inputs);
        let (changed, after) = (sleeper.clock(now, &inputs), registers(&awake));
        assert_eq!((registers(&sleeper), changed), (after.clone(), after != before), "cycle {now}");
        let (new, changes) = (outputs(&sleeper), sleeper.changes());
        assert!((changes.acceptor || old.0 == new.0) && (changes.server || old.1 == new.1));
        assert!((changes.serialiser || old.2 == new.2) && (changes.slots || old.3 == new.3));
        before = after;
        accepted += usize::from(sleeper.accepted_reply().is_some());
    }
    assert!(accepted > 20, "only {accepted} replies were accepted");
}
