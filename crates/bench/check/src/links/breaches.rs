//! From the lanes that break a rule to one violation.

use multiplus_message::Packet;
use multiplus_route::{Link, SwitchId};
use multiplus_rtl::{Bits, Lanes};

use crate::{Names, Rule, Violation};

/// One of a switch's links, and which of its ends is at fault.
#[derive(Clone, Copy)]
pub(super) enum Pin {
    Input(usize),
    Output(usize),
    /// The receiver of an output.
    Sink(usize),
}

/// A link that breaks a rule.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub lane: usize,
    pub switch: SwitchId,
    pub link: Link,
    names: Names,
}

impl Spot {
    /// What some packet wires carry in its lane.
    pub fn packet<L: Lanes, const N: usize>(self, wires: &Bits<L, N>) -> impl std::fmt::Display {
        let levels = wires.lane(self.lane) as u16;
        self.names.packet(Packet::from_wires(levels, N as u32 - 1))
    }
}

/// Keeps the first of a cycle's breaches, by rule and then by link, so that the width of a word cannot matter.
pub struct Breaches<'a> {
    names: Names,
    /// How many lanes a word has, and the switch in each lane of each word.
    lanes: usize,
    switch_in: &'a dyn Fn(usize, usize) -> SwitchId,
    /// The word that is being checked.
    pub word: usize,
    /// The violation, and its link.
    pub first: Option<(Box<Violation>, Link)>,
}

impl<'a> Breaches<'a> {
    /// None yet, in words of so many `lanes`.
    pub fn new(names: Names, lanes: usize, switch_in: &'a dyn Fn(usize, usize) -> SwitchId) -> Self {
        Self { names, lanes, switch_in, word: 0, first: None }
    }

    /// Notes that a pin breaks a rule in the `wrong` lanes, if there are any.
    #[inline(always)]
    pub(super) fn note<L: Lanes>(&mut self, wrong: L, rule: Rule, pin: Pin, detail: impl Fn(Spot) -> String) {
        if wrong.any() {
            self.keep(&move |lane| wrong.lane(lane), rule, pin, &detail);
        }
    }

    #[cold]
    fn keep(
        &mut self,
        is_wrong: &dyn Fn(usize) -> bool,
        rule: Rule,
        pin: Pin,
        detail: &dyn Fn(Spot) -> String,
    ) {
        for lane in (0..self.lanes).filter(|&lane| is_wrong(lane)) {
            let (switch, names) = ((self.switch_in)(self.word, lane), self.names);
            let (link, block) = match pin {
                Pin::Input(port) => (switch.input(port), names.switch(switch)),
                Pin::Output(port) => (switch.output(port), names.switch(switch)),
                Pin::Sink(port) => (switch.output(port), names.receiver(switch.output(port))),
            };
            if self
                .first
                .as_ref()
                .is_none_or(|(first, its)| (rule as usize, link) < (first.rule as usize, *its))
            {
                let detail = detail(Spot { lane, switch, link, names });
                self.first = Some((Violation::boxed(rule, &block, format_args!("{detail}")), link));
            }
        }
    }
}
