//! A block in a socket: when it is ticked, and what its pins show.

use multiplus_rigs::Signals;
use multiplus_rtl::{Block, Cycle, Edge, NEVER, Probe, Socket, Sockets, latch, wires};

wires! {
    pub struct In {
        pub level: u8 as "in",
    }
}

wires! {
    pub struct Out {
        pub level: u8 as "out",
    }
}

/// Takes a new input once that has stood for `delay` cycles, and counts its edges in the RAM.
#[derive(Default)]
pub struct Filter {
    delay: Cycle,
    seen: u8,
    level: u8,
    due: Option<Cycle>,
}

impl Filter {
    pub fn new(delay: Cycle) -> Self {
        Self { delay, ..Self::default() }
    }
}

impl Block<u32> for Filter {
    type In = In;
    type Out = Out;

    fn outputs(&self, _: &In) -> Out {
        Out { level: self.level }
    }

    fn tick(&mut self, inputs: &In, edge: Edge<u32>) -> bool {
        *edge.ram += 1;
        let is_new = latch(&mut self.seen, inputs.level);
        if is_new {
            self.due = Some(edge.now + self.delay);
        }
        let is_due = self.due.take_if(|due| *due <= edge.now).is_some();
        if is_due {
            self.level = self.seen;
        }
        is_new || is_due
    }

    fn alarm(&self) -> Cycle {
        self.due.unwrap_or(NEVER)
    }

    fn probe_registers(&self, probe: &mut Probe) {
        probe.hex("seen", 8, self.seen);
    }
}

/// No registers, and an output that follows its input within the cycle.
pub struct Gate(pub fn(u8) -> u8);

impl Block<u32> for Gate {
    type In = In;
    type Out = Out;

    fn outputs(&self, inputs: &In) -> Out {
        Out { level: self.0(inputs.level) }
    }

    fn tick(&mut self, _: &In, _: Edge<u32>) -> bool {
        false
    }
}

#[test]
fn a_socket_sleeps_until_an_input_changes_or_its_alarm_rings_or_it_is_woken() {
    let (mut socket, mut ticked, mut rose) = (Socket::new(7, Box::new(Filter::new(10))), Vec::new(), None);
    for now in 0..40 {
        if socket.settle(In { level: u8::from(now >= 5) }) {
            rose = Some(now);
        }
        if now == 30 {
            socket.wake();
        }
        let (next, mut edges) = (socket.next_event(now, NEVER), 0);
        socket.tick(Edge::lending(now, &mut edges));
        assert_eq!(next == now, edges == 1, "cycle {now}");
        assert!(now != 8 || (next, socket.next_event(now, 12)) == (15, 12));
        ticked.extend((edges == 1).then_some(now));
    }
    assert_eq!((socket.place(), ticked, rose), (7, vec![0, 5, 6, 15, 16, 30], Some(16)));
    assert_eq!(Signals::of(|probe| socket.probe(probe)).declared(), "in:8 out:8 seen:8");
}

#[test]
fn outputs_follow_inputs_within_the_cycle_from_reset_on() {
    let mut socket = Socket::new(0, Box::new(Gate(|level| level / 2 + 1)));
    assert_eq!(socket.pins(), (&In { level: 0 }, &Out { level: 1 }));
    socket.tick(Edge::lending(0, &mut 0));
    assert_eq!([1, 4, 4].map(|level| socket.settle(In { level })), [false, true, false]);
    assert_eq!(socket.pins(), (&In { level: 4 }, &Out { level: 3 }));
}

/// Counts to 3 on the slower clock, and never owns to a change.
struct Quiet(u8);

impl Block for Quiet {
    type In = In;
    type Out = Out;

    fn outputs(&self, _: &In) -> Out {
        Out { level: self.0 }
    }

    fn tick(&mut self, _: &In, edge: Edge) -> bool {
        self.0 = (self.0 + u8::from(!edge.is_fast_only)).min(3);
        false
    }
}

#[test]
fn neither_a_fast_edge_nor_a_block_whose_outputs_move_puts_a_socket_to_sleep() {
    let mut socket = Socket::new(0, Box::new(Quiet(0)));
    let cycle = |now| {
        socket.tick(Edge::within(now));
        let is_awake = socket.tick(Edge::at(now));
        socket.settle(In::default());
        (socket.pins().1.level, is_awake)
    };
    assert_eq!([0, 1, 2, 3].map(cycle), [(1, true), (2, true), (3, true), (3, false)]);
}

#[test]
fn sockets_keep_the_order_of_their_places_and_the_last_block_of_each() {
    let mut sockets = Sockets::default();
    assert_eq!(sockets.next_event(4, 9), 9);
    for (place, level) in [(5, 0), (2, 1), (9, 2), (5, 3)] {
        assert_eq!(sockets.fit(place, Box::new(Quiet(level))).place(), place);
    }
    let fitted: Vec<_> = sockets.iter().map(|socket| (socket.place(), socket.pins().1.level)).collect();
    assert_eq!((fitted, sockets.next_event(4, 9)), (vec![(2, 1), (5, 3), (9, 2)], 4));
    assert_eq!([2, 3, 9].map(|place| sockets.get(place).map(Socket::place)), [Some(2), None, Some(9)]);
}
