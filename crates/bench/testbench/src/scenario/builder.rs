//! Writing a scenario from Rust. It becomes TOML, so it is checked as a file is, and can be saved.

use std::fmt::{self, Display, Write};

use multiplus_program::driver::Program;
use multiplus_program::{Failure, Node};
use multiplus_rtl::Cycle;

use super::op::hex;
use super::software::{Software, Team};
use crate::{Error, Outcome, Scenario};

/// One step of a master's program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Op {
    keys: String,
}

impl Op {
    fn at(op: &str, node: usize, offset: u32) -> Self {
        Self { keys: format!("op = \"{op}\", node = {node}, offset = {offset:#x}") }
    }

    fn with(mut self, key: &str, value: impl Display) -> Self {
        let _ = write!(self.keys, ", {key} = {value}");
        self
    }

    fn with_bytes(self, key: &str, bytes: &[u8]) -> Self {
        self.with(key, format_args!("\"{}\"", hex(bytes)))
    }

    /// Writes 1 to 128 bytes, a power of two, at an offset that is a multiple of their number.
    pub fn write(node: usize, offset: u32, data: &[u8]) -> Self {
        Self::at("write", node, offset).with_bytes("data", data)
    }

    /// Reads over the data bus.
    pub fn read(node: usize, offset: u32, size: usize) -> Self {
        Self::at("read", node, offset).with("size", size)
    }

    /// Reads over the instruction bus.
    pub fn fetch(node: usize, offset: u32, size: usize) -> Self {
        Self::at("fetch", node, offset).with("size", size)
    }

    /// Reads again and again, until the data are `until`.
    pub fn poll(node: usize, offset: u32, until: &[u8]) -> Self {
        Self::at("poll", node, offset).with_bytes("until", until)
    }

    /// Has the cluster's DMA controller copy any number of bytes, and waits for the end.
    pub fn dma(node: usize, offset: u32, to_node: usize, to_offset: u32, size: usize) -> Self {
        Self::at("dma", node, offset)
            .with("to_node", to_node)
            .with("to_offset", format_args!("{to_offset:#x}"))
            .with("size", size)
    }

    /// Does nothing for some cycles.
    pub fn wait(cycles: Cycle) -> Self {
        Self { keys: format!("op = \"wait\", cycles = {cycles}") }
    }

    /// Fails the run unless this read or fetch gives `data`.
    pub fn expect(self, data: &[u8]) -> Self {
        self.with_bytes("expect", data)
    }

    /// Fails the run unless this op ends with `outcome`, in place of `Ok`.
    pub fn status(self, outcome: Outcome) -> Self {
        self.with("status", format_args!("\"{outcome}\""))
    }

    /// Lets this op end in any way. A wait stays as it is.
    pub fn any_status(self) -> Self {
        if self.keys.starts_with("op = \"wait\"") { self } else { self.with("status", "\"any\"") }
    }
}

/// The op as a scenario file has it.
impl Display for Op {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{{ {} }}", self.keys)
    }
}

/// A scenario in the making. [`Scenario::machine`] and [`Scenario::fabric`] begin one.
#[derive(Clone, Debug, Default)]
pub struct ScenarioBuilder {
    keys: Vec<(String, String)>,
    messages: String,
    tables: String,
    software: Software,
}

impl ScenarioBuilder {
    /// Gives a key, such as `fabric.fifo_depth`, its value. One that is not TOML is text.
    pub fn set(mut self, key: &str, value: impl Display) -> Self {
        let value = value.to_string();
        let value = if toml::de::DeValue::parse(&value).is_ok() {
            value
        } else {
            toml::Value::String(value).to_string()
        };
        self.keys.retain(|(known, _)| known != key);
        self.keys.push((key.into(), value));
        self
    }

    /// Gives a node its program.
    pub fn node(self, node: usize, ops: impl IntoIterator<Item = Op>) -> Self {
        self.master(format_args!("node = {node}"), ops)
    }

    /// Gives I/O processor 0 or 1 of a cluster its program.
    pub fn io(self, cluster: usize, io: usize, ops: impl IntoIterator<Item = Op>) -> Self {
        self.master(format_args!("cluster = {cluster}\nio = {io}"), ops)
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

    fn master(mut self, who: impl Display, ops: impl IntoIterator<Item = Op>) -> Self {
        let ops: String = ops.into_iter().map(|op| format!("  {op},\n")).collect();
        let _ = write!(self.tables, "\n[[master]]\n{who}\nops = [\n{ops}]\n");
        self
    }

    /// Has a source of a bare fabric offer a message from cycle `at`.
    pub fn message(mut self, at: Cycle, from: usize, to: usize, packets: usize) -> Self {
        let _ = writeln!(self.messages, "  {{ at = {at}, from = {from}, to = {to}, packets = {packets} }},");
        self
    }

    /// Adds a fault. `keys` are the lines of its `[[fault]]` table.
    pub fn fault(mut self, keys: impl Display) -> Self {
        let _ = write!(self.tables, "\n[[fault]]\n{}\n", keys.to_string().trim());
        self
    }

    /// Checks the scenario.
    pub fn build(&self) -> Result<Scenario, Error> {
        Scenario::with_software(&self.to_string(), self.software.clone())
    }
}

/// The scenario as a file, which cannot hold async programs.
impl Display for ScenarioBuilder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.keys.iter().try_for_each(|(key, value)| writeln!(formatter, "{key} = {value}"))?;
        if !self.messages.is_empty() {
            writeln!(formatter, "fabric.messages = [\n{}]", self.messages)?;
        }
        if !self.software.is_empty() {
            writeln!(formatter, "# The programs that were given in Rust are not in this file.")?;
        }
        formatter.write_str(&self.tables)
    }
}
