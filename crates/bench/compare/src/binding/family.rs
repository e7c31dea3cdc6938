//! Signals that a block has for each of its ports, such as `in_0_valid` and `in_1_valid`.

use multiplus_input::Error;
use multiplus_route::MAX_PORTS;

use super::binder::{Binder, DECORATIONS};
use super::expression::{Found, Value};
use super::vector::Order;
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

/// What the dump calls a family.
struct Naming<'a> {
    pattern: String,
    given: Option<&'a Given>,
    /// The number of port 0.
    base: usize,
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
            format!("{side}_[{NUMBER}].{wire}"),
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
    fn naming(&mut self, family: Family) -> Option<Naming<'a>> {
        let given = self.mapped(&family.name());
        let has = |pattern: &str, port| self.names.has(&numbered(pattern, port));
        let is_there = |pattern: &String| has(pattern, 0) || has(pattern, 1);
        let pattern =
            given.map(|given| given.text.clone()).or_else(|| family.patterns().into_iter().find(is_there))?;
        let is_from_one =
            !has(&pattern, 0) && has(&pattern, 2) && !self.setup.signals.contains_key(&family.member(0));
        Some(Naming { pattern, given, base: is_from_one.into() })
    }

    fn member(&mut self, family: Family, naming: Option<&Naming<'_>>, port: usize) -> Result<Member, Error> {
        let member = family.member(port);
        match (self.mapped(&member), naming) {
            (Some(given), _) => self.find(&member, &given.text, Some(given)).map(Member::Own),
            (None, Some(Naming { pattern, given, base })) if pattern.contains(NUMBER) => {
                self.find(&member, &numbered(pattern, base + port), *given).map(Member::Own)
            }
            (None, Some(Naming { pattern, given, .. })) => {
                self.find(&family.name(), pattern, *given).map(Member::Shared)
            }
            (None, None) => {
                let name = if family.prefers_vector { family.name() } else { member };
                Err(self.missing(&name, &name, self.dump))
            }
        }
    }

    /// How many members a family of single wires has.
    pub fn count(&mut self, family: Family) -> Result<usize, Error> {
        let naming = self.naming(family);
        for port in 0..=MAX_PORTS {
            match self.member(family, naming.as_ref(), port) {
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
        let naming = self.naming(family);
        Ok(match self.member(family, naming.as_ref(), 0)? {
            Member::Own(first) => first.width(),
            Member::Shared(vector) => vector.width().map(|width| width / ports),
        })
    }

    /// Each member, of `width` wires.
    pub fn family(&mut self, family: Family, ports: usize, width: u32) -> Result<Vec<Source>, Error> {
        let (naming, mut shares) = (self.naming(family), Vec::new());
        if width == 1 {
            self.last_order = Order::Given;
        }
        let member = |port| {
            let name = family.member(port);
            if self.mapped(&name).is_some() || shares.is_empty() {
                match self.member(family, naming.as_ref(), port)? {
                    Member::Own(own) => return self.sized(&name, &own, width),
                    Member::Shared(all) => shares = self.divide(family, all, ports, width as usize)?,
                }
            }
            self.sized(&name, &shares[port], width)
        };
        (0..ports).map(member).collect()
    }

    fn divide(
        &mut self,
        family: Family,
        all: Found,
        ports: usize,
        width: usize,
    ) -> Result<Vec<Found>, Error> {
        self.check_width(&family.name(), &all, ports * width)?;
        let Value::Wires(vector) = &all.value else { return Ok(vec![all; ports]) };
        let name = |port: usize| match vector.order {
            Order::Falling | Order::Rising | Order::Listed if vector.element_width() == width => {
                format!("{}[{}]", all.name, vector.lowest() + port as i64)
            }
            _ => all.name.clone(),
        };
        let shares = self.shares(&all, width).into_iter().enumerate();
        Ok(shares.map(|(port, wires)| all.part(name(port), wires)).collect())
    }
}
