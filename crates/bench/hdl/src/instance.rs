//! A Verilated model with a block's pins, a clock and a reset.

use std::collections::HashSet;
use std::sync::Arc;

use multiplus_check::{Checked, Rule, Violation};
use multiplus_compare::{BlockKind, Connection, Pinout};
use multiplus_input::printable;
use multiplus_interface::{Config, WhenFull};
use multiplus_rtl::{CYCLE_NS, Format, Probe};

use crate::device::{Device, Start};
use crate::verilator::{Field, Library, Mode, Model, Trouble, Variable, Variables};

/// The value of one of an interface's [settings](Pinout::settings).
pub(crate) fn setting(name: &str, config: &Config) -> u64 {
    match name {
        "retry_wait" => config.timing.retry_wait,
        "watchdog" => config.timing.watchdog,
        "timeout" => config.timeout,
        "receive_slots" => config.receive_slots as u64,
        _ => (config.when_full == WhenFull::Stall).into(),
    }
}

/// Where a model's state has one pin.
#[derive(Debug)]
struct Tap {
    /// The most significant first.
    fields: Vec<Field>,
    flips: u64,
}

impl Tap {
    fn new(connection: &Connection, ports: &[Variable]) -> Self {
        let fields = connection
            .runs
            .iter()
            .flat_map(|run| Field::spanning(ports[run.port].offset, run.low, run.width));
        Self { fields: fields.collect(), flips: connection.flips }
    }

    #[inline]
    fn read(&self, model: &Model) -> u64 {
        self.fields.iter().fold(0_u64, |value, &field| value.unbounded_shl(field.width) | model.read(field))
            ^ self.flips
    }

    #[inline]
    fn write(&self, model: &mut Model, value: u64) {
        self.fields.iter().rev().fold(value ^ self.flips, |value, &field| {
            model.write(field, value);
            value.unbounded_shr(field.width)
        });
    }
}

/// All that the instances of one design share.
#[derive(Debug)]
pub(crate) struct Blueprint {
    library: Library,
    name: String,
    /// Each with its place among the levels.
    inputs: Vec<(usize, Tap)>,
    outputs: Vec<(usize, Tap)>,
    clock: Tap,
    reset: Option<Tap>,
    settings: Vec<(String, Tap)>,
    /// Every input port, so that those which are no pin are low.
    grounded: Vec<Field>,
    inner: Vec<(String, Field)>,
    reset_cycles: u32,
    circular: Vec<String>,
}

/// The `inner` signals under names that any viewer takes, each of at most 64 bits.
fn traced(inner: &[Variable], mut taken: HashSet<String>) -> Vec<(String, Field)> {
    let mut signals = Vec::new();
    for Variable { name, offset, width, .. } in inner {
        let is_kept = |letter: char| letter.is_ascii_alphanumeric() || letter == '.';
        let plain = name.replace(']', "").replace(|letter| !is_kept(letter), "_");
        for (word, field) in Field::spanning(*offset, 0, *width).into_iter().rev().enumerate() {
            let mut name = if *width > 64 { format!("{plain}_from_{}", 64 * word) } else { plain.clone() };
            while name.split('.').any(str::is_empty) || !taken.insert(name.clone()) {
                name = name.replace("..", "._.").trim_start_matches('.').to_owned() + "_";
            }
            signals.push((name, field));
        }
    }
    signals
}

impl Blueprint {
    /// `reserved` are names that inner signals may not have, besides those of the pins.
    pub fn new(
        library: Library,
        variables: &Variables,
        pinout: &Pinout,
        reserved: Vec<String>,
        reset_cycles: u32,
        circular: Vec<String>,
    ) -> Self {
        let tap = |connection: &Connection| Tap::new(connection, &variables.ports);
        let taps = |is_output| {
            let pins = pinout.pins.iter().enumerate().filter(|(_, pin)| pin.is_output == is_output);
            pins.map(|(place, pin)| (place, tap(pin))).collect()
        };
        let inputs = variables.ports.iter().filter(|port| port.is_input);
        Self {
            library,
            name: variables.top.clone(),
            inputs: taps(false),
            outputs: taps(true),
            clock: tap(&pinout.clock),
            reset: pinout.reset.as_ref().map(tap),
            settings: pinout.settings.iter().map(|pin| (pin.name.clone(), tap(pin))).collect(),
            grounded: inputs.flat_map(|port| Field::spanning(port.offset, 0, port.width)).collect(),
            inner: traced(
                &variables.inner,
                pinout.pins.iter().map(|pin| pin.name.clone()).chain(reserved).collect(),
            ),
            reset_cycles,
            circular,
        }
    }

    /// How many pins the block has.
    pub fn pins(&self) -> usize {
        self.inputs.len() + self.outputs.len()
    }

    /// Gives a waveform the inner signals of a `model`, or zeros if there is none.
    pub fn probe(&self, model: Option<&Model>, probe: &mut Probe) {
        for (name, field) in &self.inner {
            let format = if field.width < 5 { Format::Binary } else { Format::Hex };
            probe.signal(name, field.width, format, model.map_or(0, |model| model.read(*field)));
        }
    }

    #[cold]
    fn violation(&self, Trouble { message, .. }: Trouble) -> Box<Violation> {
        let message = printable(&message.trim().replace('\n', " "));
        match (message.contains("did not converge"), &self.circular[..]) {
            (true, [_, ..]) => {
                let signals = printable(&self.circular.join(", "));
                Violation::boxed(
                    Rule::NoLoop,
                    &self.name,
                    format_args!("it never comes to rest; these depend on themselves: {signals}"),
                )
            }
            (true, []) => Violation::boxed(Rule::NoLoop, &self.name, format_args!("{message}")),
            (false, _) => Violation::boxed(Rule::DesignHalts, &self.name, format_args!("{message}")),
        }
    }
}

/// One instance of a design.
#[derive(Debug)]
pub(crate) struct Instance {
    blueprint: Arc<Blueprint>,
    pub model: Model,
    /// The cycle of its next edge, from which it knows the time.
    pub cycle: u64,
    echoes: bool,
    is_reset: bool,
}

impl Instance {
    /// Powers it up, and takes it through its reset.
    pub fn start(blueprint: &Arc<Blueprint>, Start { kind, power_up, echoes }: Start) -> Checked<Self> {
        let unmade =
            || blueprint.violation(Trouble { message: "its model cannot be made".into(), is_fatal: true });
        let mut model = Model::new(blueprint.library, &blueprint.name, power_up).ok_or_else(unmade)?;
        blueprint.grounded.iter().for_each(|&field| model.write(field, 0));
        let low =
            blueprint.inputs.iter().map(|(_, tap)| tap).chain([&blueprint.clock]).chain(&blueprint.reset);
        low.for_each(|tap| tap.write(&mut model, 0));
        if let BlockKind::Interface(config) = kind {
            blueprint.settings.iter().for_each(|(name, tap)| tap.write(&mut model, setting(name, &config)));
        }
        // The reset begins after this, so that an asynchronous one has an edge.
        model.eval(0, Mode { asserts: false, echoes }).map_err(|trouble| blueprint.violation(trouble))?;
        let mut instance =
            Self { blueprint: Arc::clone(blueprint), model, cycle: 0, echoes, is_reset: false };
        let mut levels = vec![0; blueprint.pins()];
        for _ in (0..blueprint.reset_cycles).filter(|_| blueprint.reset.is_some()) {
            instance.settle(&mut levels, true)?;
            instance.tick()?;
            instance.cycle = 0;
        }
        Ok(instance)
    }

    /// Under reset its registers mean nothing yet, so neither does what it says of them.
    #[inline]
    fn eval(&mut self, is_clock_high: bool) -> Checked {
        self.blueprint.clock.write(&mut self.model, is_clock_high.into());
        let nanoseconds = (2 * self.cycle + 1 + u64::from(is_clock_high)).wrapping_mul(CYCLE_NS / 2);
        match self.model.eval(nanoseconds, Mode { asserts: !self.is_reset, echoes: self.echoes }) {
            Err(trouble) if trouble.is_fatal || !self.is_reset => Err(self.blueprint.violation(trouble)),
            _ => Ok(()),
        }
    }
}

impl Device for Instance {
    /// The clock falls here too, which saves an evaluation in each cycle.
    #[inline]
    fn settle(&mut self, levels: &mut [u64], is_reset: bool) -> Checked {
        self.is_reset = is_reset;
        self.blueprint.reset.iter().for_each(|tap| tap.write(&mut self.model, is_reset.into()));
        self.blueprint.inputs.iter().for_each(|(place, tap)| tap.write(&mut self.model, levels[*place]));
        let checked = self.eval(false);
        self.blueprint.outputs.iter().for_each(|(place, tap)| levels[*place] = tap.read(&self.model));
        checked
    }

    #[inline]
    fn tick(&mut self) -> Checked {
        let checked = self.eval(true);
        self.cycle += 1;
        checked
    }

    fn probe(&self, probe: &mut Probe) {
        self.blueprint.probe(Some(&self.model), probe);
    }
}
