//! Writing a scenario from Rust. It is checked as a file is, and can be saved as one.

use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use multiplus_input::Error;
use multiplus_program::driver::Program;
use multiplus_program::{Failure, Node};
use multiplus_property::{Kind, Wording};
use multiplus_rtl::Cycle;

use crate::description::{
    Description, Fabric, Force, Hex, Level, Machine, Master, Memory, Message, Messages, Op, Property, Whole,
};
use crate::plan::{Catalogue, Software, Team};
use crate::reading::print;
use crate::reading::source::{Built, Source};
use crate::reading::tree::Tree;
use crate::scenario::Scenario;

/// A scenario in the making. [`Scenario::machine`] and [`Scenario::fabric`] begin one, and so does
/// any [`Description`].
#[derive(Clone, Debug)]
pub struct ScenarioBuilder<C> {
    built: Arc<Built>,
    software: Software,
    catalogue: PhantomData<C>,
}

impl<C> From<Description> for ScenarioBuilder<C> {
    fn from(description: Description) -> Self {
        Self {
            built: Arc::new(Built { description, ..Built::default() }),
            software: Software::default(),
            catalogue: PhantomData,
        }
    }
}

impl<C: Catalogue + Default> Scenario<C> {
    /// Begins a scenario for a machine of `clusters`.
    pub fn machine(clusters: usize) -> ScenarioBuilder<C> {
        let machine = Some(Machine { clusters: Whole(clusters as u64), ..Machine::default() });
        Description { machine, ..Description::default() }.into()
    }

    /// Begins a scenario for a bare fabric of `ports`.
    pub fn fabric(ports: usize) -> ScenarioBuilder<C> {
        let fabric = Some(Fabric { ports: Some(ports), ..Fabric::default() });
        Description { fabric, ..Description::default() }.into()
    }
}

impl<C: Catalogue + Default> ScenarioBuilder<C> {
    fn edit(mut self, edit: impl FnOnce(&mut Built)) -> Self {
        edit(Arc::make_mut(&mut self.built));
        self
    }

    /// Gives a key, such as `fabric.fifo_depth`, its value. One that is not TOML is text.
    pub fn set(self, key: &str, value: impl Display) -> Self {
        self.edit(|built| built.keys.push((key.into(), value.to_string())))
    }

    /// Gives a node its program.
    pub fn node(self, node: usize, ops: impl IntoIterator<Item = Op>) -> Self {
        self.master(Master { node: Some(node), cluster: None, io: None, ops: Vec::from_iter(ops) })
    }

    /// Gives I/O processor 0 or 1 of a cluster its program.
    pub fn io(self, cluster: usize, io: usize, ops: impl IntoIterator<Item = Op>) -> Self {
        self.master(Master { node: None, cluster: Some(cluster), io: Some(io), ops: Vec::from_iter(ops) })
    }

    fn master(self, master: Master) -> Self {
        self.edit(|built| built.description.master.get_or_insert_default().push(master))
    }

    /// Runs an async program on each of these nodes, which are its [team](Node::team). The run fails
    /// if it panics or returns an error. `docs/programs.md` has an example.
    pub fn program(
        mut self,
        nodes: impl IntoIterator<Item = usize>,
        program: impl AsyncFn(Node) -> Result<(), Failure> + Send + Sync + 'static,
    ) -> Self {
        self.software.teams.push(Team::new(nodes, Program::new(program)));
        self
    }

    /// Declares names that programs may give to [`Node::phase`].
    pub fn phases(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.software.phases.extend(names.into_iter().map(Into::into));
        self
    }

    /// Has a source of a bare fabric offer a message from cycle `at`.
    pub fn message(self, at: Cycle, from: usize, to: usize, packets: usize) -> Self {
        let message = Message { at: Whole(at), from, to, packets };
        self.edit(|built| match &mut built.description.fabric.get_or_insert_default().messages {
            Some(Messages::List(list)) => list.push(message),
            other => *other = Some(Messages::List(vec![message])),
        })
    }

    /// Adds a fault. `keys` are the lines of its `[[fault]]` table.
    pub fn fault(self, keys: impl Display) -> Self {
        self.edit(|built| built.faults.push(keys.to_string()))
    }

    /// Holds a wire of a link or a bus at a number, or at a state's name, in some `cycles`.
    pub fn force(self, signal: &str, value: impl Into<Level>, cycles: Range<Cycle>) -> Self {
        let (from, until) = (Some(Whole(cycles.start)), Some(cycles.end).filter(|&end| end != Cycle::MAX));
        let force = Force { signal: signal.into(), value: value.into(), from, until };
        self.edit(|built| built.description.force.get_or_insert_default().push(force))
    }

    /// Has a node's memory hold `bytes` from the start.
    pub fn memory(self, node: usize, offset: usize, bytes: &[u8]) -> Self {
        let memory =
            Memory { node, offset: Some(offset), data: Some(Hex(bytes.into())), ..Memory::default() };
        self.edit(|built| built.description.memory.get_or_insert_default().push(memory))
    }

    /// Adds an assertion, whose signals have their full names. `docs/properties.md` has the language.
    pub fn assert(self, name: &str, property: &str) -> Self {
        self.state(Kind::Assert, name, None, property)
    }

    /// Adds an assertion with an instance in each of the `scopes` that a glob matches.
    pub fn assert_each(self, name: &str, scopes: &str, property: &str) -> Self {
        self.state(Kind::Assert, name, Some(scopes), property)
    }

    /// Adds a cover, whose signals have their full names.
    pub fn cover(self, name: &str, property: &str) -> Self {
        self.state(Kind::Cover, name, None, property)
    }

    /// Adds a cover with an instance in each of the `scopes` that a glob matches.
    pub fn cover_each(self, name: &str, scopes: &str, property: &str) -> Self {
        self.state(Kind::Cover, name, Some(scopes), property)
    }

    fn state(self, kind: Kind, name: &str, each: Option<&str>, property: &str) -> Self {
        let (name, each, property) = (name.into(), each.map(String::from), property.into());
        self.property(Wording { kind, name, each, only_with: None, property })
    }

    /// Adds a property of a [file](crate::Properties), so that the scenario's own text has it.
    pub fn property(self, Wording { kind, name, each, only_with, property }: Wording) -> Self {
        self.edit(|Built { description, .. }| {
            let tables = if kind == Kind::Assert { &mut description.assert } else { &mut description.cover };
            tables.get_or_insert_default().push(Property { name, each, only_with, property });
        })
    }

    /// Checks the scenario. Its errors count ops, messages and faults from 0.
    pub fn build(&self) -> Result<Scenario<C>, Error> {
        let source = Source { name: "scenario".into(), built: Some(self.built.clone()), ..Source::default() };
        Scenario::check(source, Arc::new(self.software.clone()), Default::default())
    }
}

/// The scenario as a file, which cannot hold async programs.
impl<C> Display for ScenarioBuilder<C> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&print::built(self.built.clone(), !self.software.is_empty()))
    }
}

/// The op as a scenario file has it.
impl Display for Op {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut tree = Tree::new();
        let op = tree.graft(&serde_json::json!(self)).map_err(|_| fmt::Error)?;
        formatter.write_str(&print::value(&tree, op))
    }
}
