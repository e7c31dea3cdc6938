//! Any network interface: each access gets its message and its outcome, and each transaction is
//! performed and answered.

use multiplus_interface::{Config, Inputs, Outputs, WhenFull};
use multiplus_rtl::{Cycle, ones};

use super::asking::{Asking, Moment};
use super::handshake::Hold;
use super::judge::{Judge, Watch};
use super::serving::Serving;
use super::transfers::{BusTap, Lines, LinkTap, Message, Step};
use crate::{Checked, Rule};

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
    done: u16,
    hold: Hold,
    rx_hold: Hold,
    tx: LinkTap,
    rx: LinkTap,
    is_offering: bool,
    was_full: bool,
    asking: Asking<T>,
    serving: Serving<T>,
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
            done,
            hold,
            rx_hold,
            tx,
            rx,
            is_offering,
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
        let moment = Moment { now, is_sending: self.is_sending() };
        let (is_synchronous, slave, master) =
            (self.config.timing.is_synchronous(), outputs.slave, outputs.master);
        let as_slave = Lines {
            address_strobe: inputs.slave.address_strobe,
            ack: slave.ack,
            status: slave.status,
            ad: if slave.drive { slave.ad } else { inputs.slave.ad },
        };
        match self.slave.step(as_slave, is_synchronous) {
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

        let as_master = Lines {
            address_strobe: master.address_strobe,
            ack: inputs.master.ack,
            status: inputs.master.status,
            ad: if master.drive { master.ad } else { inputs.master.ad },
        };
        match self.master.step(as_master, is_synchronous) {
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
            self.judge.require(
                false,
                Rule::LinkHold,
                format_args!("it drops or changes {held:#05x} before it is taken"),
            )?;
        }
        self.is_offering = outputs.tx.is_some() && !inputs.tx_ready;
        let Some(message) = outputs.tx.filter(|_| inputs.tx_ready).and_then(|packet| self.tx.pass(packet))
        else {
            return Ok(None);
        };
        let abandoned = std::mem::take(&mut self.asking.abandoned);
        let (sent, due) = match message.tag().kind.is_transaction() {
            true => self
                .asking
                .transaction_for(&message, abandoned, &mut self.judge)
                .map(|(note, due)| (Sent::Transaction(note), due))?,
            false => self
                .serving
                .reply_for(&message, &self.judge)
                .map(|(note, data, due)| (Sent::Reply(note, data), due))?,
        };
        let differs = |&index: &usize| message.0.get(index) != due.get(index);
        let Some(index) = (0..message.0.len()).find(differs) else { return Ok(Some(sent)) };
        let [got, due] =
            [&message.0, &due].map(|packets| packets.get(index).map_or(0, |packet| packet.wires(8)));
        let what = if matches!(sent, Sent::Transaction(_)) { "transaction" } else { "reply" };
        let module = message.tag().module;
        let detail = format_args!(
            "packet {index} of its {what} for module {module} is {got:#05x}; expected {due:#05x}"
        );
        Err(self.judge.blame(Rule::MessageIntact, detail))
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

/// For an interface whose links have the clock of its bus.
impl Watch<Inputs, Outputs> for InterfaceWatch {
    const WAIVABLE: &'static [Rule] = &[Rule::LinkHold];

    fn misuse(&mut self, inputs: &Inputs, outputs: &Outputs) -> Option<(Rule, String)> {
        let held = self.rx_hold.broken(inputs.rx, outputs.rx_ready)?.wires(8);
        Some((Rule::LinkHold, format!("it drops or changes {held:#05x} before the interface takes it")))
    }

    fn observe(&mut self, now: Cycle, inputs: &Inputs, outputs: &Outputs) -> Checked {
        self.observe_tx((inputs, outputs))?;
        self.observe_bus(now, (inputs, outputs), |_| ())?;
        self.observe_rx((inputs, outputs), ());
        Ok(())
    }

    fn judge(&self) -> &Judge {
        &self.judge
    }
}
