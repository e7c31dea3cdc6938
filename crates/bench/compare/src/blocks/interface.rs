//! The network interface, between its synchronisers and its links.

use multiplus_bus::Status;
use multiplus_input::Error;
use multiplus_interface::{Config, Inputs, Interface, SlotState, WhenFull};
use multiplus_message::{SizeCode, Word};
use multiplus_rtl::{Block, Cycle, Named, Probe, ones};

use super::interface_pins::Place::{self, *};
use super::interface_pins::{MODULES, PINS};
use super::kind::{BlockKind, Levels};
use super::model::{Expected, Link, Model, Pin, Traffic};
use crate::binding::Binder;
use crate::dump::Source;
use crate::logic::Logic;
use crate::setup::Setup;

/// The twin's setting ports, and the key that each stands for.
pub(crate) const SETTINGS: [(&str, &str); 5] = [
    ("retry_wait", "retry_wait"),
    ("watchdog", "watchdog"),
    ("timeout", "timeout"),
    ("receive_slots", "receive_slots"),
    ("stall_when_full", "when_full"),
];

/// How far a message has come over the `rx` link.
#[derive(Default)]
struct Arrival {
    packets: usize,
    sizes: [u8; 2],
}

impl Arrival {
    fn take(&mut self, byte: u8) {
        if let 1 | 2 = self.packets {
            self.sizes[self.packets - 1] = byte;
        }
        self.packets = (self.packets + 1) % SizeCode::vote(self.sizes[0], self.sizes[1]).packets();
    }
}

struct Pinned {
    interface: Interface,
    config: Config,
    now: Cycle,
    /// The address words of the present accesses, which say what lanes of `bus_ad` matter.
    slave_word: Word,
    master_word: Word,
    arrival: Arrival,
    setup: Setup,
    /// The keys that the dump gives and the user does not.
    dumped: Vec<(&'static str, Source)>,
}

pub(super) fn bind(binder: &mut Binder<'_>) -> Result<(Vec<Pin>, Box<dyn Model>), Error> {
    let mut pins = Vec::new();
    for &(name, width, is_output, group) in PINS {
        let source = match group {
            "outcomes" => binder.port_by_module(name, MODULES, width / MODULES as u32)?,
            _ => binder.port(name, width)?,
        };
        pins.push(Pin::new(name.into(), width, is_output, group.into(), source));
    }
    pins[BusStatus as usize].most = Status::ALL.len() as u64 - 1;

    // All or none, since a lone `timeout` or `watchdog` is as likely to be a counter.
    let settings = SETTINGS.iter().map(|&(port, key)| Some((key, binder.parameter(&[port])?)));
    let mut dumped: Vec<_> = settings.collect::<Option<_>>().unwrap_or_default();
    match binder.parameter(&["CLUSTERS"]) {
        Some(source) => dumped.push(("clusters", source)),
        None if binder.setup.get("clusters").is_some() => {}
        None => return Err(Error::new("--clusters", "is needed, as the dump has no parameter CLUSTERS")),
    }
    dumped.retain(|(key, _)| binder.setup.get(key).is_none());
    let model = Pinned { setup: binder.setup.clone(), dumped, ..Pinned::new(configure(binder.setup)) };
    Ok((pins, Box::new(model)))
}

pub(super) fn model(config: Config) -> Box<dyn Model> {
    Box::new(Pinned::new(config))
}

impl Pinned {
    fn new(config: Config) -> Self {
        let (slave_word, master_word, arrival, setup, dumped) = Default::default();
        Self {
            interface: Interface::new(config),
            config,
            now: 0,
            slave_word,
            master_word,
            arrival,
            setup,
            dumped,
        }
    }
}

fn inputs(seen: &[Logic]) -> Inputs {
    Inputs::read(&std::array::from_fn::<_, { PINS.len() }, _>(|pin| seen[pin].value()), 8)
}

fn configure(setup: &Setup) -> Config {
    let mut config = Config::new(setup.number("clusters").unwrap_or(1) as usize);
    config.timing.retry_wait = setup.number("retry_wait").unwrap_or(config.timing.retry_wait);
    config.timing.watchdog = setup.number("watchdog").unwrap_or(config.timing.watchdog);
    config.timeout = setup.number("timeout").unwrap_or_else(|| config.safe_timeout());
    config.receive_slots = setup.number("receive_slots").map_or(config.receive_slots, |slots| slots as usize);
    config.when_full =
        if setup.text("when_full") == Some("stall") { WhenFull::Stall } else { WhenFull::Drop };
    config
}

impl Model for Pinned {
    fn start(&mut self, values: &[Logic]) -> Result<(), String> {
        for (key, source) in &self.dumped {
            let text = match (source.read(values), *key) {
                (Logic::LOW, "when_full") => "drop".into(),
                (Logic::HIGH, "when_full") => "stall".into(),
                (Logic { ones, unknown: 0 }, _) => ones.to_string(),
                _ => "x".into(),
            };
            let explain = |error: Error| {
                format!("the setting {}: {}; give {}", source.name, error.cause(), error.place())
            };
            self.setup.set(key, &text).map_err(explain)?;
        }
        self.config = configure(&self.setup);
        (self.interface, self.now, self.arrival) = (Interface::new(self.config), 0, Arrival::default());
        Ok(())
    }

    fn expect(&self, seen: &[Logic], expected: &mut [Expected]) {
        let is_high = |place: Place| seen[place as usize].is_high();
        let (slave, master) = (self.interface.slave_outputs(), self.interface.master_outputs());
        let (completions, tx) = (self.interface.core.completions(), self.interface.core.tx());

        let takes_word = is_high(SeenAddressStrobe) && !slave.selected;
        let takes_beat =
            is_high(SeenDataStrobe) && slave.selected && !slave.ack && !self.slave_word.is_read();
        let takes_status = master.data_strobe && is_high(SeenAck);
        let takes_data = takes_status && self.master_word.is_read() && seen[BusStatus as usize] == Logic::LOW;
        let taken = [
            (takes_word, u64::MAX),
            (takes_beat, self.slave_word.lanes()),
            (takes_data, self.master_word.lanes()),
        ];
        let lanes = taken.iter().filter(|(takes, _)| *takes).fold(0, |all, (_, lanes)| all | lanes);
        let statuses = ones(completions.done()).fold(Expected::default(), |all, module| Expected {
            value: all.value | u64::from(completions.status(module).code()) << (3 * module),
            care: all.care | 7 << (3 * module),
        });

        expected.fill(Expected::ALWAYS);
        for (place, value) in [
            (Selected, Expected::level(slave.selected)),
            (Ack, Expected::level(slave.ack)),
            (SlaveStatus, Expected::level(slave.status.code()).when(slave.ack)),
            (Request, Expected::level(master.request)),
            (AddressStrobe, Expected::level(master.address_strobe)),
            (DataStrobe, Expected::level(master.data_strobe)),
            (BusStatus, Expected::ALWAYS.when(takes_status)),
            (BusAd, Expected { value: 0, care: lanes }),
            (Ad, Expected::level(slave.ad | master.ad).when(slave.drive || master.drive)),
            (Done, Expected::level(completions.done())),
            (DoneStatuses, statuses),
            (TxValid, Expected::level(tx.is_some())),
            (TxData, Expected::level(tx.unwrap_or_default().wires(8)).when(tx.is_some())),
            (TxReady, Expected::ALWAYS.when(tx.is_some())),
            (RxData, Expected::ALWAYS.when(is_high(RxValid))),
            (RxReady, Expected::level(self.interface.core.rx_ready())),
        ] {
            expected[place as usize] = value;
        }
    }

    fn clock(&mut self, seen: &[Logic], traffic: &mut Traffic) {
        let inputs = inputs(seen);
        if inputs.slave.address_strobe && !self.interface.slave_outputs().selected {
            self.slave_word = Word(inputs.slave.ad);
        }
        if self.interface.master_outputs().address_strobe {
            self.master_word = Word(self.interface.master_outputs().ad);
        }
        if let Some(packet) = inputs.rx.filter(|_| self.interface.core.rx_ready()) {
            traffic.entered += 1;
            self.arrival.take(packet.byte());
        }
        traffic.left += u64::from(inputs.tx_ready && self.interface.core.tx().is_some());
        self.interface.clock(self.now, &inputs);
        self.now += 1;
    }

    fn is_busy(&self) -> bool {
        let [received, _, replied] = self.interface.core.progress();
        let slots = self.interface.core.slots();
        received != replied
            || self.arrival.packets > 0
            || self.interface.core.tx().is_some()
            || self.interface.slave_outputs().selected
            || slots.iter().any(|slot| slot.state() != SlotState::Free)
    }

    fn links(&self) -> Vec<Link> {
        vec![Link { valid: RxValid as usize, data: RxData as usize, ready: RxReady as usize }]
    }

    fn is_stimulated(&self, seen: &[Logic]) -> bool {
        seen[RxValid as usize].is_high() || seen[SeenAddressStrobe as usize].is_high()
    }

    fn kind(&self) -> Option<BlockKind> {
        Some(BlockKind::Interface(self.config))
    }

    fn probe(&self, seen: &[Logic], probe: &mut Probe) {
        self.interface.probe(&inputs(seen), probe);
    }

    fn describe(&self) -> String {
        let Config { clusters, timing, timeout, receive_slots, when_full, .. } = self.config;
        format!(
            "interface, clusters {clusters}, timeout {timeout}, retry_wait {}, watchdog {}, \
             receive_slots {receive_slots}, when_full {}",
            timing.retry_wait,
            timing.watchdog,
            if when_full == WhenFull::Stall { "stall" } else { "drop" }
        )
    }
}
