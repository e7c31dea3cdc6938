//! One clock edge after another: resets, the model, and the first mismatch.

use std::collections::VecDeque;

use multiplus_check::Violation;
use multiplus_rtl::Probe;

use crate::blocks::{Expected, Link, Model, Pin, Traffic};
use crate::dump::Time;
use crate::logic::Logic;
use crate::rules::TESTBENCH;

/// One cycle, as it stood just before the edge that ended it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Frame {
    /// None before the first reset has ended.
    pub cycle: Option<u64>,
    /// The time and line of that edge.
    pub time: Time,
    pub line: Option<u64>,
    /// High while active.
    pub reset: Logic,
    pub seen: Vec<Logic>,
    pub expected: Vec<Expected>,
    pub is_wrong: bool,
    /// The model's registers, if a waveform wants them.
    pub state: Vec<u64>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Culprit {
    /// An output that differs from the model's.
    Output(usize),
    /// An input that is x or z, or has a value that means nothing.
    Input(usize),
    /// A link's `valid` or `data`, which left this value before the packet was taken.
    Unheld(usize, Logic),
    /// A broken rule, with any pin that shows it.
    Breach {
        pin: Option<usize>,
        is_designs: bool,
    },
    Reset,
    Clock(Logic),
}

impl Culprit {
    pub fn pin(self) -> Option<usize> {
        match self {
            Self::Output(pin) | Self::Input(pin) | Self::Unheld(pin, _) => Some(pin),
            Self::Breach { pin, .. } => pin,
            Self::Reset | Self::Clock(_) => None,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Mismatch {
    pub cycle: u64,
    /// All that is wrong in that cycle.
    pub culprits: Vec<Culprit>,
    /// The rule, if the culprit is a breach.
    pub violation: Option<Box<Violation>>,
    /// The cycles before, then its own.
    pub frames: Vec<Frame>,
    /// The traffic before it.
    pub traffic: Traffic,
    /// The cycles compared before it.
    pub compared: u64,
    /// Whether it could come of what the design held when the dump began.
    pub may_be_inherited: bool,
    /// Whether it could, were time 0 not the start of the run.
    pub rests_on_start: bool,
}

impl Mismatch {
    pub fn frame(&self) -> &Frame {
        &self.frames[self.frames.len() - 1]
    }

    pub fn blames_design(&self) -> bool {
        blame_design(&self.culprits)
    }
}

/// The model's outputs do not depend on the cycle's inputs, but nothing holds without a clock and a reset.
fn blame_design(culprits: &[Culprit]) -> bool {
    culprits
        .iter()
        .any(|culprit| matches!(culprit, Culprit::Output(_) | Culprit::Breach { is_designs: true, .. }))
        && !culprits.iter().any(|culprit| matches!(culprit, Culprit::Reset | Culprit::Clock(_)))
}

/// What is known of the design's first state, short of seeing a reset.
#[derive(Clone, Copy)]
pub(crate) struct Start {
    /// The user says that it is the reset state.
    pub is_promised: bool,
    /// The dump begins after time 0.
    pub is_late: bool,
}

/// What the dump holds at a clock edge, or where the clock is lost.
pub(crate) struct Edge<'a> {
    pub time: Time,
    pub line: Option<u64>,
    pub clock: Logic,
    pub reset: Logic,
    /// The values to take each direction from.
    pub inputs: &'a [Logic],
    pub outputs: &'a [Logic],
}

pub(crate) struct Checker {
    pub pins: Vec<Pin>,
    pub model: Box<dyn Model>,
    pub traffic: Traffic,
    pub compared: u64,
    pub mismatch: Option<Mismatch>,
    /// The cycles that went before the first reset, and were set aside.
    pub before_reset: u64,
    /// The resets after cycle 0.
    pub later_resets: u64,
    /// Whether a first reset may yet come, and excuse a design that has not begun its work.
    pub awaits_reset: bool,
    /// Whether the model has been clocked since the last reset.
    pub is_running: bool,
    pub was_reset: bool,
    pub start: Start,
    /// Set to have the model's state in each frame.
    pub probe: Option<Probe>,
    was_stimulated: bool,
    links: Vec<Link>,
    /// The links whose packets were not taken at the last edge, and those packets.
    waiting: Vec<(Link, Logic)>,
    next_cycle: u64,
    history: VecDeque<Frame>,
    context: usize,
}

impl Checker {
    pub fn new(pins: Vec<Pin>, model: Box<dyn Model>, has_reset: bool, start: Start, context: usize) -> Self {
        Self {
            links: model.links(),
            pins,
            model,
            traffic: Traffic::default(),
            compared: 0,
            mismatch: None,
            before_reset: 0,
            later_resets: 0,
            awaits_reset: has_reset,
            is_running: false,
            was_reset: false,
            start,
            probe: None,
            was_stimulated: false,
            waiting: Vec::new(),
            next_cycle: 0,
            history: VecDeque::new(),
            context,
        }
    }

    /// The cycles and the traffic before any mismatch.
    pub fn matched(&self) -> (u64, Traffic) {
        let before = |mismatch: &Mismatch| (mismatch.compared, mismatch.traffic);
        self.mismatch.as_ref().map_or((self.compared, self.traffic), before)
    }

    /// Greater for a checker that matches more of the same dump.
    pub fn reach(&self) -> (bool, Option<Time>) {
        (self.mismatch.is_none(), self.mismatch.as_ref().map(|mismatch| mismatch.frame().time))
    }

    pub fn is_busy(&self) -> bool {
        self.is_running && self.model.is_busy()
    }

    /// Whether nothing so far would count if a reset came now.
    pub fn is_powering_up(&self) -> bool {
        let may_be_inherited = self.mismatch.as_ref().is_some_and(|mismatch| mismatch.may_be_inherited);
        self.awaits_reset && (self.matched().1 == Traffic::default() || may_be_inherited)
    }

    /// Whether there is a mismatch that nothing later can excuse.
    pub fn has_failed(&self) -> bool {
        self.mismatch.is_some() && !self.is_powering_up()
    }

    pub fn reset(&mut self) {
        if self.is_powering_up() {
            self.before_reset += self.next_cycle;
            (self.next_cycle, self.compared, self.traffic, self.mismatch) = (0, 0, Traffic::default(), None);
            self.history.iter_mut().for_each(|frame| frame.cycle = None);
        } else if self.is_running && self.mismatch.is_none() {
            self.later_resets += 1;
        }
        self.was_reset |= self.mismatch.is_none();
        self.is_running = false;
        self.waiting.clear();
    }

    /// Whether a wrong output in this cycle could come of traffic from before the dump.
    fn may_inherit(&self) -> bool {
        let Start { is_promised, is_late } = self.start;
        if self.was_reset || is_promised && !is_late {
            return false;
        }
        // A dump that is cut out of a longer one may have been moved to time 0.
        self.next_cycle == 0 || self.model.may_recall() && (is_late && !is_promised || !self.was_stimulated)
    }

    /// Adds the pins that are wrong in `frame`.
    fn inspect(&mut self, Frame { seen, expected, .. }: &Frame, culprits: &mut Vec<Culprit>) {
        let wrong =
            self.pins.iter().enumerate().filter(|&(index, pin)| pin.is_wrong(seen[index], expected[index]));
        culprits.extend(
            wrong.map(
                |(index, pin)| if pin.is_output { Culprit::Output(index) } else { Culprit::Input(index) },
            ),
        );
        for (Link { valid, data, .. }, packet) in self.waiting.drain(..) {
            if seen[valid] == Logic::LOW {
                culprits.push(Culprit::Unheld(valid, Logic::HIGH));
            } else if seen[valid].is_high() && seen[data] != packet {
                culprits.push(Culprit::Unheld(data, packet));
            }
        }
        let waits = |link: &&Link| seen[link.valid].is_high() && seen[link.ready] == Logic::LOW;
        self.waiting.extend(self.links.iter().filter(waits).map(|&link| (link, seen[link.data])));
    }

    fn breach(&self, violation: &Violation) -> Culprit {
        let name = violation.pin.as_ref().and_then(|pin| pin.name.split('[').next());
        let pin = self.pins.iter().position(|pin| Some(pin.name.as_str()) == name);
        Culprit::Breach { pin, is_designs: violation.block != TESTBENCH }
    }

    /// What its traffic is counted in.
    pub fn unit(&self) -> &'static str {
        if self.model.links().is_empty() { "request" } else { "packet" }
    }

    /// Compares the cycle that `edge` ends. Fails if the dump gives the model a bad setting.
    pub fn edge(&mut self, edge: &Edge<'_>) -> Result<&Frame, String> {
        let oldest = if self.history.len() > self.context { self.history.pop_front() } else { None };
        let mut frame = oldest.unwrap_or_default();
        (frame.time, frame.line, frame.reset) = (edge.time, edge.line, edge.reset);
        let read = |pin: &Pin| pin.source.read(if pin.is_output { edge.outputs } else { edge.inputs });
        frame.seen.clear();
        frame.seen.extend(self.pins.iter().map(read));
        frame.expected.resize(self.pins.len(), Expected::default());

        let (mut culprits, mut violation) = (Vec::new(), None);
        let (traffic, mut may_be_inherited, mut rests_on_start) = (self.traffic, false, false);
        if edge.reset.is_high() {
            // Outputs clear before the edge or after it, as the reset is asynchronous or not.
            frame.expected.fill(Expected::default());
            frame.state.clear();
            self.reset();
            self.awaits_reset = false;
        } else {
            if !self.is_running {
                match self.model.start(edge.inputs) {
                    Ok(()) => self.is_running = true,
                    // Settings need only be right once the reset is over.
                    Err(_) if self.is_powering_up() => {}
                    Err(cause) => return Err(cause),
                }
            }
            self.model.expect(&frame.seen, &mut frame.expected);
            culprits.extend((!edge.clock.is_high()).then_some(Culprit::Clock(edge.clock)));
            culprits.extend((edge.reset != Logic::LOW).then_some(Culprit::Reset));
            if edge.clock.is_high() {
                self.inspect(&frame, &mut culprits);
            }
            if culprits.is_empty() {
                violation = self.model.judge(self.next_cycle, &frame.seen).err();
                culprits.extend(violation.as_deref().map(|violation| self.breach(violation)));
            }
            if let Some(probe) = &mut self.probe {
                probe.clear();
                self.model.probe(&frame.seen, probe);
                probe.values().clone_into(&mut frame.state);
            }
            may_be_inherited = blame_design(&culprits) && self.may_inherit();
            rests_on_start = blame_design(&culprits) && !self.was_reset && self.model.may_recall();
            self.was_stimulated = self.was_stimulated || self.model.is_stimulated(&frame.seen);
            self.model.clock(&frame.seen, &mut self.traffic);
        }
        let cycle = self.next_cycle;
        frame.cycle = (cycle > 0 || !edge.reset.is_high()).then_some(cycle);
        frame.is_wrong = !culprits.is_empty();
        self.next_cycle += u64::from(frame.cycle.is_some());
        self.history.push_back(frame);
        if self.mismatch.is_none() && !culprits.is_empty() {
            let frames = self.history.iter().filter(|frame| frame.cycle.is_some()).cloned().collect();
            let compared = self.compared;
            self.mismatch = Some(Mismatch {
                cycle,
                culprits,
                violation,
                frames,
                traffic,
                compared,
                may_be_inherited,
                rests_on_start,
            });
        }
        self.compared += u64::from(!edge.reset.is_high());
        Ok(&self.history[self.history.len() - 1])
    }
}
