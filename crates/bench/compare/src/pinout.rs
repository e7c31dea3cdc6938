//! Finding a block's pins among the ports of a module, just as among the variables of a dump.

use multiplus_input::Error;

use crate::binding::Binder;
use crate::blocks::{self, BlockKind, SETTINGS};
use crate::dump::{Declarations, Source, Timescale, Values};
use crate::setup::Setup;
use crate::wording::quoted;

/// A port of a module, or one element of a port that is an array.
#[derive(Clone, Debug)]
pub struct ModulePort {
    /// Its name, with any index and ranges: `in_data[1][8:0]`.
    pub reference: String,
    /// Its wires.
    pub width: u32,
    /// Whether it is an input.
    pub is_input: bool,
}

/// Adjacent wires of one [`ModulePort`].
#[derive(Clone, Copy, Debug)]
pub struct Run {
    /// The place of the port.
    pub port: usize,
    /// The first wire, counting from the right.
    pub low: usize,
    /// How many.
    pub width: usize,
}

/// Where a module has one pin.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Connection {
    /// The pin's name.
    pub name: String,
    /// What the module calls it.
    pub port: String,
    /// The link or bus port that it belongs to.
    pub group: String,
    /// Its wires.
    pub width: u32,
    /// Whether the module drives it.
    pub is_output: bool,
    /// The most significant first.
    pub runs: Vec<Run>,
    /// The wires that the module has inverted.
    pub flips: u64,
}

/// How a module is wired as a block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pinout {
    /// The block.
    pub kind: BlockKind,
    /// Its pins.
    pub pins: Vec<Connection>,
    /// Its clock.
    pub clock: Connection,
    /// Its reset, as a pin that is high while active.
    pub reset: Option<Connection>,
    /// Those that it has of an interface's inputs `retry_wait`, `watchdog`, `timeout`, `receive_slots` and
    /// `stall_when_full`.
    pub settings: Vec<Connection>,
}

impl Pinout {
    /// The block that a module's ports, and the pins that `setup` names, are most like.
    pub fn likely_block<'a>(ports: &[ModulePort], setup: &'a Setup) -> &'a str {
        let names = ports.iter().map(|port| &port.reference).chain(setup.signals.keys());
        let names: Vec<String> = names.map(|name| name.to_ascii_lowercase()).collect();
        let has = |part: &str| names.iter().any(|name| name.contains(part));
        setup.text("block").unwrap_or(match () {
            () if has("strobe") || has("done_ack") => "interface",
            () if (has("grant") || has("request")) && !has("valid") => "arbiter",
            () => "switch",
        })
    }

    /// Finds the pins of the block that `setup` names, among the `ports` of a `module` in the file `name`.
    pub fn find(name: &str, module: &str, ports: &[ModulePort], setup: &Setup) -> Result<Self, Error> {
        let error = |cause: &dyn std::fmt::Display| Error::new(name, cause);
        let mut declarations = Declarations::default();
        declarations.open(module).map_err(|cause| error(&cause))?;
        for (code, port) in ports.iter().enumerate() {
            declarations
                .declare(&port.reference, code, port.width, true, None)
                .map_err(|cause| error(&cause))?;
        }
        let header = declarations.finish(Timescale::default(), ports.len());
        let (scope, mut values) = (&header.scopes[0], Values::new(ports.len()));
        let mut firsts = Vec::new();
        for variable in &scope.variables {
            firsts.push((values.watch(variable).map_err(|cause| error(&cause))?.first, variable.code));
        }
        let connect = |pin: &str, group: &str, is_output: bool, source: Source| {
            let mut runs = Vec::new();
            for wire in source.pieces.iter().flat_map(|piece| (piece.first..piece.first + piece.width).rev())
            {
                let (first, port) = firsts[firsts.partition_point(|&(first, _)| first <= wire) - 1];
                match runs.last_mut() {
                    Some(Run { port: last, low, width }) if (*last, *low) == (port, wire - first + 1) => {
                        (*low, *width) = (*low - 1, *width + 1);
                    }
                    _ => runs.push(Run { port, low: wire - first, width: 1 }),
                }
            }
            if runs.is_empty() || runs.iter().any(|run| ports[run.port].is_input == is_output) {
                let (port, direction) = (quoted(&source.name), if is_output { "output" } else { "input" });
                return Err(error(&format_args!(
                    "{pin} must be an {direction} of the module, and {port} is not"
                )));
            }
            let (width, Source { name: port, flips, .. }) = (source.width() as u32, source);
            Ok(Connection { name: pin.into(), port, group: group.into(), width, is_output, runs, flips })
        };

        let mut binder = Binder::new(name, &header, scope, setup, &mut values, Vec::new());
        let (pins, model) = blocks::bind(setup.block()?, &mut binder)?;
        let kind = model.kind().ok_or_else(|| error(&"a design is a switch, an arbiter or an interface"))?;
        let mut settings = Vec::new();
        for (port, _) in SETTINGS.into_iter().filter(|_| matches!(kind, BlockKind::Interface(_))) {
            settings
                .extend(binder.optional(port)?.map(|source| connect(port, "", false, source)).transpose()?);
        }
        binder.check_map()?;
        let pins = pins.into_iter().map(|pin| connect(&pin.name, &pin.group, pin.is_output, pin.source));
        Ok(Self {
            kind,
            pins: pins.collect::<Result<_, _>>()?,
            clock: connect("the clock", "", false, binder.clock()?)?,
            reset: binder.reset()?.map(|reset| connect("the reset", "", false, reset.source)).transpose()?,
            settings,
        })
    }

    /// Its pins, clock, reset and settings.
    pub fn connections(&self) -> impl Iterator<Item = &Connection> {
        self.pins.iter().chain([&self.clock]).chain(&self.reset).chain(&self.settings)
    }
}
