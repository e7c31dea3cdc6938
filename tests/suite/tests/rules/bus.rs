//! Bus rules. Each step changes some lines, three cycles after the one before it.

use multiplus_bus::{DMA_SLAVE, INTERFACE_MODULE, Status, Timing, Wires};
use multiplus_machine::{BusId, Side};

use super::{Checked, Rule, fires};
use multiplus_check::bus::BusWatch;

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
    play_on(Timing::default(), first, then)
}

/// The same on a synchronous bus, where the steps are one cycle apart.
fn play_synchronous(first: &[Step], then: &[Step]) -> Checked {
    let mut timing = Timing::default();
    timing.sync_stages = 0;
    play_on(timing, first, then)
}

fn play_on(timing: Timing, first: &[Step], then: &[Step]) -> Checked {
    let pace = timing.sync_stages as u64 + 1;
    let (mut watch, mut wires) = (BusWatch::new(8, timing), Wires::default());
    (0..).zip(first.iter().chain(then)).try_for_each(|(count, step)| {
        step(&mut wires);
        let mut lanes = multiplus_bus::LaneWires::default();
        lanes.set_bus(BusId { cluster: 3, side: Side::Data }.index(), &wires);
        watch.observe_group(0, &lanes, pace * count)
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

/// A synchronous write of two beats by module 0, whose first beat gets `answer`.
fn burst(answer: Step) -> [Step; 8] {
    [
        REQUEST,
        GRANT,
        |bus| (bus.address_strobe, bus.master_drive, bus.ad) = (1, 1, 4 << 40),
        |bus| (bus.address_strobe, bus.data_strobe, bus.ad, bus.selected, bus.ack) = (0, 1, 0xaa, 1, 1),
        answer,
        UNSTROBE,
        LEAVE,
        UNGRANT,
    ]
}

const SECOND_BEAT: Step = |bus| bus.ad = 0xbb;
const STALL: Step = |bus| (bus.ad, bus.ack) = (0xbb, 0);
const LEAVE: Step = |bus| [UNSTROBE, UNACK, RELEASE].iter().for_each(|step| step(bus));
const UNDONE: Step = |bus| bus.completions.set(0, None);

#[test]
fn legal_synchronous_tenures_pass() {
    assert_eq!(play_synchronous(&burst(SECOND_BEAT), &burst(SECOND_BEAT)), Ok(()));
    assert_eq!(play_synchronous(&burst(STALL)[..5], &[IDLE, |bus| bus.ack = 1, UNSTROBE, LEAVE]), Ok(()));
    assert_eq!(play_synchronous(&burst(POST)[..5], &[LEAVE, UNGRANT, DONE, UNDONE, REQUEST]), Ok(()));
    assert_eq!(play_synchronous(&burst(STALL)[..5], &[&[IDLE; 256][..], &[LEAVE]].concat()), Ok(()));
}

#[test]
fn a_gap_or_a_surplus_on_a_synchronous_bus_breaks_synchronous_beats() {
    let legal = burst(SECOND_BEAT);
    // Data with no address, a long address strobe, a gap, a beat too few or too many, and an `ack` too many.
    for (steps, wrong) in [(2, DATA), (3, IDLE), (3, UNSTROBE), (4, UNSTROBE), (5, IDLE), (6, IDLE)] {
        fires(play_synchronous(&legal[..steps], &[wrong]), Rule::SynchronousBeats, BUS, "out of step");
    }
    let hasty = [&[IDLE; 255][..], &[LEAVE]].concat();
    fires(play_synchronous(&burst(STALL)[..5], &hasty), Rule::SynchronousBeats, BUS, "with 2 acks due");
    for wrong in [[DONE, IDLE], [DONE, |bus| bus.done_ack = 1]] {
        let then = [&[LEAVE][..], &wrong].concat();
        fires(play_synchronous(&burst(POST)[..5], &then), Rule::SynchronousBeats, BUS, "a `done`");
    }
}

#[test]
fn the_other_rules_hold_on_a_synchronous_bus() {
    fires(
        play_synchronous(&burst(STALL)[..5], &[|bus| bus.ad = 1]),
        Rule::BundledStable,
        BUS,
        "from 0xbb to 0x1",
    );
    fires(play_synchronous(&burst(RETRY)[..5], &[UNACK]), Rule::BusRelease, BUS, "keeps it");
    fires(
        play_synchronous(&burst(POST)[..5], &[LEAVE, UNGRANT, REQUEST]),
        Rule::BusRelease,
        BUS,
        "before its `done`",
    );
    fires(play_synchronous(&burst(RETRY)[..4], &[|bus| bus.ack = 3]), Rule::OneDriver, BUS, "acks 0x3");
}
