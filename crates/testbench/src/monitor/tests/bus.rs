//! Bus rules. Each step changes some lines, three cycles after the one before it.

use multiplus_bus::{DMA_SLAVE, INTERFACE_MODULE, Status, Timing, Wires};
use multiplus_machine::{BusId, Side};

use super::{Checked, Rule, fires};
use crate::monitor::bus::BusWatch;

const BUS: &str = "cluster_3.data_bus";

type Step = fn(&mut Wires);

const REQUEST: Step = |bus| bus.request |= 1;
const GRANT: Step = |bus| bus.grant = 1;
const ADDRESS: Step = |bus| (bus.address_strobe, bus.master_drive, bus.ad) = (bus.grant, bus.grant, 0x1234);
const SELECT: Step = |bus| (bus.selected, bus.ack) = (1 << DMA_SLAVE, 1 << DMA_SLAVE);
const UNSTROBE: Step = |bus| {
    (bus.address_strobe, bus.data_strobe, bus.master_drive) = (0, 0, 0);
    bus.ad *= u64::from(bus.slave_drive != 0);
};
const UNACK: Step = |bus| (bus.ack, bus.slave_drive, bus.ad, bus.status) = (0, 0, 0, Status::Ok);
const DATA: Step = |bus| bus.data_strobe = bus.grant;
const ANSWER: Step = |bus| (bus.ack, bus.slave_drive, bus.ad) = (bus.selected, bus.selected, 0x5678);
const RETRY: Step = |bus| (bus.ack, bus.status) = (bus.selected, Status::Retry);
const POST: Step = |bus| (bus.ack, bus.status) = (bus.selected, Status::ViaNetwork);
const RELEASE: Step = |bus| (bus.request, bus.selected) = (bus.request & !1, 0);
const UNGRANT: Step = |bus| bus.grant = 0;
const DONE: Step = |bus| bus.completions.set(0, Some(Status::Ok));
const IDLE: Step = |_| {};

/// A whole tenure of module 0, whose one transfer gets `answer`.
fn tenure(answer: Step) -> [Step; 12] {
    [REQUEST, GRANT, ADDRESS, SELECT, UNSTROBE, UNACK, DATA, answer, UNSTROBE, UNACK, RELEASE, UNGRANT]
}

fn play(first: &[Step], then: &[Step]) -> Checked {
    let (mut watch, mut wires) = (BusWatch::default(), Wires::default());
    (0..).zip(first.iter().chain(then)).try_for_each(|(count, step)| {
        step(&mut wires);
        watch.observe(BusId { cluster: 3, side: Side::Data }, &wires, 3 * count, &Timing::default())
    })
}

#[test]
fn legal_tenures_pass() {
    assert_eq!(play(&tenure(ANSWER), &tenure(ANSWER)), Ok(()));
    assert_eq!(play(&tenure(RETRY), &tenure(ANSWER)), Ok(()));
    let collect: [Step; 5] =
        [DONE, |bus| bus.done_ack = 1, |bus| bus.completions.set(0, None), |bus| bus.done_ack = 0, REQUEST];
    assert_eq!(play(&tenure(POST), &collect), Ok(()));
    let watchdog = [&[REQUEST, GRANT, ADDRESS][..], &[IDLE; 85]].concat();
    assert_eq!(play(&watchdog, &[UNSTROBE, RELEASE]), Ok(()));
}

#[test]
fn a_second_grant_strobe_answer_or_driver_breaks_one_driver() {
    let intruders: [Step; 4] =
        [|bus| bus.grant |= 2, |bus| bus.data_strobe |= 2, |bus| bus.ack |= 1, |bus| bus.master_drive = 1];
    for intruder in intruders {
        fires(play(&tenure(ANSWER)[..8], &[intruder]), Rule::OneDriver, BUS, "masters driving");
    }
}

#[test]
fn a_step_out_of_turn_breaks_four_phase() {
    let legal = tenure(ANSWER);
    // Giving up before the watchdog, taking back an answer, and each phase in place of the other.
    for (steps, wrong) in [(3, UNSTROBE), (8, UNACK), (2, DATA), (6, ADDRESS), (2, SELECT)] {
        fires(play(&legal[..steps], &[wrong]), Rule::FourPhase, BUS, "a strobe or `ack`");
    }
    for (steps, wrong) in [(0, GRANT), (1, RELEASE), (2, UNGRANT)] {
        fires(play(&legal[..steps], &[wrong]), Rule::FourPhase, BUS, "a `request` or `grant`");
    }
    fires(play(&[DONE], &[|bus| bus.completions.set(0, None)]), Rule::FourPhase, BUS, "a `done`");
    fires(play(&[], &[|bus| bus.done_ack = 1]), Rule::FourPhase, BUS, "a `done`");
}

#[test]
fn a_change_under_a_strobe_breaks_bundled_stable() {
    let legal = tenure(ANSWER);
    fires(play(&legal[..3], &[|bus| bus.ad += 1]), Rule::BundledStable, BUS, "from 0x1234 Ok to 0x1235 Ok");
    fires(play(&legal[..9], &[|bus| bus.ad = 1]), Rule::BundledStable, BUS, "to 0x1 Ok");
    fires(play(&legal[..8], &[RETRY]), Rule::BundledStable, BUS, "to 0x5678 Retry");
    let changed: Step = |bus| bus.completions.set(0, Some(Status::Timeout));
    fires(play(&[DONE], &[changed]), Rule::BundledStable, BUS, "under its `done`");
}

#[test]
fn a_master_that_stays_or_returns_early_breaks_bus_release() {
    for answer in [RETRY, POST] {
        for stay in [&[DATA][..], &[ADDRESS], &[IDLE, RELEASE]] {
            fires(play(&tenure(answer)[..10], stay), Rule::BusRelease, BUS, "keeps it");
        }
    }
    fires(play(&tenure(POST), &[REQUEST]), Rule::BusRelease, BUS, "before its `done`");
}

#[test]
fn a_second_grant_while_another_waits_breaks_arbiter_fairness() {
    let greedy = [REQUEST, GRANT, RELEASE, UNGRANT, REQUEST, GRANT];
    let unfair = play(&[|bus| bus.request = 1 << 5], &greedy);
    fires(
        unfair,
        Rule::ArbiterFairness,
        "cluster_3.data_bus.arbiter",
        "module 0 is granted twice while module 5",
    );
}

#[test]
fn registers_that_answer_the_interface_break_dma_local() {
    let outsider: [Step; 2] = [|bus| bus.request = 1 << INTERFACE_MODULE, |bus| bus.grant = bus.request];
    fires(play(&outsider, &tenure(ANSWER)[2..8]), Rule::DmaLocal, BUS, "serves module 15");
    let refuse: Step = |bus| (bus.ack, bus.status) = (bus.selected, Status::BusError);
    assert_eq!(play(&outsider, &tenure(refuse)[2..10]), Ok(()));
}
