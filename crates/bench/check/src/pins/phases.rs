//! The handshakes of an asynchronous bus, at the pins of an interface.
//!
//! A bus's own monitor sees the same faults a little later, and cannot say whose they are.

use std::fmt::Display;

use multiplus_bus::{MasterOutputs, Status};
use multiplus_interface::{Inputs, Outputs};
use multiplus_message::Word;
use multiplus_rtl::{Cycle, Named, ones};

use super::judge::Judge;
use crate::{Checked, Rule};

/// The cycles that `selected` may outlast an access. No other slave can be selected as soon as this.
const LINGER: Cycle = 4;

/// How far an access has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Free,
    /// It is addressed, and has so many `ack`s to go.
    Owed(u8),
    /// Its last `ack` has come, or its master has given up.
    Over,
}

impl Stage {
    fn addressed(word: Word) -> Self {
        Self::Owed(1 + word.beats())
    }

    /// After an `ack`. That of the address has no `status`.
    fn answered(self, word: Word, status: Status) -> Self {
        match self {
            Self::Owed(acks) if acks > 1 && (status == Status::Ok || acks > word.beats()) => {
                Self::Owed(acks - 1)
            }
            _ => Self::Over,
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Phases {
    watchdog: Cycle,
    last: (Inputs, Outputs),
    as_slave: Stage,
    as_master: Stage,
    /// The last cycle in which it had reason to be `selected`.
    engaged: Option<Cycle>,
    /// When its own strobe rose.
    strobed: Cycle,
}

/// The master's strobe that is high, or else its data strobe.
pub(super) fn strobe_name(outputs: &Outputs) -> &'static str {
    if outputs.master.address_strobe { "address_strobe" } else { "data_strobe" }
}

fn strobes(master: &MasterOutputs) -> bool {
    master.address_strobe || master.data_strobe
}

/// Blames `pin` for having `level`, unless the rule `holds`.
fn level(judge: &Judge, holds: bool, rule: Rule, (pin, level): (&str, bool), when: &str) -> Checked {
    if holds {
        return Ok(());
    }
    let violation =
        judge.blame(rule, format_args!("`{pin}` is {} {when}", if level { "high" } else { "low" }));
    Err(violation.on_pin(pin, u8::from(!level), u8::from(level)))
}

fn changed(judge: &Judge, pin: &str, [was, is]: [impl Display; 2], strobe: &str) -> Checked {
    let detail = format_args!("`{pin}` changes under `{strobe}`, from {was} to {is}");
    Err(judge.blame(Rule::BundledStable, detail).on_pin(pin, was, is))
}

fn hex(ad: u64) -> String {
    format!("{ad:#018x}")
}

impl Phases {
    pub fn new(watchdog: Cycle) -> Self {
        Self { watchdog, ..Self::default() }
    }

    /// Says so if a master changes `ad` before the interface has answered its strobe. `word` is that of the access.
    pub fn misuse(&self, inputs: &Inputs, outputs: &Outputs, word: Word) -> Option<String> {
        let waiting = |(inputs, Outputs { slave, master, .. }): (&Inputs, &Outputs)| {
            let seen = inputs.slave;
            let lanes = if seen.address_strobe {
                u64::MAX
            } else {
                word.lanes() * u64::from(seen.data_strobe && !word.is_read())
            };
            // What the interface drives itself is on the lines too.
            (lanes != 0 && !slave.ack && slave.ad | master.ad == 0).then_some(seen.ad & lanes)
        };
        let (was, is) = waiting((&self.last.0, &self.last.1)).zip(waiting((inputs, outputs)))?;
        (was != is).then(|| format!("it changes `bus_ad` from {} to {} before `ack`", hex(was), hex(is)))
    }

    /// `words` are those of its accesses so far, as a slave and as a master.
    pub fn observe(
        &mut self,
        now: Cycle,
        (inputs, outputs): (&Inputs, &Outputs),
        [asked, own]: [Word; 2],
        judge: &Judge,
    ) -> Checked {
        self.observe_slave(now, inputs, outputs, asked, judge)?;
        self.observe_master(now, inputs, outputs, own, judge)?;
        self.observe_completions(inputs, outputs, judge)?;
        self.last = (*inputs, *outputs);
        let Outputs { slave, master, .. } = outputs;
        let may_drive = slave.selected && asked.is_read() && !inputs.slave.address_strobe
            || inputs.master.grant && !(master.data_strobe && own.is_read());
        match (slave.drive || master.drive) && !may_drive {
            true => {
                let violation = judge.blame(Rule::OneDriver, format_args!("it drives `ad` out of its turn"));
                Err(violation.on_pin("ad", hex(0), hex(slave.ad | master.ad)))
            }
            false => Ok(()),
        }
    }

    fn observe_slave(
        &mut self,
        now: Cycle,
        inputs: &Inputs,
        outputs: &Outputs,
        word: Word,
        judge: &Judge,
    ) -> Checked {
        let (seen, saw, is, was) = (inputs.slave, self.last.0.slave, outputs.slave, self.last.1.slave);
        let [strobe, last_strobe] = [seen, saw].map(|bus| bus.address_strobe || bus.data_strobe);
        let is_in_turn = is.ack == was.ack || is.ack == strobe || is.ack == last_strobe;
        level(judge, is_in_turn, Rule::FourPhase, ("ack", is.ack), "before the strobe has moved")?;
        if is.ack && was.ack && is.status != was.status {
            changed(judge, "status", [was.status.name(), is.status.name()], "ack")?;
        }
        if is.ack && was.ack && is.ad != was.ad && (strobe || was.drive) {
            changed(judge, "ad", [was.ad, is.ad].map(hex), "ack")?;
        }

        let word = if seen.address_strobe { Word(seen.ad) } else { word };
        if seen.address_strobe && !saw.address_strobe {
            self.as_slave = Stage::addressed(word);
        }
        if is.ack && !was.ack {
            // The master may have taken the word away, if its watchdog has fired.
            self.as_slave = self.as_slave.answered(word, is.status);
        }
        let is_owing = matches!(self.as_slave, Stage::Owed(_));
        self.engaged = if is_owing || strobe || is.ack { Some(now) } else { self.engaged };
        let is_due = is_owing && !seen.address_strobe && !is.ack && was.ack | was.selected;
        level(
            judge,
            is.selected || !is_due,
            Rule::FourPhase,
            ("selected", false),
            "before its access is over",
        )?;
        let may_be = self.engaged.is_some_and(|cycle| now - cycle <= LINGER);
        level(judge, !is.selected || may_be, Rule::OneDriver, ("selected", true), "outside any access to it")
    }

    fn observe_master(
        &mut self,
        now: Cycle,
        inputs: &Inputs,
        outputs: &Outputs,
        word: Word,
        judge: &Judge,
    ) -> Checked {
        let (seen, saw, is, was) = (inputs.master, self.last.0.master, outputs.master, self.last.1.master);
        let (strobe, pin) = (strobes(&is), strobe_name(if strobes(&is) { outputs } else { &self.last.1 }));
        let is_in_turn = is.request == was.request || is.request != seen.grant || is.request != saw.grant;
        level(judge, is_in_turn, Rule::FourPhase, ("request", is.request), "before the grant has moved")?;
        level(judge, !strobe || is.request && seen.grant, Rule::OneDriver, (pin, true), "without the bus")?;

        if seen.ack && !saw.ack {
            self.as_master = self.as_master.answered(word, seen.status);
        }
        let rose = [is.address_strobe && !was.address_strobe, is.data_strobe && !was.data_strobe];
        if rose != [false; 2] {
            let is_clear = !(strobes(&was) || seen.ack && saw.ack || is.address_strobe && is.data_strobe);
            level(judge, is_clear, Rule::FourPhase, (pin, true), "before the last handshake has ended")?;
            let is_next = match self.as_master {
                Stage::Free => is.address_strobe,
                Stage::Owed(_) => is.data_strobe,
                Stage::Over => {
                    return level(judge, false, Rule::BusRelease, (pin, true), "after its access is over");
                }
            };
            level(judge, is_next, Rule::FourPhase, (pin, true), "out of the order of the phases")?;
            self.as_master = if is.address_strobe { Stage::addressed(Word(is.ad)) } else { self.as_master };
            self.strobed = now;
        } else if strobe && is.ad != was.ad && (is.address_strobe || !word.is_read()) {
            changed(judge, "ad", [was.ad, is.ad].map(hex), pin)?;
        } else if strobes(&was) && !strobe && !saw.ack {
            let is_due = seen.ack || now > self.strobed + self.watchdog;
            level(judge, is_due, Rule::FourPhase, (pin, false), "before `ack` or the watchdog")?;
            self.as_master = if seen.ack { self.as_master } else { Stage::Over };
        }
        if !is.request {
            let is_over = !matches!(std::mem::take(&mut self.as_master), Stage::Owed(_));
            level(judge, is_over, Rule::FourPhase, ("request", false), "before its access is over")?;
        }
        Ok(())
    }

    fn observe_completions(&self, inputs: &Inputs, outputs: &Outputs, judge: &Judge) -> Checked {
        let (is, was) = (outputs.completions, self.last.1.completions);
        // A `done` may only leave the level of its `done_ack`.
        let early =
            (is.done() ^ was.done()) & (was.done() ^ inputs.done_ack) & (was.done() ^ self.last.0.done_ack);
        for module in ones(early) {
            let pin = (&*format!("done[{module}]"), is.done() >> module & 1 == 1);
            level(judge, false, Rule::FourPhase, pin, "before its `done_ack` has moved")?;
        }
        match ones(is.done() & was.done()).find(|&module| is.status(module) != was.status(module)) {
            Some(module) => {
                changed(judge, "done_statuses", [was, is].map(|lines| lines.status(module).name()), "done")
            }
            None => Ok(()),
        }
    }
}
