//! The paper's experiment: an event simulation of a line of processors.
//!
//! Each processor makes Poisson messages for the one that is `hops` further on. A channel serves
//! those that wait for it in order.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use multiplus_testbench::Switching;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use super::models::Path;

const SOURCES: usize = 16;
/// The ends of a line carry less than the models assume, so this many sources at each are not measured.
const MARGIN: usize = 4;
/// A line is saturated if its backlog takes this share of the run's length to clear.
const OVERRUN: f64 = 0.04;

/// How long messages are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lengths {
    /// All alike, as the paper's sizes of 1,000, 5,000 and 10,000 bits suggest.
    Fixed,
    /// As its models assume. A message keeps its length from hop to hop.
    Exponential,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    /// A channel comes free.
    Release(usize),
    /// A message wants the channel of its next hop. If it is not whole yet, only its header is there.
    Want { message: usize, is_whole: bool },
}

#[derive(Clone, Copy, Debug)]
struct Message {
    made: f64,
    length: f64,
    source: usize,
    /// The channels that it has been given.
    hops: usize,
    delivered: f64,
}

struct Line {
    path: Path,
    switching: Switching,
    messages: Vec<Message>,
    /// For each channel that is taken, the messages that wait for it.
    channels: Vec<Option<VecDeque<usize>>>,
    /// By the bits of their times, which sort as the times do.
    events: BinaryHeap<Reverse<(u64, Event)>>,
}

/// The mean latency of about `count` messages when each inner channel carries `load`. None means saturated.
pub(super) fn simulate(
    path: Path,
    switching: Switching,
    lengths: Lengths,
    load: f64,
    count: usize,
) -> Option<f64> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(path.message as u64 + path.hops as u64);
    let mut fraction = || (random.next_u64() >> 11) as f64 / (1_u64 << 53) as f64;
    let (gap, mut now) = (path.message * path.hops as f64 / (load * SOURCES as f64), 0.0);
    let message = |_| {
        now -= gap * libm::log(1.0 - fraction());
        let scale = -libm::log(1.0 - fraction());
        let length = if lengths == Lengths::Fixed { 1.0 } else { scale };
        Message { made: now, length, source: (fraction() * SOURCES as f64) as usize, hops: 0, delivered: 0.0 }
    };
    let mut messages: Vec<Message> = (0..count).map(message).collect();
    // At low load, chance in the mean length would outweigh what waiting adds.
    let scale = path.message / mean(&messages, |message| message.length);
    // A worm reaches from its first channel to its last.
    let least = path.hops as f64 * path.header;
    messages.iter_mut().for_each(|message| message.length = least.max(message.length * scale));
    let messages = Line::run(path, switching, messages);
    let end = messages.iter().map(|message| message.delivered).fold(0.0, f64::max);
    (end < now * (1.0 + OVERRUN)).then(|| mean(&messages, |message| message.delivered - message.made))
}

/// Over the messages that are measured: those of the inner sources, after a warm-up.
fn mean(messages: &[Message], figure: impl Fn(&Message) -> f64) -> f64 {
    let is_inner = |message: &&Message| (MARGIN..SOURCES - MARGIN).contains(&message.source);
    let measured = messages[messages.len() / 10..].iter().filter(is_inner);
    measured.clone().map(figure).sum::<f64>() / measured.count() as f64
}

impl Line {
    /// Delivers `messages`, which are in order of `made`.
    fn run(path: Path, switching: Switching, messages: Vec<Message>) -> Vec<Message> {
        let channels = vec![None; SOURCES + path.hops];
        let mut line = Self { path, switching, messages, channels, events: BinaryHeap::new() };
        line.make(0);
        while let Some(Reverse((time, event))) = line.events.pop() {
            line.handle(f64::from_bits(time), event);
        }
        line.messages
    }

    fn at(&mut self, time: f64, event: Event) {
        self.events.push(Reverse((time.to_bits(), event)));
    }

    fn make(&mut self, message: usize) {
        if let Some(&Message { made, .. }) = self.messages.get(message) {
            self.at(made, Event::Want { message, is_whole: true });
        }
    }

    fn handle(&mut self, now: f64, event: Event) {
        match event {
            Event::Release(channel) => match self.channels[channel].as_mut().and_then(VecDeque::pop_front) {
                Some(message) => self.send(now, message),
                None => self.channels[channel] = None,
            },
            Event::Want { message, is_whole } => {
                let Message { source, hops, length, .. } = self.messages[message];
                if hops == 0 {
                    self.make(message + 1);
                }
                match &mut self.channels[source + hops] {
                    // It has missed its chance to cut through, and is stored.
                    Some(_) if !is_whole && self.switching == Switching::CutThrough => {
                        self.at(now + length - self.path.header, Event::Want { message, is_whole: true });
                    }
                    Some(waiting) => waiting.push_back(message),
                    free => {
                        *free = Some(VecDeque::new());
                        self.send(now, message);
                    }
                }
            }
        }
    }

    /// A message has been given the channel of its next hop.
    fn send(&mut self, now: f64, message: usize) {
        let Path { hops: all, header, ack, .. } = self.path;
        self.messages[message].hops += 1;
        let Message { source, hops, length, .. } = self.messages[message];
        if hops < all {
            let is_whole = self.switching == Switching::StoreAndForward;
            self.at(now + if is_whole { length } else { header }, Event::Want { message, is_whole });
        }
        // A strategy that blocks holds every channel until it has the last.
        let held = match self.switching {
            Switching::StoreAndForward | Switching::CutThrough => hops - 1..hops,
            _ if hops < all => return,
            _ => 0..all,
        };
        for hop in held {
            let tail_crosses = match self.switching {
                Switching::Wormhole => length - (all - 1 - hop) as f64 * header,
                Switching::Rendezvous => header + all as f64 * ack + (hop + 1) as f64 * length,
                _ => length,
            };
            self.at(now + tail_crosses, Event::Release(source + hop));
            self.messages[message].delivered = now + tail_crosses;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::models::MODELLED;
    use super::*;

    /// Messages of 100 bits for 3 hops, each with its time and source.
    fn deliveries(switching: Switching, messages: &[(f64, usize)]) -> Vec<f64> {
        let message = |&(made, source)| Message { made, length: 100.0, source, hops: 0, delivered: 0.0 };
        let messages = Line::run(Path::of_bits(3, 100), switching, messages.iter().map(message).collect());
        messages.iter().map(|message| message.delivered).collect()
    }

    #[test]
    fn a_message_alone_takes_what_its_model_says() {
        for switching in MODELLED {
            let model = Path::of_bits(3, 100).latency(switching, 0.0).unwrap();
            assert_eq!(deliveries(switching, &[(0.0, 2)]), [model], "{switching}");
        }
    }

    /// The second message finds its last channel, 4, taken by the first. The third needs its first, 2.
    #[test]
    fn a_blocked_message_holds_the_channels_behind_it_only_if_its_strategy_blocks() {
        let delivered = |switching| deliveries(switching, &[(0.0, 4), (1.0, 2), (2.0, 0)]);
        assert_eq!(delivered(Switching::CutThrough), [110.0, 206.0, 207.0]);
        assert_eq!(delivered(Switching::Wormhole), [110.0, 200.0, 290.0]);
        assert_eq!(delivered(Switching::StoreAndForward), [300.0, 301.0, 302.0]);
        assert_eq!(delivered(Switching::Rendezvous), [318.0, 426.0, 534.0]);
    }

    #[test]
    fn one_hop_is_the_queue_of_the_textbooks() {
        let (path, stored) = (Path::of_bits(1, 1000), Switching::StoreAndForward);
        for (lengths, due) in [(Lengths::Exponential, 2000.0), (Lengths::Fixed, 1500.0)] {
            let mean = simulate(path, stored, lengths, 0.5, 100_000).unwrap();
            assert!((mean / due - 1.0).abs() < 0.04, "{lengths:?}: {mean}");
        }
        assert_eq!(simulate(path, stored, Lengths::Fixed, 1.1, 20_000), None);
    }
}
