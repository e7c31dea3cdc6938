//! Sources, and a check of every circuit that shares no code with the testbench's monitors.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use multiplus_crossbar::{Channel, Config, Crossbar, Member, Message};
use multiplus_message::SizeCode;

/// A message's `at`, `from`, `to` and `packets`.
pub type Row = (u64, usize, usize, usize);

pub fn config(nodes: usize, radix: usize) -> Config {
    Config::new(nodes, radix).unwrap()
}

pub fn deliver(config: Config, rows: &[Row]) -> Vec<(u64, u64)> {
    watch(config, rows, |_| {})
}

/// Checks that each message arrives once, whole, and in order for its pair of nodes. Returns the
/// cycles of each one's first and last packets. `look` comes before each tick.
pub fn watch(config: Config, rows: &[Row], mut look: impl FnMut(&mut Crossbar)) -> Vec<(u64, u64)> {
    let mut crossbar = Crossbar::new(config);
    let (mut sources, mut pairs) = (BTreeMap::<_, VecDeque<_>>::new(), BTreeMap::<_, VecDeque<_>>::new());
    for (number, &(_, from, to, _)) in rows.iter().enumerate() {
        sources.entry(from).or_default().push_back(number);
        pairs.entry((from, to)).or_default().push_back(number);
    }
    let (mut calling, mut sinks) = (BTreeSet::new(), BTreeMap::<_, Vec<u16>>::new());
    let (mut times, mut left) = (vec![(0, 0); rows.len()], rows.len());
    for now in 0.. {
        crossbar.freed().iter().for_each(|node| assert!(calling.remove(node)));
        for (&node, source) in &mut sources {
            if source.front().is_some_and(|&number| rows[number].0 <= now) && calling.insert(node) {
                let number = source.pop_front().unwrap();
                let (to, size) = (rows[number].2 as u16, SizeCode::of(rows[number].3).unwrap());
                crossbar.start(node, Message { to, size, tag: number as u8 });
            }
        }
        crosspoints(&crossbar);
        for &(channel, packet) in crossbar.arrivals() {
            let sink = sinks.entry(channel).or_default();
            sink.push(packet.data());
            let pair = pairs.get_mut(&(sink[0].into(), channel.member.index)).expect("nobody sent this");
            let (number, packets) = (pair[0], rows[pair[0]].3);
            if sink.len() == packets {
                let size = SizeCode::of(packets).unwrap().byte().into();
                let body = (0..packets - 3).map(|index| (number + index) as u16 & 0xff);
                assert!(sink.drain(..).skip(1).eq([size, size].into_iter().chain(body)));
                times[pair.pop_front().unwrap()] = (now + 1 - packets as u64, now);
                left -= 1;
            }
        }
        if crossbar.is_asleep() && (left == 0 || rows.iter().all(|row| row.0 <= now)) {
            break;
        }
        assert!(now < 100_000, "it never ends");
        look(&mut crossbar);
        crossbar.tick();
    }
    assert_eq!((left, crosspoints(&crossbar).len()), (0, 0), "messages are left, or crosspoints closed");
    times
}

/// The closed crosspoints of every crossbar, level by level. Checks that no channel has two drivers or
/// two readers, or is in two crosspoints of one crossbar.
pub fn crosspoints(crossbar: &Crossbar) -> Vec<(Channel, Channel)> {
    let (config, mut read, mut driven) = (crossbar.config(), BTreeSet::new(), BTreeSet::new());
    let mut closed = Vec::new();
    for level in 1..=config.levels() {
        for index in 0..config.nodes() / config.span(level) {
            let mut used = BTreeSet::new();
            crossbar.visit_crosspoints(Member { level, index }, |input, output| {
                assert!(read.insert(input) && driven.insert(output));
                assert!(used.insert(input) && (used.insert(output) || input == output));
                closed.push((input, output));
            });
        }
    }
    closed
}
