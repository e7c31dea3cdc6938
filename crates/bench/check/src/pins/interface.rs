//! Any network interface: each access gets its message and its outcome, and each transaction is
//! performed and answered.

use multiplus_interface::{Config, Inputs, Outputs, WhenFull};
use multiplus_rtl::{Cycle, ones};

use super::asking::{Asking, Moment};
use super::handshake::{Hold, Wired, unheld};
use super::judge::{Judge, Watch};
use super::phases::{Phases, strobe_name};
use super::serving::Serving;
use super::transfers::{BusTap, LinkTap, Message, Step};
use crate::{Checked, Rule};

/// How many things an interface can be late with.
const DUTIES: usize = 9;

/// A message whose last packet leaves an interface, with the note of its transaction.
#[derive(Debug)]
pub enum Sent<T> {
    /// The transaction itself.
    Transaction(T),
    /// The reply, and the bytes that were read or written for it.
    Reply(T, Vec<u8>),
}

/// Holds an interface to the link's rule, and to the messages and outcome of each access.
///
/// A caller that follows accesses through a machine gives each a note `T`, and gets it back.
#[derive(Debug)]
pub struct InterfaceWatch<T = ()> {
    judge: Judge,
    config: Config,
    slave: BusTap,
    master: BusTap,
    phases: Phases,
    done: u16,
    hold: Hold,
    rx_hold: Hold,
    tx: LinkTap,
    rx: LinkTap,
    is_offering: bool,
    was_sending: bool,
    was_full: bool,
    asking: Asking<T>,
    serving: Serving<T>,
    /// The cycles for which it has left each of its duties undone.
    neglected: [Cycle; DUTIES],
}

impl<T: Copy> InterfaceWatch<T> {
    /// A monitor of an interface at reset, which has these parameters.
    pub fn new(judge: Judge, config: Config) -> Self {
        let (slave, master, done, hold, rx_hold, tx, rx, is_offering, was_full) = Default::default();
        let (asking, serving) = (Asking::new(config), Serving::new());
        Self {
            judge,
            config,
            slave,
            master,
            phases: Phases::new(config.timing.watchdog),
            neglected: [0; DUTIES],
            done,
            hold,
            rx_hold,
            tx,
            rx,
            is_offering,
            was_sending: false,
            was_full,
            asking,
            serving,
        }
    }

    /// Its judge.
    pub fn judge(&self) -> &Judge {
        &self.judge
    }

    /// Whether the interface is sending nothing, and owes no reply.
    pub fn is_clear(&self) -> bool {
        !self.is_sending() && self.serving.is_clear()
    }

    /// Whether it is [clear](Self::is_clear), no access waits for its outcome, and no message is coming in.
    pub fn is_at_rest(&self) -> bool {
        self.is_clear() && self.asking.is_clear() && self.rx.is_between_messages()
    }

    /// Holds it to `interface-progress`, in every cycle. A machine has `bounded-latency` for that.
    fn observe_progress(&mut self, now: Cycle, inputs: &Inputs, outputs: &Outputs) -> Checked {
        let (Config { timing, receive_slots, when_full, .. }, patience) =
            (self.config, self.judge.terms().patience);
        let (Inputs { slave: asker, master: bus, .. }, Outputs { slave, master, tx, .. }) = (inputs, outputs);
        let (is_strobed, strobes) =
            (asker.address_strobe || asker.data_strobe, master.address_strobe || master.data_strobe);
        let may_stall = when_full == WhenFull::Stall && self.serving.held() >= receive_slots;
        let is_serving = tx.is_some() || master.request || bus.grant;
        let (done, due) = (outputs.completions.done(), self.asking.due_outcomes(now));
        // What it leaves undone, the cycles that it has beyond its patience, and a pin with the level that is due.
        let duties: [_; DUTIES] = [
            (
                tx.is_none() && (self.is_sending() || self.asking.has_unsent()),
                0,
                "send a message",
                "tx_valid",
                true,
            ),
            (
                !is_serving && !self.serving.is_clear(),
                timing.retry_wait,
                "serve a transaction",
                "request",
                true,
            ),
            (inputs.rx.is_some() && !outputs.rx_ready && !may_stall, 0, "take a packet", "rx_ready", true),
            (is_strobed != slave.ack, 0, "follow a strobe", "ack", is_strobed),
            (master.request && bus.grant && !strobes && !bus.ack, 0, "use or free the bus", "request", false),
            (strobes && bus.ack, 0, "end a strobe that is answered", strobe_name(outputs), false),
            (
                strobes && !bus.ack,
                timing.watchdog,
                "give up a strobe that nothing answers",
                strobe_name(outputs),
                false,
            ),
            (done & inputs.done_ack != 0, 0, "lower a `done` that is acknowledged", "done", false),
            (due & !done != 0, 0, "end a write whose reply or time-out has come", "done", true),
        ];
        for ((is_undone, grace, duty, pin, level), cycles) in duties.into_iter().zip(&mut self.neglected) {
            *cycles = if is_undone { *cycles + 1 } else { 0 };
            if *cycles == patience + grace + 1 {
                let detail = format_args!("it does not {duty} in {} cycles", patience + grace);
                let checked = self.judge.require(false, Rule::InterfaceProgress, detail);
                checked.map_err(|violation| violation.on_pin(pin, u8::from(level), u8::from(!level)))?;
            }
        }
        Ok(())
    }

    fn is_sending(&self) -> bool {
        self.is_offering || !self.tx.is_between_messages()
    }

    /// Checks the pins on the bus, after the outgoing link. `note_of` gives the note of a module's access.
    /// Returns the module and the note of each reply whose outcome a master gets.
    pub fn observe_bus(
        &mut self,
        now: Cycle,
        (inputs, outputs): (&Inputs, &Outputs),
        note_of: impl FnOnce(usize) -> T,
    ) -> Checked<Vec<(usize, T)>> {
        self.was_sending = self.is_sending() || self.was_sending && outputs.slave.selected;
        let moment = Moment { now, is_sending: self.is_sending(), was_sending: self.was_sending };
        self.asking.follow_link(moment);
        let is_synchronous = self.config.timing.is_synchronous();
        if !is_synchronous {
            let words = [self.slave.word(), self.master.word()];
            self.phases.observe(now, (inputs, outputs), words, &self.judge)?;
        }
        match self.slave.of_slave((inputs, outputs), is_synchronous) {
            Some(Step::Addressed(word)) => self.asking.ask(now, word, note_of),
            Some(Step::Answered(transfer, status)) => {
                self.asking.answer(moment, transfer, status, &mut self.judge)?
            }
            None => {}
        }
        let done = outputs.completions.done();
        for module in ones(done & !std::mem::replace(&mut self.done, done)) {
            self.asking.conclude(moment, module, outputs.completions.status(module), &self.judge)?;
        }

        match self.master.of_master((inputs, outputs), is_synchronous) {
            Some(Step::Addressed(word)) => self.serving.perform(word, &mut self.judge)?,
            Some(Step::Answered(transfer, status)) => self.serving.answered(transfer, status),
            None => {}
        }
        Ok(std::mem::take(&mut self.asking.accepted))
    }

    /// Checks the outgoing link, in each of its cycles. Returns any message that ends.
    pub fn observe_tx(&mut self, (inputs, outputs): (&Inputs, &Outputs)) -> Checked<Option<Sent<T>>> {
        if let Some(held) = self.hold.broken(outputs.tx, inputs.tx_ready) {
            let held = held.wires(8);
            let detail = format_args!("it drops or changes {held:#05x} before it is taken");
            let checked = self.judge.require(false, Rule::LinkHold, detail);
            checked.map_err(|violation| unheld(violation, "tx", held, outputs.tx.map(|new| new.wires(8))))?;
        }
        self.is_offering = outputs.tx.is_some() && !inputs.tx_ready;
        let Some(message) = outputs.tx.filter(|_| inputs.tx_ready).and_then(|packet| self.tx.pass(packet))
        else {
            return Ok(None);
        };
        let (sent, due) = match message.tag().kind.is_transaction() {
            true => self
                .asking
                .transaction_for(&message, &mut self.judge)
                .map(|(note, due)| (Sent::Transaction(note), due))?,
            false => self
                .serving
                .reply_for(&message, &self.judge)
                .map(|(note, data, due)| (Sent::Reply(note, data), due))?,
        };
        self.asking.end_message();
        let differs = |&index: &usize| message.0.get(index) != due.get(index);
        let Some(index) = (0..message.0.len()).find(differs) else { return Ok(Some(sent)) };
        let [got, due] =
            [&message.0, &due].map(|packets| packets.get(index).map_or(0, |packet| packet.wires(8)));
        let what = if matches!(sent, Sent::Transaction(_)) { "transaction" } else { "reply" };
        let module = message.tag().module;
        let detail = format_args!(
            "packet {index} of its {what} for module {module} is {got:#05x}; expected {due:#05x}"
        );
        Err(self.judge.blame(Rule::MessageIntact, detail).on_pin("tx_data", Wired(due), Wired(got)))
    }

    /// Follows the incoming link, in each of its cycles. `note` is that of any message that ends.
    pub fn observe_rx(&mut self, (inputs, outputs): (&Inputs, &Outputs), note: T) {
        let Some(packet) = inputs.rx.filter(|_| outputs.rx_ready) else { return };
        if self.rx.is_between_messages() {
            self.was_full =
                self.config.when_full == WhenFull::Drop && self.serving.held() >= self.config.receive_slots;
        }
        let Some(message) = self.rx.pass(packet).filter(Message::has_sound_header) else { return };
        let source = self.config.cube().source_of(message.route());
        match message.tag().kind.is_transaction() {
            true => self.serving.receive(source, &message, self.was_full, note),
            false => self.asking.receive(source, &message, note),
        }
    }
}

/// For an interface whose links have the clock of its bus. It must see every cycle.
impl Watch<Inputs, Outputs> for InterfaceWatch {
    const WAIVABLE: &'static [Rule] = &[Rule::LinkHold, Rule::InterfaceProgress];

    fn misuse(&mut self, inputs: &Inputs, outputs: &Outputs) -> Option<(Rule, String)> {
        let is_asynchronous = !self.config.timing.is_synchronous();
        if let Some(detail) =
            self.phases.misuse(inputs, outputs, self.slave.word()).filter(|_| is_asynchronous)
        {
            return Some((Rule::BundledStable, detail));
        }
        let held = self.rx_hold.broken(inputs.rx, outputs.rx_ready)?.wires(8);
        Some((Rule::LinkHold, format!("it drops or changes {held:#05x} before the interface takes it")))
    }

    fn observe(&mut self, now: Cycle, inputs: &Inputs, outputs: &Outputs) -> Checked {
        self.observe_tx((inputs, outputs))?;
        self.observe_bus(now, (inputs, outputs), |_| ())?;
        self.observe_rx((inputs, outputs), ());
        self.observe_progress(now, inputs, outputs)
    }

    fn judge(&self) -> &Judge {
        &self.judge
    }
}
