//! Finding a block's ports among the variables of a dump.

mod control;
mod expression;
mod family;
mod lookup;

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

pub(crate) use control::Reset;
use expression::{Found, Problem};
pub(crate) use family::Family;

use crate::dump::{Header, Scope, Source, Values};
use crate::error::{candidates, counted, quoted};
use crate::setup::Given;
use crate::{Error, Setup};

/// What coding styles put before and after a port's name.
const DECORATIONS: [(&str, &str); 6] =
    [("", ""), ("", "_i"), ("", "_o"), ("i_", ""), ("o_", ""), ("io_", "")];

pub(crate) struct Binder<'a> {
    pub setup: &'a Setup,
    pub scope: &'a Scope,
    pub values: Values,
    dump: &'a str,
    header: &'a Header,
    /// The ports asked for so far, to tell a misspelt one in the map.
    known_ports: HashSet<String>,
    /// The name that each family turned out to have.
    patterns: HashMap<String, Option<(String, Option<&'a Given>)>>,
}

impl<'a> Binder<'a> {
    /// Looks in the scope that `setup` names, or else in the only one that has one of `landmarks`.
    pub fn new(
        dump: &'a str,
        header: &'a Header,
        setup: &'a Setup,
        landmarks: &[&str],
    ) -> Result<Self, Error> {
        let is_likely =
            |scope: &&Scope| landmarks.iter().any(|name| !lookup::declared(scope, name).is_empty());
        let likely = || header.scopes.iter().filter(is_likely).collect::<Vec<_>>();
        let scope = match setup.get("scope") {
            Some(given) => lookup::scope(header, given)?,
            None => match likely()[..] {
                [only] => only,
                ref several => {
                    let all =
                        several.iter().copied().chain(header.scopes.iter().filter(|_| several.is_empty()));
                    let all = lookup::paths("dut", all);
                    return Err(Error::new("--scope", format_args!("say which scope is the block: {all}")));
                }
            },
        };
        let (values, known_ports, patterns) =
            (Values::new(header.codes.count()), HashSet::new(), HashMap::new());
        Ok(Self { setup, scope, values, dump, header, known_ports, patterns })
    }

    pub fn error(&self, cause: impl Display) -> Error {
        Error::new(self.dump, cause)
    }

    /// A port that the block has only one of.
    pub fn port(&mut self, port: &str, width: u32) -> Result<Source, Error> {
        let found = match self.mapped(port) {
            Some(given) => self.given(port, given, &given.text)?,
            None => {
                let mut names = DECORATIONS.iter().map(|(before, after)| format!("{before}{port}{after}"));
                let name = names.find(|name| self.has(name)).unwrap_or(port.into());
                self.default(port, &name)?
            }
        };
        self.sized(port, found, width)
    }

    /// A parameter or setting, if the scope has one of `names` that is a number.
    pub fn parameter(&mut self, names: &[&str]) -> Option<Source> {
        names.iter().find_map(|name| {
            let variable = self.declaration(name).filter(|variable| variable.width <= 64)?;
            let pieces = vec![self.values.watch(variable).ok()?];
            Some(Source { name: variable.name.clone(), pieces, flips: 0 })
        })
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

    fn mapped(&mut self, port: &str) -> Option<&'a Given> {
        self.known_ports.insert(port.into());
        self.setup.signals.get(port)
    }

    fn given(&mut self, port: &str, given: &Given, name: &str) -> Result<Found, Error> {
        self.evaluate(name, &given.place).map_err(|problem| self.explain(problem, port, &given.place))
    }

    fn default(&mut self, port: &str, name: &str) -> Result<Found, Error> {
        let place = match self.declaration(name) {
            Some(variable) => format!("{}:{}", self.dump, variable.line),
            None => self.dump.into(),
        };
        self.evaluate(name, &place).map_err(|problem| self.explain(problem, port, &place))
    }

    fn explain(&self, problem: Problem, port: &str, place: &str) -> Error {
        match problem {
            Problem::Missing(name) => self.missing(port, &name, place),
            Problem::Other(cause) => Error::new(place, cause),
        }
    }

    fn missing(&self, port: &str, name: &str, place: &str) -> Error {
        let names = candidates(name, self.scope.variables.iter().map(|variable| variable.name.as_str()));
        let mut cause =
            format!("{} has no signal {}. It has: {names}", quoted(&self.scope.path), quoted(name));
        let others: Vec<&Scope> =
            self.header.scopes.iter().filter(|scope| !lookup::declared(scope, name).is_empty()).collect();
        if !others.is_empty() {
            cause += &format!("\nScopes that have it: {}", lookup::paths(&self.scope.path, others));
        }
        if place == self.dump {
            cause += &format!("\nGive its name with --signal {port}=NAME, or in a --map file");
        }
        Error::new(place, cause)
    }

    fn check_width(&self, port: &str, found: &Found, needed: usize) -> Result<(), Error> {
        found.width().filter(|&width| width != needed).map_or(Ok(()), |width| {
            let (name, width) = (quoted(&found.name), counted(width, "bit"));
            Err(Error::new(&found.place, format_args!("{name} has {width}, and {port} needs {needed}")))
        })
    }

    fn sized(&self, port: &str, found: Found, width: u32) -> Result<Source, Error> {
        self.check_width(port, &found, width as usize)?;
        let place = found.place.clone();
        found
            .into_source(width)
            .ok_or_else(|| Error::new(place, format_args!("the constant is too great for {port}")))
    }
}
