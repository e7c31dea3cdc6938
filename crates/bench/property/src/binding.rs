//! Finding the instances of a statement in a design.

use multiplus_input::{Error, quoted, suggest};
use multiplus_wave::{SelectionError, find_signal};
use rustc_hash::FxHashSet;

use crate::language::syntax::Clock;
use crate::signals::compiler::{Compiled, Misfit, Shape, compile, names};
use crate::signals::hierarchy::{Found, Hierarchy, around, is_within, without_top};
use crate::statement::Statement;

/// The instances of a statement whose signals are alike. Those of a replaced block may differ from the others'.
pub(crate) struct Binding<'a> {
    pub inputs: Vec<(&'a str, Shape)>,
    pub clock: Clock,
    pub compiled: Compiled,
    /// Each one's scope, and its inputs.
    pub instances: Vec<(String, Vec<Found<'a>>)>,
}

/// Why a statement has no instance.
pub(crate) enum Unbound {
    /// Other hardware may have the scopes that this lacks.
    Absent(Error),
    Refused(Error),
}

/// Whether it changes on the edges of a faster network clock.
fn is_of_a_network(found: &Found<'_>) -> bool {
    let is_of_a_link =
        ["tx_", "rx_", "serialiser.", "deserialiser."].iter().any(|part| found.signal.name.starts_with(part));
    found.path.contains("_network.") || found.path.ends_with("_interface") && is_of_a_link
}

struct Binder<'a> {
    statement: &'a Statement,
    hierarchy: &'a Hierarchy<'a>,
    names: Vec<&'a str>,
    bindings: Vec<Binding<'a>>,
    /// The scopes that have an instance, and those around them.
    taken: FxHashSet<String>,
    holders: FxHashSet<String>,
    lacking: Vec<(String, Misfit)>,
}

/// Every instance: in each of the outermost scopes that `each` matches and that have the signals.
pub(crate) fn bind<'a>(
    statement: &'a Statement,
    hierarchy: &'a Hierarchy<'a>,
) -> Result<Vec<Binding<'a>>, Unbound> {
    let (bindings, taken, holders, lacking) = Default::default();
    let mut binder = Binder { statement, hierarchy, names: Vec::new(), bindings, taken, holders, lacking };
    names(&statement.lowered.conditions, &mut binder.names);
    match &statement.each {
        None => binder.try_scope(String::new()),
        Some(glob) => {
            hierarchy.outer_scopes(glob).for_each(|scope| binder.try_scope(scope));
            // A search within blocks describes them all, so it is left out where it can add nothing.
            if binder.taken.is_empty() || binder.unserved().is_some() || glob.glob().glob().contains('{') {
                hierarchy.inner_scopes(glob).into_iter().for_each(|scope| binder.try_scope(scope));
            }
        }
    }
    match binder.unserved() {
        Some((scope, misfit)) => Err(binder.refusal(scope, misfit)),
        None if binder.taken.is_empty() => {
            let glob = statement.wording().each.as_deref().unwrap_or_default();
            let cause = format!("{} matches no scope{}", quoted(glob), binder.near(glob));
            Err(Unbound::Absent(statement.error("each", 0, &cause)))
        }
        None => Ok(binder.bindings),
    }
}

impl<'a> Binder<'a> {
    fn near(&self, name: &str) -> String {
        /// The search would take longer than many a run, and an optional statement is expected to be absent.
        const MANY_BLOCKS: usize = 1000;
        if self.statement.is_optional && self.hierarchy.design.blocks() > MANY_BLOCKS {
            return "; `multiplus signals` lists the names".into();
        }
        match find_signal(self.hierarchy.design, name) {
            Err(SelectionError::Unmatched { near, .. }) => {
                format!("; near names are:\n  {}", near.join("\n  "))
            }
            _ => "; it is a signal".into(),
        }
    }

    fn try_scope(&mut self, scope: String) {
        if around(&scope).any(|outer| self.taken.contains(outer)) {
            return;
        }
        let resolved =
            self.names.iter().filter_map(|&name| Some((name, self.hierarchy.resolve(&scope, name)?)));
        let (inputs, found): (Vec<_>, Vec<_>) =
            resolved.map(|(name, found)| ((name, (found.signal.width, found.signal.format)), found)).unzip();
        let usual = if found.iter().any(is_of_a_network) { Clock::Network } else { Clock::Main };
        let clock = self.statement.clock.unwrap_or(usual);
        let known =
            self.bindings.iter().position(|binding| binding.inputs == inputs && binding.clock == clock);
        let place = known.unwrap_or(self.bindings.len());
        if known.is_none() {
            match compile(&self.statement.lowered.conditions, &self.statement.wording().property, &inputs) {
                Ok(compiled) => {
                    self.bindings.push(Binding { inputs, clock, compiled, instances: Vec::new() })
                }
                Err(misfit) => return self.lacking.push((scope, misfit)),
            }
        }
        self.holders.extend(around(&scope).map(String::from));
        self.taken.insert(scope.clone());
        self.bindings[place].instances.push((scope, found));
    }

    /// A scope that was asked for, and has no instance in it. Of nested ones, it is the one that came nearest.
    fn unserved(&self) -> Option<&(String, Misfit)> {
        let (outermost, _) = self.lacking.iter().find(|(scope, _)| !self.holders.contains(scope))?;
        let known =
            |scope| self.names.iter().filter(|name| self.hierarchy.resolve(scope, name).is_some()).count();
        let nested = self.lacking.iter().rev().filter(|(scope, _)| is_within(scope, outermost));
        nested.max_by_key(|(scope, _)| (known(scope), !self.hierarchy.members(scope).is_empty()))
    }

    fn refusal(&self, scope: &str, misfit: &Misfit) -> Unbound {
        let error = |at, cause: &str| self.statement.error("property", at, cause);
        let (at, name) = match misfit {
            Misfit::Flawed(flaw) => return Unbound::Refused(error(flaw.at, &flaw.cause)),
            Misfit::Unknown(at, name) => (*at, name.as_str()),
        };
        let whole = if scope.is_empty() { name.into() } else { format!("{scope}.{name}") };
        let (home, local) = whole.rsplit_once('.').unwrap_or(("", name));
        let members = self.hierarchy.members(without_top(home));
        let cause = match () {
            () if name.ends_with("clk") => {
                "a clock is no signal to a property; `@(posedge clk)` chooses one".into()
            }
            () if local == "cycle"
                || local == "transaction"
                || local.ends_with("_message")
                || local.ends_with("_field") =>
            {
                format!(
                    "{} is a row of a waveform, and a property can name only wires and registers",
                    quoted(name)
                )
            }
            () if name == name.to_uppercase() => {
                format!(
                    "{} is no signal; a state's name can only be compared with a signal that has it",
                    quoted(name)
                )
            }
            () if members.is_empty() => {
                let error = error(at, &format!("{} is no signal{}", quoted(&whole), self.near(&whole)));
                return if scope.is_empty() && !home.is_empty() {
                    Unbound::Absent(error)
                } else {
                    Unbound::Refused(error)
                };
            }
            () => format!("{home} has no signal {}; {}", quoted(local), suggest(local, members)),
        };
        Unbound::Refused(error(at, &cause))
    }
}
