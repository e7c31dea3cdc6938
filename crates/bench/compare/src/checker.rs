//! One clock edge after another: resets, the model, and the first mismatch.

use std::collections::VecDeque;

use crate::blocks::{Expected, Model, Pin, Traffic};
use crate::logic::Logic;

/// One cycle, as it stood just before the edge that ended it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Frame {
    /// None before the first reset has ended.
    pub cycle: Option<u64>,
    /// The time and line of that edge.
    pub time: u64,
    pub line: u64,
    /// High while active.
    pub reset: Logic,
    pub seen: Vec<Logic>,
    pub expected: Vec<Expected>,
    pub is_wrong: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Culprit {
    Pin(usize),
    Reset,
    Clock(Logic),
}

#[derive(Clone, Debug)]
pub(crate) struct Mismatch {
    pub cycle: u64,
    /// All that is wrong in that cycle.
    pub culprits: Vec<Culprit>,
    /// The cycles before, then its own.
    pub frames: Vec<Frame>,
    /// The traffic before it.
    pub traffic: Traffic,
    /// The cycles compared before it.
    pub compared: u64,
}

/// What the dump holds at a clock edge, or where the clock is lost.
pub(crate) struct Edge<'a> {
    pub time: u64,
    pub line: u64,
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
    next_cycle: u64,
    history: VecDeque<Frame>,
    context: usize,
}

impl Checker {
    pub fn new(pins: Vec<Pin>, model: Box<dyn Model>, has_reset: bool, context: usize) -> Self {
        Self {
            pins,
            model,
            traffic: Traffic::default(),
            compared: 0,
            mismatch: None,
            before_reset: 0,
            later_resets: 0,
            awaits_reset: has_reset,
            is_running: false,
            next_cycle: 0,
            history: VecDeque::new(),
            context,
        }
    }

    /// Whether nothing so far would count if a reset came now.
    pub fn is_powering_up(&self) -> bool {
        let traffic = self.mismatch.as_ref().map_or(self.traffic, |mismatch| mismatch.traffic);
        self.awaits_reset && traffic == Traffic::default()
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
        } else if self.is_running {
            self.later_resets += 1;
        }
        self.is_running = false;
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

        let mut culprits = Vec::new();
        let traffic = self.traffic;
        if edge.reset.is_high() {
            // Outputs clear before the edge or after it, as the reset is asynchronous or not.
            frame.expected.fill(Expected::default());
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
                let is_wrong = |&pin: &usize| self.pins[pin].is_wrong(frame.seen[pin], frame.expected[pin]);
                culprits.extend((0..self.pins.len()).filter(is_wrong).map(Culprit::Pin));
            }
            self.model.clock(&frame.seen, &mut self.traffic);
        }
        let cycle = self.next_cycle;
        frame.cycle = (cycle > 0 || !edge.reset.is_high()).then_some(cycle);
        frame.is_wrong = !culprits.is_empty();
        self.next_cycle += u64::from(frame.cycle.is_some());
        self.history.push_back(frame);
        if self.mismatch.is_none() && !culprits.is_empty() {
            let frames = self.history.iter().filter(|frame| frame.cycle.is_some()).cloned().collect();
            self.mismatch = Some(Mismatch { cycle, culprits, frames, traffic, compared: self.compared });
        }
        self.compared += u64::from(!edge.reset.is_high());
        Ok(&self.history[self.history.len() - 1])
    }
}
