//! Putting a user's blocks in the places of the paper's.

use std::fmt;
use std::sync::Arc;

use globset::Glob;
use multiplus_bus::{ArbiterInputs, ArbiterOutputs};
use multiplus_check::Rule;
use multiplus_check::pins::{Judge, Terms, Watch};
use multiplus_interface::{Inputs, Outputs};
use multiplus_machine::{Config, MemoryInputs, MemoryOutputs};
use multiplus_message::Burst;
use multiplus_rtl::{Block, Cycle, Probe, Replacement, Wires};
use multiplus_switch::{SwitchInputs, SwitchOutputs};

use super::voice::{Hearing, Voice};
use crate::Error;

/// The place that a block is made for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Site {
    /// Its scope in a waveform.
    pub scope: String,
    /// The data bits of a packet: 8, or more in a bare fabric of over 256 ports.
    pub packet_width: u32,
    /// The machine's parameters. A bare fabric sets only `fifo_depth` and `switching`.
    pub config: Config,
    /// How the block can end the run.
    pub voice: Voice,
}

impl Site {
    pub(super) fn new(scope: String, packet_width: u32, config: Config) -> Self {
        Self { scope, packet_width, config, voice: Voice::default() }
    }
}

pub(super) type Maker<In, Out, Ram = ()> = Arc<dyn Fn(&Site) -> Replacement<In, Out, Ram> + Send + Sync>;

#[derive(Clone)]
pub(super) enum Kind {
    Switch(Maker<SwitchInputs, SwitchOutputs>),
    Arbiter(Maker<ArbiterInputs, ArbiterOutputs>),
    Memory(Maker<MemoryInputs, MemoryOutputs, Burst>),
    Interface(Maker<Inputs, Outputs>),
}

/// A block of your own, for every place of its kind in the scopes that a glob matches.
/// [`Testbench::with_blocks`](crate::Testbench::with_blocks) takes these.
///
/// Monitors hold each to the rules of its pins.
#[derive(Clone)]
pub struct Replace {
    glob: String,
    pub(super) kind: Kind,
    terms: Terms,
    name: Option<String>,
    hearing: Hearing,
}

macro_rules! constructors {
    ($($(#[$doc:meta])* $name:ident => $kind:ident($ram:ty, $inputs:ty, $outputs:ty),)+) => {$(
        $(#[$doc])*
        pub fn $name<B>(glob: &str, make: impl Fn(&Site) -> B + Send + Sync + 'static) -> Self
        where
            B: Block<$ram, In = $inputs, Out = $outputs> + Send + 'static,
        {
            let kind = Kind::$kind(Arc::new(move |site| Box::new(make(site))));
            Self { glob: glob.into(), kind, terms: Terms::default(), name: None, hearing: Hearing::default() }
        }
    )+};
}

impl Replace {
    constructors! {
        /// Switches, as in `data_network.stage_3.switch_5` or `fabric.*`.
        switch => Switch((), SwitchInputs, SwitchOutputs),
        /// Arbiters, as in `cluster_*.data_bus`.
        arbiter => Arbiter((), ArbiterInputs, ArbiterOutputs),
        /// Memories, as in `cluster_1.node_9`.
        memory => Memory(Burst, MemoryInputs, MemoryOutputs),
        /// Network interfaces, as in `cluster_0.data_interface`.
        interface => Interface((), Inputs, Outputs),
    }

    /// Lets these blocks break a rule. The report says so, and how often they did.
    pub fn waive(mut self, rule: Rule) -> Self {
        self.terms.waived.extend((!self.terms.waived.contains(&rule)).then_some(rule));
        self
    }

    /// Gives them so many cycles, and not 64, for `switch-progress` and `arbiter-progress`.
    pub fn patience(mut self, cycles: Cycle) -> Self {
        self.terms.patience = cycles;
        self
    }

    /// Lets so many messages, and not 4, overtake one under `switch-fairness`.
    pub fn overtakes(mut self, messages: u32) -> Self {
        self.terms.overtakes = messages;
        self
    }

    /// Gives them all these terms.
    pub fn terms(self, terms: Terms) -> Self {
        Self { terms, ..self }
    }

    /// Says what errors are to call it.
    pub fn named(self, name: impl fmt::Display) -> Self {
        Self { name: Some(name.to_string()), ..self }
    }

    /// The same, for one run, which hears its blocks' voices.
    pub(crate) fn heard_by(&self, hearing: &Hearing) -> Self {
        Self { hearing: hearing.clone(), ..self.clone() }
    }

    pub(super) fn error(&self, cause: impl fmt::Display) -> Error {
        Error::new(format_args!("{self:?}"), cause)
    }

    /// Those of `places` that the glob matches, or that lie in a scope which it matches.
    pub(super) fn choose<P>(
        &self,
        places: impl Iterator<Item = (P, String)>,
    ) -> Result<Vec<(P, String)>, Error> {
        let glob = self.glob.trim().to_lowercase();
        let matcher =
            Glob::new(glob.trim_start_matches("multiplus.")).map_err(|error| self.error(error.kind()))?;
        let matcher = matcher.compile_matcher();
        let is_within = |scope: &str| {
            scope
                .match_indices('.')
                .map(|(dot, _)| &scope[..dot])
                .chain([scope])
                .any(|scope| matcher.is_match(scope))
        };
        let (chosen, others): (Vec<_>, Vec<_>) = places.partition(|(_, scope)| is_within(scope));
        match (&chosen[..], &others[..]) {
            ([], []) => Err(self.error("a bare fabric has only switches")),
            ([], [(_, only)]) => {
                Err(self.error(format_args!("it matches nothing; the only such block is {only}")))
            }
            ([], [(_, first), .., (_, last)]) => {
                Err(self.error(format_args!("it matches none of {first} to {last}")))
            }
            _ => Ok(chosen),
        }
    }

    /// Makes a block and its judge, unless the monitor `W` or a waveform could not take them.
    pub(super) fn make<W: Watch<In, Out>, In: Wires, Out: Wires, Ram>(
        &self,
        make: &Maker<In, Out, Ram>,
        site: Site,
        taken: &mut Vec<String>,
    ) -> Result<(Replacement<In, Out, Ram>, Judge), Error> {
        let site = Site { voice: self.hearing.voice(&site.scope), ..site };
        let (block, Err(place)) = (make(&site), taken.binary_search(&site.scope)) else {
            return Err(self.error(format_args!("{} has been replaced already", site.scope)));
        };
        self.terms
            .check(W::WAIVABLE)
            .and_then(|()| check_signals(&*block))
            .map_err(|cause| self.error(cause))?;
        taken.insert(place, site.scope.clone());
        Ok((block, Judge::new(site.scope, self.terms.clone())))
    }
}

impl fmt::Debug for Replace {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = &self.name {
            return formatter.write_str(name);
        }
        let kind = match self.kind {
            Kind::Switch(_) => "switch",
            Kind::Arbiter(_) => "arbiter",
            Kind::Memory(_) => "memory",
            Kind::Interface(_) => "interface",
        };
        write!(formatter, "Replace::{kind}({:?})", self.glob)
    }
}

/// Refuses signals that a waveform could not hold.
pub(super) fn check_signals<In: Wires, Out: Wires, Ram>(
    block: &dyn Block<Ram, In = In, Out = Out>,
) -> Result<(), String> {
    let mut probe = Probe::describing();
    In::default().probe(&mut probe);
    Out::default().probe(&mut probe);
    block.probe_registers(&mut probe);
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|letter| letter.is_ascii_alphanumeric() || letter == b'_')
    };
    let mut names = rustc_hash::FxHashSet::default();
    probe.signals().iter().try_for_each(|signal| match &signal.name {
        name if !name.split('.').all(is_word) => {
            Err(format!("the signal {name:?} must be named with letters, digits and `_`"))
        }
        name if !names.insert(name) => Err(format!("two of its pins and registers are called `{name}`")),
        name if !(1..=64).contains(&signal.width) => {
            Err(format!("the signal `{name}` must have 1 to 64 bits"))
        }
        _ => Ok(()),
    })
}
