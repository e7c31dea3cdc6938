//! The fabric against a plain network, wire for wire; and asleep against awake.

use std::collections::{BTreeSet, VecDeque};

use multiplus_fabric::{Disturbance, Fabric, LinkState, RequestState, Switching, Vectors};
use multiplus_message::Packet;
use multiplus_rigs::{Choices, Watcher, check, choices, values};
use multiplus_route::{Cube, Link};
use multiplus_rtl::Design;

use crate::fabric;
use crate::plain::Plain;
use crate::traffic::Message;

/// Sources that pause, sinks that refuse, and links that come and go bad.
struct Stimulus {
    choices: Choices,
    cube: Cube,
    /// The ports in use, with what each has yet to send. Few leave most of a large fabric asleep.
    sources: Vec<(usize, VecDeque<Packet>)>,
    disturbed: Vec<Link>,
    /// Links only stall or flip parity, since a FIFO of whole messages jams once framing is lost.
    keeps_framing: bool,
    /// The packets that sinks have taken.
    delivered: usize,
}

#[derive(Clone, Copy)]
enum Change {
    Offer(usize, Option<Packet>),
    Accept(usize, bool),
    Disturb(Link, Disturbance),
}

impl Stimulus {
    fn new(fabric: &Fabric, busy_ports: usize, mut choices: Choices) -> Self {
        let (cube, keeps_framing) = (fabric.cube(), fabric.switching() != Switching::Wormhole);
        let spacing = cube.ports() / busy_ports;
        let sources =
            (0..busy_ports).map(|n| (n * spacing + choices.below(spacing), VecDeque::new())).collect();
        Self { choices, cube, sources, disturbed: Vec::new(), keeps_framing, delivered: 0 }
    }

    /// Changes are rare in the second half of every 64 cycles, so that words fall asleep.
    fn changes(&mut self, now: u64) -> Vec<Change> {
        let ports: Vec<_> = self.sources.iter().map(|(port, _)| *port).collect();
        let (choices, is_lively, mut changes) = (&mut self.choices, now % 64 < 32, Vec::new());
        for (from, source) in &mut self.sources {
            if source.is_empty() && is_lively && choices.one_in(4) {
                let (to, packets) = (choices.pick(&ports), choices.pick(&[4, 5, 8]));
                source.extend(Message { at: now, from: *from, to, packets }.wires(self.cube));
            }
            changes.push(Change::Offer(
                *from,
                source.front().copied().filter(|_| !is_lively || !choices.one_in(8)),
            ));
            if choices.one_in(if is_lively { 4 } else { 8 * ports.len() }) {
                changes.push(Change::Accept(*from, !choices.one_in(3)));
            }
        }
        if choices.one_in(if is_lively { 2 } else { 8 }) {
            changes.push(self.disturbance(&ports));
        }
        changes
    }

    fn disturbance(&mut self, ports: &[usize]) -> Change {
        let Self { choices, cube, disturbed, .. } = self;
        if disturbed.len() > 2 {
            return Change::Disturb(disturbed.remove(0), Disturbance::default());
        }
        let hop =
            cube.path(choices.pick(ports), choices.pick(ports)).nth(choices.below(cube.stages())).unwrap();
        disturbed.push(choices.pick(&[hop.switch.input(hop.input), hop.switch.output(hop.output)]));
        if self.keeps_framing {
            let level = choices.pick(&[None, Some(false)]);
            let flips = Packet::from_wires(1 << cube.packet_width(), cube.packet_width());
            return Change::Disturb(
                disturbed[disturbed.len() - 1],
                Disturbance { flips, valid: level, ready: level },
            );
        }
        let flips = choices.pick(&[0, 1]) << choices.below(cube.packet_width() as usize + 1);
        let [valid, ready] =
            [(); 2].map(|()| choices.pick(&[None, None, None, Some(false), Some(false), Some(true)]));
        let flips = Packet::from_wires(flips, cube.packet_width());
        Change::Disturb(disturbed[disturbed.len() - 1], Disturbance { flips, valid, ready })
    }

    fn observe(&mut self, fabric: &Fabric) {
        for (port, source) in &mut self.sources {
            if fabric.sent(Link { level: 0, line: *port }).crosses() {
                source.pop_front();
            }
        }
        fabric.visit_leaving(|_, _| self.delivered += 1);
    }
}

/// Links are disturbed after `settle` in odd cycles, and before it in even ones.
fn apply(fabric: &mut Fabric, changes: &[Change], now: u64) {
    for &change in changes {
        match change {
            Change::Offer(port, packet) => fabric.offer(port, packet),
            Change::Accept(port, ready) => fabric.accept(port, ready),
            Change::Disturb(link, disturbance) if now % 2 == 1 => {
                fabric.settle();
                return fabric.disturb(link, disturbance);
            }
            Change::Disturb(link, disturbance) => fabric.disturb(link, disturbance),
        }
    }
    fabric.settle();
}

fn check_links(fabric: &Fabric, wires: &[[LinkState; 2]], now: u64) {
    let (cube, mut valid, mut handshakes) = (fabric.cube(), Vec::new(), Vec::new());
    for (number, ends) in wires.iter().enumerate() {
        let link = Link { level: number / cube.ports(), line: number % cube.ports() };
        assert_eq!([fabric.sent(link), fabric.received(link)], *ends, "{link} of {cube:?} in cycle {now}");
        valid.extend((ends[0].valid || ends[1].valid).then_some(link));
        handshakes.extend(ends[1].valid.then_some((link, ends[0].ready)));
    }
    let mut visited = Vec::new();
    fabric.visit_valid_links(|link| visited.push(link));
    visited.sort();
    assert_eq!(visited, valid);
    let rows = Vec::from_iter(fabric.handshakes());
    assert_eq!(rows.iter().map(|[valid, _]| valid.count_ones() as usize).sum::<usize>(), handshakes.len());
    for (link, ready) in handshakes {
        let (row, lane) = fabric.handshake_of(link);
        assert_eq!(rows[row].map(|wire| wire >> lane & 1 == 1), [true, ready], "{link}");
    }
}

fn check_reservations(fabric: &Fabric, reservations: &[RequestState], now: u64) {
    let (cube, mut visited) = (fabric.cube(), vec![None; reservations.len()]);
    fabric
        .visit_reservations(|link, state| assert!(visited[cube.link_number(link)].replace(state).is_none()));
    for (number, &state) in reservations.iter().enumerate() {
        let link = Link { level: number / cube.ports(), line: number % cube.ports() };
        let due = (state, (state.request.is_some() || state.ack).then_some(state));
        assert_eq!((fabric.reservation(link), visited[number]), due, "{link} in cycle {now}");
    }
}

/// Returns what the source and the sink of each port see.
fn check_ports(fabric: &Fabric, wires: &[[LinkState; 2]]) -> Vec<(bool, Option<Packet>)> {
    let ports = fabric.cube().ports();
    let (mut entering, mut leaving) = (vec![None; ports], vec![None; ports]);
    fabric.visit_entering(|port, packet| entering[port] = Some(packet));
    fabric.visit_leaving(|port, packet| leaving[port] = Some(packet));
    let check = |port: usize| {
        let (source, sink) = (wires[port][0], wires[wires.len() - ports + port][1]);
        let crossing = [source, sink].map(|link| (link.valid && link.ready).then_some(link.packet));
        assert_eq!([entering[port], leaving[port]], crossing);
        let seen = (fabric.source_ready(port), fabric.arriving(port));
        assert_eq!(seen, (source.ready, sink.valid.then_some(sink.packet)));
        seen
    };
    (0..ports).map(check).collect()
}

fn check_switches(fabric: &Fabric, plain: &Plain, reservations: &[RequestState], now: u64) {
    for (block, (id, switch)) in plain.switches.iter().enumerate() {
        for port in 0..2 {
            assert_eq!(fabric.is_full(*id, port), switch.full(port));
            assert_eq!(fabric.owned_output(*id, port), (0..2).find(|&output| switch.owns(port, output)));
        }
        if (block as u64 + now).is_multiple_of(16) {
            assert!(values(|probe| fabric.probe(block, probe)).ends_with(&values(|probe| plain.probe(
                block,
                reservations,
                probe
            ))));
        }
    }
}

pub fn check_against_plain(ports: usize, depth: usize, busy_ports: usize, cycles: u64) {
    check_fabric_against_plain(&|| fabric(ports, depth), busy_ports, cycles);
}

pub fn check_fabric_against_plain(fabric: &dyn Fn() -> Fabric, busy_ports: usize, cycles: u64) {
    let delivered = check(choices(), |choices| run_beside_plain(fabric(), busy_ports, cycles, choices));
    assert!(delivered > busy_ports, "only {delivered} packets arrived");
}

/// Returns how many packets arrived.
fn run_beside_plain(mut fabric: Fabric, busy_ports: usize, cycles: u64, choices: Choices) -> usize {
    let (cube, ports) = (fabric.cube(), fabric.cube().ports());
    let (mut plain, mut stimulus) = (Plain::like(&fabric), Stimulus::new(&fabric, busy_ports, choices));
    let mut last_seen = vec![(false, None); ports];
    for now in 0..cycles {
        let changes = stimulus.changes(now);
        apply(&mut fabric, &changes, now);
        for change in changes {
            match change {
                Change::Offer(port, packet) => plain.offers[port] = packet,
                Change::Accept(port, ready) => plain.accepts[port] = ready,
                Change::Disturb(link, disturbance) => {
                    plain.disturbances[cube.link_number(link)] = disturbance
                }
            }
        }
        let wires = plain.wires();
        let reservations = plain.reservations(&wires);
        check_links(&fabric, &wires, now);
        check_reservations(&fabric, &reservations, now);
        check_switches(&fabric, &plain, &reservations, now);
        let (seen, mut stirred) = (check_ports(&fabric, &wires), BTreeSet::new());
        fabric.visit_stirred_ports(|port| _ = stirred.insert(port));
        assert!((0..ports).all(|port| seen[port] == last_seen[port] || stirred.contains(&port)));
        last_seen = seen;
        stimulus.observe(&fabric);
        plain.tick(&wires, &reservations);
        fabric.tick();
    }
    stimulus.delivered
}

/// Compares every probed signal with that of a twin that never sleeps, and uses `vectors`.
pub fn check_against_twin(ports: usize, busy_ports: usize, cycles: u64, vectors: Vectors) {
    check_fabrics_against_each_other(&|| [(); 2].map(|()| fabric(ports, 2)), busy_ports, cycles, vectors);
}

pub fn check_fabrics_against_each_other(
    fabrics: &dyn Fn() -> [Fabric; 2],
    busy_ports: usize,
    cycles: u64,
    vectors: Vectors,
) {
    let delivered = check(choices(), |choices| {
        let mut fabrics = fabrics();
        fabrics[1].use_vectors(vectors);
        run_beside_twin(fabrics, busy_ports, cycles, choices)
    });
    assert!(delivered > busy_ports, "only {delivered} packets arrived");
}

/// Returns how many packets arrived.
fn run_beside_twin(mut fabrics: [Fabric; 2], busy_ports: usize, cycles: u64, choices: Choices) -> usize {
    let ports = fabrics[0].cube().ports();
    let mut watchers = <[Watcher; 2]>::default();
    let mut stimulus = Stimulus::new(&fabrics[0], busy_ports, choices);
    for now in 0..cycles {
        let changes = stimulus.changes(now);
        for (fabric, watcher) in fabrics.iter_mut().zip(&mut watchers) {
            apply(fabric, &changes, now);
            watcher.sample(fabric);
        }
        assert!(watchers[0].values == watchers[1].values, "{ports} ports differ in cycle {now}");
        for &(port, _) in &stimulus.sources {
            let [seen, due] =
                fabrics.each_ref().map(|fabric| (fabric.source_ready(port), fabric.arriving(port)));
            assert_eq!((seen, fabrics[0].unsettled()), (due, None), "port {port} in cycle {now}");
        }
        stimulus.observe(&fabrics[0]);
        fabrics[1].wake_all();
        fabrics.iter_mut().for_each(Fabric::tick);
    }
    stimulus.delivered
}

#[test]
fn a_small_fabric_equals_a_plain_network() {
    check_against_plain(2, 1, 2, 200);
    check_against_plain(8, 3, 8, 200);
}

#[test]
fn a_small_fabric_equals_its_twin_that_is_awake_with_any_vectors() {
    check_against_twin(4, 2, 130, Vectors::Widest);
    check_against_twin(8, 8, 40, Vectors::Bits256);
    check_against_twin(8, 8, 40, Vectors::Portable);
}

#[test]
fn two_words_equal_a_plain_network() {
    check_against_plain(256, 2, 32, 30);
}
