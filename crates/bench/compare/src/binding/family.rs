//! Signals that a block has for each of its ports, such as `in_0_valid` and `in_1_valid`.

use multiplus_route::MAX_PORTS;

use super::{Binder, DECORATIONS, Found};
use crate::Error;
use crate::dump::Source;
use crate::setup::Given;

/// What stands for the port's number in a name.
const NUMBER: &str = "{n}";

/// The `wire` (valid, data or ready) of each link on one `side` (in or out).
#[derive(Clone, Copy)]
pub(crate) struct Family {
    pub side: &'static str,
    pub wire: &'static str,
    /// Whether one vector for all ports is looked for before a name for each.
    pub prefers_vector: bool,
}

/// How the dump has one member of a family.
enum Member {
    Own(Found),
    /// As a share of this vector.
    Shared(Found),
}

impl Family {
    pub fn name(self) -> String {
        format!("{}_{}", self.side, self.wire)
    }

    pub fn member(self, port: usize) -> String {
        format!("{}_{port}_{}", self.side, self.wire)
    }

    /// The names to try, best first.
    fn patterns(self) -> Vec<String> {
        let Self { side, wire, prefers_vector } = self;
        let mut plain = vec![
            format!("{side}_{NUMBER}_{wire}"),
            format!("{side}{NUMBER}_{wire}"),
            format!("{side}_{wire}_{NUMBER}"),
            format!("{side}_{wire}{NUMBER}"),
            format!("{side}[{NUMBER}].{wire}"),
        ];
        plain.insert(if prefers_vector { 0 } else { plain.len() }, self.name());
        let decorated = |name| DECORATIONS.map(|(before, after)| format!("{before}{name}{after}"));
        plain.iter().flat_map(decorated).collect()
    }
}

fn numbered(pattern: &str, port: usize) -> String {
    pattern.replace(NUMBER, &port.to_string())
}

impl<'a> Binder<'a> {
    /// The family's name in the dump, and who gave it. An array counts as a name for each port.
    fn pattern(&mut self, family: Family) -> Option<(String, Option<&'a Given>)> {
        let given = self.mapped(&family.name());
        let is_there = |pattern: &String| (0..2).any(|port| self.has(&numbered(pattern, port)));
        let mut pattern =
            given.map(|given| given.text.clone()).or_else(|| family.patterns().into_iter().find(is_there))?;
        // Data that are dumped bit by bit are one vector, and not an array.
        let is_array = self
            .declaration(&format!("{pattern}[0]"))
            .is_some_and(|first| first.width > 1 || family.wire != "data");
        if is_array && self.declaration(&pattern).is_none() {
            pattern += &format!("[{NUMBER}]");
        }
        Some((pattern, given))
    }

    fn find(&mut self, port: &str, name: &str, given: Option<&Given>) -> Result<Found, Error> {
        match given {
            Some(given) => self.given(port, given, name),
            None => self.default(port, name),
        }
    }

    fn member(&mut self, family: Family, port: usize) -> Result<Member, Error> {
        let member = family.member(port);
        if let Some(given) = self.mapped(&member) {
            return self.given(&member, given, &given.text).map(Member::Own);
        }
        if !self.patterns.contains_key(&family.name()) {
            let pattern = self.pattern(family);
            self.patterns.insert(family.name(), pattern);
        }
        match self.patterns[&family.name()].clone() {
            Some((pattern, given)) if pattern.contains(NUMBER) => {
                self.find(&member, &numbered(&pattern, port), given).map(Member::Own)
            }
            Some((vector, given)) => self.find(&family.name(), &vector, given).map(Member::Shared),
            None => {
                let name = if family.prefers_vector { family.name() } else { member };
                Err(self.missing(&name, &name, self.dump))
            }
        }
    }

    /// How many members a family of single wires has.
    pub fn count(&mut self, family: Family) -> Result<usize, Error> {
        for port in 0..=MAX_PORTS {
            match self.member(family, port) {
                Ok(Member::Own(_)) => {}
                Ok(Member::Shared(vector)) => return Ok(vector.width().unwrap_or(0)),
                Err(error) if port < 2 => return Err(error),
                Err(_) => return Ok(port),
            }
        }
        Ok(MAX_PORTS + 1)
    }

    /// The width of a member, if the dump shows it.
    pub fn member_width(&mut self, family: Family, ports: usize) -> Result<Option<usize>, Error> {
        Ok(match self.member(family, 0)? {
            Member::Own(first) => first.width(),
            Member::Shared(vector) => vector.width().map(|width| width / ports),
        })
    }

    /// Each member, of `width` wires.
    pub fn family(&mut self, family: Family, ports: usize, width: u32) -> Result<Vec<Source>, Error> {
        let mut shared = None;
        let member = |port| {
            let name = family.member(port);
            if shared.is_none() || self.setup.signals.contains_key(&name) {
                match self.member(family, port)? {
                    Member::Own(own) => return self.sized(&name, own, width),
                    Member::Shared(vector) => {
                        self.check_width(&family.name(), &vector, ports * width as usize)?;
                        shared = Some(vector);
                    }
                }
            }
            self.known_ports.insert(name.clone());
            let vector = shared.as_ref().expect("it was set above");
            self.sized(&name, vector.share(port, ports, width as usize), width)
        };
        let sources = (0..ports).map(member).collect();
        self.known_ports.insert(family.name());
        sources
    }
}
