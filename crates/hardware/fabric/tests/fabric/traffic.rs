//! The sources and sinks of a bare fabric.

use std::collections::{BTreeMap, VecDeque};

use multiplus_fabric::Fabric;
use multiplus_message::{Packet, SizeCode};
use multiplus_rigs::steps;
use multiplus_route::{Cube, Partition};
use multiplus_rtl::mix;
use proptest::prelude::*;
use proptest::sample::select;

#[derive(Clone, Copy, Debug)]
pub struct Message {
    pub at: u64,
    pub from: usize,
    pub to: usize,
    pub packets: usize,
}

impl Message {
    /// The body uses every data wire, and differs from source to source.
    pub fn wires(self, cube: Cube) -> Vec<Packet> {
        let size = SizeCode::of(self.packets).unwrap().byte().into();
        let key = mix(self.at << 32 | self.from as u64);
        let body =
            (3..self.packets as u64).map(|index| mix(key ^ index) as usize % (1 << cube.packet_width()));
        [self.to, size, size].into_iter().chain(body).map(|data| Packet::new(data as u16)).collect()
    }
}

/// Short messages from each port to others in its partition, in order of `at`.
pub fn rounds(ports: usize, fixed: usize, each: usize) -> impl Strategy<Value = Vec<Message>> {
    let message = move |(number, (to, packets)): (usize, _)| {
        let (at, from) = (5 * (number / ports) as u64, number % ports);
        Message { at, from, to: Partition::around(from, fixed).nearest(to), packets }
    };
    steps((0..ports, select(&[4, 5, 8, 13])), each * ports)
        .prop_map(move |steps| steps.into_iter().enumerate().map(message).collect())
}

/// Checks that each message arrives once, unchanged, and in order for its pair of ports.
/// Returns the cycles in which each was injected and delivered.
pub fn deliver(fabric: &mut Fabric, messages: &[Message]) -> Vec<(u64, u64)> {
    let cube = fabric.cube();
    let mut sources = BTreeMap::<usize, VecDeque<_>>::new();
    let mut pairs = BTreeMap::<_, VecDeque<_>>::new();
    for (number, message) in messages.iter().enumerate() {
        let packets = message.wires(cube).into_iter().enumerate();
        sources
            .entry(message.from)
            .or_default()
            .extend(packets.map(|(index, packet)| (number, index, packet)));
        pairs.entry((message.from, message.to)).or_default().push_back(number);
    }
    let mut sinks = BTreeMap::<usize, Vec<Packet>>::new();
    let (mut times, mut left) = (vec![(0, 0); messages.len()], messages.len());
    for now in 0..1000 {
        for (&port, source) in &sources {
            let due = source.front().filter(|(number, ..)| messages[*number].at <= now);
            fabric.offer(port, due.map(|&(.., packet)| packet));
        }
        fabric.settle();
        fabric.visit_entering(|port, taken| {
            let (number, index, packet) = sources.get_mut(&port).unwrap().pop_front().unwrap();
            assert_eq!(taken, packet);
            if index == 0 {
                times[number].0 = now;
            }
        });
        fabric.visit_leaving(|port, packet| {
            let sink = sinks.entry(port).or_default();
            sink.push(packet);
            let pair = pairs.get_mut(&(cube.source_of(sink[0]), port)).expect("nobody sent this");
            if sink.len() == messages[pair[0]].packets {
                assert!(sink[0].is_intact() && sink[1..] == messages[pair[0]].wires(cube)[1..]);
                times[pair.pop_front().unwrap()].1 = now;
                sink.clear();
                left -= 1;
            }
        });
        fabric.tick();
        if left == 0 {
            return times;
        }
    }
    panic!("{left} messages never arrive");
}
