//! Ports, by the names that the user gives or by their own.

use std::collections::HashSet;
use std::fmt::Display;

use multiplus_input::Error;

use super::doubt::{Doubt, Doubts};
use super::expression::{Found, Names, Problem, Value};
use super::lookup;
use super::vector::Order;
use crate::dump::{Header, Scope, Source, Values};
use crate::setup::{Given, Setup};
use crate::wording::{candidates, counted, place, quoted};

/// What coding styles put before and after a port's name.
pub(super) const DECORATIONS: [(&str, &str); 6] =
    [("", ""), ("", "_i"), ("", "_o"), ("i_", ""), ("o_", ""), ("io_", "")];

pub(crate) struct Binder<'a> {
    pub setup: &'a Setup,
    pub names: Names<'a>,
    pub(super) dump: &'a str,
    /// The ports asked for so far, to tell a misspelt one in the map.
    pub(super) known_ports: HashSet<String>,
    /// The order of the last vector with one wire for each port, which hints at that of its data.
    pub(super) last_order: Order,
}

impl<'a> Binder<'a> {
    /// Binds in `scope`, with the `turned` doubts read the other way.
    pub fn new(
        dump: &'a str,
        header: &'a Header,
        scope: &'a Scope,
        setup: &'a Setup,
        values: &'a mut Values,
        turned: Vec<Doubt>,
    ) -> Self {
        let names = Names { header, scope, values, doubts: Doubts { turned, ..Doubts::default() } };
        Self { setup, names, dump, known_ports: HashSet::new(), last_order: Order::Given }
    }

    pub fn error(&self, cause: impl Display) -> Error {
        Error::new(self.dump, cause)
    }

    /// A port that the block has only one of.
    pub fn port(&mut self, port: &str, width: u32) -> Result<Source, Error> {
        let found = self.single(port)?;
        self.sized(port, &found, width)
    }

    /// A port that has `width` wires for each of `modules`, with module 0 in the lowest bits.
    pub fn port_by_module(&mut self, port: &str, modules: usize, width: u32) -> Result<Source, Error> {
        let (found, total) = (self.single(port)?, modules as u32 * width);
        let Value::Wires(vector) = &found.value else { return self.sized(port, &found, total) };
        self.check_width(port, &found, total as usize)?;
        let mut shares = self.shares(&found, width as usize);
        let is_by_value = match vector.order {
            Order::Rising | Order::Listed => self.names.doubts.is_turned(Doubt::Modules, &found.name),
            _ => false,
        };
        if !is_by_value {
            shares.reverse();
        }
        self.sized(port, &found.part(found.name.clone(), shares.concat()), total)
    }

    /// A parameter or setting, if the scope has one of `names` that is a number.
    pub fn parameter(&mut self, names: &[&str]) -> Option<Source> {
        names.iter().find_map(|name| {
            let found = self.names.evaluate(name, "").ok()?;
            let width = found.width().filter(|&width| width <= 64)?;
            found.source(width as u32, &mut self.names.doubts)
        })
    }

    /// A port of any width up to 64, if the block has it.
    pub fn optional(&mut self, port: &str) -> Result<Option<Source>, Error> {
        let mut usual = DECORATIONS.iter().map(|(before, after)| format!("{before}{port}{after}"));
        if self.mapped(port).is_none() && !usual.any(|name| self.names.has(&name)) {
            return Ok(None);
        }
        let found = self.single(port)?;
        self.sized(port, &found, found.width().unwrap_or(64).min(64) as u32).map(Some)
    }

    /// Refuses a name for a port that the block does not have. Call it when all are bound.
    pub fn check_map(&self) -> Result<(), Error> {
        self.setup.signals.iter().find(|(port, _)| !self.known_ports.contains(*port)).map_or(
            Ok(()),
            |(port, given)| {
                let ports = candidates(port, self.known_ports.iter().map(String::as_str));
                Err(given.error(format_args!("the block has no port {}; it has {ports}", quoted(port))))
            },
        )
    }

    fn single(&mut self, port: &str) -> Result<Found, Error> {
        let given = self.mapped(port);
        let mut usual = DECORATIONS.iter().map(|(before, after)| format!("{before}{port}{after}"));
        let name = given.map(|given| given.text.clone()).or_else(|| usual.find(|name| self.names.has(name)));
        self.find(port, name.as_deref().unwrap_or(port), given)
    }

    /// The wires of each port or module in a vector that has `width` for each. The first has the
    /// lowest indices.
    pub(super) fn shares(&mut self, found: &Found, width: usize) -> Vec<Vec<usize>> {
        let Value::Wires(vector) = &found.value else { return Vec::new() };
        let doubt = match (vector.order, self.last_order) {
            (Order::Unstated, _) if width == 1 => Some(Doubt::Unranged),
            _ if vector.element_width() == width => None,
            (Order::Rising | Order::Given, _) => None,
            (Order::Unstated, Order::Unstated) => Some(Doubt::Unranged),
            (_, Order::Rising | Order::Listed | Order::Unstated) => Some(Doubt::Flattened),
            (_, Order::Falling | Order::Given) => Some(Doubt::Halves),
        };
        if width == 1 {
            self.last_order = vector.order;
        }
        let doubts = &mut self.names.doubts;
        let is_first_left =
            vector.order == Order::Rising || doubt.is_some_and(|doubt| doubts.is_turned(doubt, &found.name));
        let mut shares: Vec<_> =
            vector.wires.chunks(width).map(|share| vector.value_of(share, &found.name, doubts)).collect();
        if !is_first_left {
            shares.reverse();
        }
        shares
    }

    pub(super) fn mapped(&mut self, port: &str) -> Option<&'a Given> {
        self.known_ports.insert(port.into());
        self.setup.signals.get(port)
    }

    /// The wires called `name`, which the user may have `given`.
    pub(super) fn find(&mut self, port: &str, name: &str, given: Option<&Given>) -> Result<Found, Error> {
        let line = || lookup::parts(self.names.header, self.names.scope, name).first()?.1.line;
        let place = given.map_or_else(|| place(self.dump, line()), |given| given.place.clone());
        self.names.evaluate(name, &place).map_err(|problem| match problem {
            Problem::Missing(name) => self.missing(port, &name, &place),
            Problem::Other(cause) => Error::new(&place, cause),
        })
    }

    pub(super) fn missing(&self, port: &str, name: &str, place: &str) -> Error {
        let Names { header, scope, .. } = self.names;
        let names = candidates(name, scope.variables.iter().map(|variable| variable.name.as_str()));
        let cause = format!("{} has no signal {}. It has: {names}", lookup::title(scope), quoted(name));
        let mut error = Error::new(place, cause);
        let others: Vec<&Scope> =
            header.scopes.iter().filter(|scope| !lookup::declared(scope, name).is_empty()).collect();
        if !others.is_empty() {
            error = error.within(format_args!("Scopes that have it: {}", lookup::paths(&scope.path, others)));
        }
        if place == self.dump {
            error = error.within(format_args!("Give its name with --signal {port}=NAME, or in a --map file"));
        }
        error
    }

    pub(super) fn check_width(&self, port: &str, found: &Found, needed: usize) -> Result<(), Error> {
        found.width().filter(|&width| width != needed).map_or(Ok(()), |width| {
            let (name, width) = (quoted(&found.name), counted(width, "bit"));
            Err(Error::new(&found.place, format_args!("{name} has {width}, and {port} needs {needed}")))
        })
    }

    pub(super) fn sized(&mut self, port: &str, found: &Found, width: u32) -> Result<Source, Error> {
        self.check_width(port, found, width as usize)?;
        found
            .source(width, &mut self.names.doubts)
            .ok_or_else(|| Error::new(&found.place, format_args!("the constant is too great for {port}")))
    }
}
