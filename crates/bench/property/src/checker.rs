//! All the properties of a run.

use multiplus_input::Error;
use multiplus_machine::Machine;
use multiplus_rtl::{Cycle, Design, NEVER, Probe};
use serde::{Deserialize, Serialize};

use crate::automaton::attempts::PropertyStatus;
use crate::automaton::states::MOST_TIMERS;
use crate::binding::{Binding, Unbound, bind};
use crate::language::syntax::Clock;
use crate::signals::hierarchy::{Hierarchy, around, is_within};
use crate::signals::taps::Taps;
use crate::statement::{Kind, Statement};
use crate::watch::{Grief, Watch};

/// The scope in which a waveform has the properties.
const SCOPE: &str = "properties";
const MOST_INSTANCES: usize = 1_000_000;

/// What came of a property, summed over its instances.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PropertyTally {
    /// Its name.
    pub name: String,
    /// What it is for.
    pub kind: Kind,
    /// The scopes that it was checked in.
    pub instances: u64,
    /// The matches of its antecedent. For an assertion that has none, its attempts that have ended well or are open.
    pub triggered: u64,
    /// The attempts that are open.
    pub pending: u64,
    /// A cover's attempts that have matched.
    pub hits: u64,
    /// Why an [optional](Statement::optional) one has no instance.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub absent: Option<String>,
}

impl PropertyTally {
    /// A heading, and a line for each.
    pub fn table(all: &[Self]) -> String {
        let width = all.iter().map(|own| own.name.chars().count()).fold("property".len(), usize::max);
        let row = |name: &str, kind, [instances, triggered, pending, hits]: [String; 4]| {
            format!("{name:<width$} {kind:<6} {instances:>9} {triggered:>11} {pending:>9} {hits:>11}\n")
        };
        let rows = all.iter().map(|own| {
            let counts = [own.instances, own.triggered, own.pending, own.hits].map(|count| count.to_string());
            row(&own.name, if own.kind == Kind::Assert { "assert" } else { "cover" }, counts)
        });
        row("property", "kind", ["instances", "triggered", "pending", "hits"].map(String::from))
            + &String::from_iter(rows)
    }
}

/// An assertion that has failed, or a property that can be followed no further.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Breach {
    /// The property's name.
    pub name: String,
    /// The scope of its instance; without `each`, that which its signals share.
    pub scope: String,
    /// The cycle in which the attempt began. None if the property has outgrown the limits, and so has no verdict.
    pub since: Option<Cycle>,
    /// What was seen.
    pub detail: String,
    /// The full names of the instance's own signal, and of those that it reads.
    pub signals: Vec<String>,
}

#[derive(Debug)]
struct Instance {
    watch: usize,
    block: usize,
    scope: String,
    signals: Vec<String>,
}

/// Follows properties through a run of a design.
#[derive(Debug)]
pub struct Checker {
    statements: Vec<(Statement, Option<String>)>,
    taps: Taps,
    /// For each tap, the watches and their instances that read it.
    readers: Vec<smallvec::SmallVec<[(u32, u32); 2]>>,
    watches: Vec<Watch>,
    instances: Vec<Instance>,
    /// The instance that each block is. They go by scope, so that a waveform declares each scope once.
    blocks: Vec<usize>,
    /// The instances whose status has changed in the last sample.
    changed: Vec<usize>,
    has_begun: bool,
}

impl Checker {
    /// Finds the signals of the `statements` in a design that is at reset. If that has a `machine` in it, the
    /// masters are read as lanes.
    pub fn new(
        statements: &[Statement],
        design: &dyn Design,
        machine: Option<&Machine>,
    ) -> Result<Self, Error> {
        let paths = Vec::from_iter((0..design.blocks()).map(|block| design.path(block)));
        let hierarchy = Hierarchy::new(design, &paths);
        let (readers, watches, instances, changed) = Default::default();
        let taps = Taps::new(machine);
        let mut checker = Self {
            statements: Vec::new(),
            taps,
            readers,
            watches,
            instances,
            blocks: Vec::new(),
            changed,
            has_begun: false,
        };
        for statement in statements {
            let applies = statement.only_with.as_ref().is_none_or(|glob| hierarchy.has(glob));
            let (bindings, absence) = match if applies { bind(statement, &hierarchy) } else { Ok(Vec::new()) }
            {
                Ok(bindings) => (bindings, None),
                Err(Unbound::Absent(error)) if statement.is_optional => (Vec::new(), Some(error.to_string())),
                Err(Unbound::Absent(error) | Unbound::Refused(error)) => return Err(error),
            };
            bindings.into_iter().for_each(|binding| checker.add(statement, binding, design));
            if checker.instances.len() > MOST_INSTANCES {
                return Err(statement.error(
                    "each",
                    0,
                    &format!("a run has at most {MOST_INSTANCES} instances of properties"),
                ));
            }
            checker.statements.push((statement.clone(), absence));
        }
        checker.blocks = (0..checker.instances.len()).collect();
        checker.blocks.sort_by_key(|&instance| &checker.instances[instance].scope);
        checker
            .blocks
            .iter()
            .enumerate()
            .for_each(|(block, &instance)| checker.instances[instance].block = block);
        checker.taps.sample(design, machine, true, |_| {});
        checker.watches.iter_mut().for_each(|watch| watch.reset(&checker.taps.values));
        Ok(checker)
    }

    fn add(&mut self, statement: &Statement, binding: Binding<'_>, design: &dyn Design) {
        let (watch, extent, mut taps) =
            (self.watches.len(), [self.instances.len(), binding.instances.len()], Vec::new());
        for (instance, (scope, inputs)) in binding.instances.into_iter().enumerate() {
            for &input in &inputs {
                let tap = self.taps.tap(design, input);
                self.readers.resize(self.taps.values.len(), Default::default());
                self.readers[tap as usize].push((watch as u32, instance as u32));
                taps.push(tap);
            }
            self.instances.push(Instance {
                watch,
                block: 0,
                scope,
                signals: inputs.iter().map(|input| input.name()).collect(),
            });
        }
        let ratio = if binding.clock == Clock::Network { design.clock_phase().1.into() } else { 1 };
        let inputs = binding.inputs.iter().map(|&(name, (_, format))| (name.into(), format)).collect();
        self.watches.push(Watch::new(
            (self.statements.len(), statement),
            extent,
            ratio,
            inputs,
            binding.compiled,
            taps,
        ));
    }

    /// Takes the wires of `cycle`, and returns the first breach in it. Call it for each state of the wires
    /// from cycle 0 on, as for a waveform, and in the cycle of the [`alarm`](Self::alarm) at the latest.
    pub fn sample(&mut self, design: &dyn Design, machine: Option<&Machine>, cycle: Cycle) -> Option<Breach> {
        let Self { taps, readers, watches, changed, .. } = self;
        taps.sample(design, machine, !std::mem::replace(&mut self.has_begun, true), |tap| {
            readers[tap as usize]
                .iter()
                .for_each(|&(watch, instance)| watches[watch as usize].wake(instance as usize));
        });
        changed.clear();
        let (phase, mut first) = (u64::from(design.clock_phase().0), None);
        for watch in watches.iter_mut().filter(|watch| phase < watch.ratio) {
            let grief = watch.step(cycle * watch.ratio + phase, &taps.values, changed);
            first = first.or(grief.map(|(instance, grief)| (watch.first + instance, grief)));
        }
        first.map(|(instance, grief)| self.breach(instance, grief))
    }

    /// Whether an instance has turned to `MATCHED` in the last sample.
    pub fn has_new_match(&self) -> bool {
        self.changed.iter().any(|&instance| {
            let watch = &self.watches[self.instances[instance].watch];
            watch.statuses[instance - watch.first] == PropertyStatus::Matched
        })
    }

    /// The first cycle that must be sampled even if no signal changes.
    #[inline]
    pub fn alarm(&self) -> Cycle {
        let timed = self.watches.iter().filter(|watch| watch.alarm != NEVER);
        timed.map(|watch| watch.alarm >> watch.ratio.trailing_zeros()).min().unwrap_or(NEVER)
    }

    /// Ends the run after the last sample. Returns the first strong obligation that is still open.
    pub fn finish(&mut self) -> Option<Breach> {
        let mut unmet = self
            .watches
            .iter_mut()
            .filter_map(|watch| watch.finish().map(|(own, grief)| (watch.first + own, grief)));
        let (instance, grief) = unmet.next()?;
        self.changed.push(instance);
        Some(self.breach(instance, grief))
    }

    #[cold]
    fn breach(&self, number: usize, grief: Grief) -> Breach {
        let Instance { watch, scope, signals, .. } = &self.instances[number];
        let (watch, statement) = (&self.watches[*watch], self.statement_of(number));
        let text = statement.wording().property.split_whitespace().collect::<Vec<_>>().join(" ");
        let (since, what) = match grief {
            Grief::Fails(tick) => (Some(tick / watch.ratio), "fails"),
            Grief::Unmet(tick) => {
                (Some(tick / watch.ratio), "is strong, and still open at the end of the run")
            }
            Grief::TooLarge => (None, ""),
        };
        let seen = watch.seen(number - watch.first, &self.taps.values).join(", ");
        let detail = match since {
            Some(since) => format!(
                "the attempt that began in cycle {since} {what}\n  property: {text}\n  values: {seen}"
            ),
            None => format!(
                "an attempt has too many ways to go on, or over {MOST_TIMERS} deadlines at once; shorten the \
                 delays that follow a range\n  property: {text}"
            ),
        };
        let shared = || {
            let mut scopes = around(signals.first()?).rev();
            scopes.find(|scope| signals.iter().all(|signal| is_within(signal, scope)))
        };
        Breach {
            name: statement.wording().name.clone(),
            scope: if scope.is_empty() { shared().unwrap_or(multiplus_wave::TOP) } else { scope }.into(),
            since,
            detail: detail.split('\n').map(multiplus_input::printable).collect::<Vec<_>>().join("\n"),
            signals: self.signals_of(number),
        }
    }

    fn signals_of(&self, instance: usize) -> Vec<String> {
        let Instance { block, signals, .. } = &self.instances[instance];
        let own = format!("{}.{}", self.path(*block), self.statement_of(instance).signal_name());
        [own].into_iter().chain(signals.iter().cloned()).collect()
    }

    fn statement_of(&self, instance: usize) -> &Statement {
        &self.statements[self.watches[self.instances[instance].watch].statement].0
    }

    /// What has come of each statement so far.
    pub fn tallies(&self) -> Vec<PropertyTally> {
        let tally = |(place, (statement, absent)): (usize, &(Statement, Option<String>))| {
            let own = self.watches.iter().filter(|watch| watch.statement == place).flat_map(Watch::tallies);
            let (instances, [triggers, successes, pending]) =
                own.fold((0, [0_u64; 3]), |(instances, sums), more| {
                    (instances + 1, [0, 1, 2].map(|kind| sums[kind].saturating_add(more[kind])))
                });
            let (name, kind) = (statement.wording().name.clone(), statement.wording().kind);
            let triggered = match kind {
                Kind::Assert if !statement.lowered.has_antecedent => successes.saturating_add(pending),
                _ => triggers,
            };
            let hits = if kind == Kind::Cover { successes } else { 0 };
            PropertyTally { name, kind, instances, triggered, pending, hits, absent: absent.clone() }
        };
        self.statements.iter().enumerate().map(tally).collect()
    }

    /// The full name of each statement's own signal, and of those that it reads, in its first instance.
    pub fn first_signals(&self) -> Vec<(&str, Vec<String>)> {
        let firsts = self.watches.chunk_by(|a, b| a.statement == b.statement).map(|watches| watches[0].first);
        firsts
            .map(|first| (self.statement_of(first).wording().name.as_str(), self.signals_of(first)))
            .collect()
    }
}

/// Each instance is a block, with one signal.
impl Design for Checker {
    fn blocks(&self) -> usize {
        self.instances.len()
    }

    fn path(&self, block: usize) -> String {
        match self.instances[self.blocks[block]].scope.as_str() {
            "" => SCOPE.into(),
            scope => format!("{SCOPE}.{scope}"),
        }
    }

    fn probe(&self, block: usize, probe: &mut Probe) {
        let instance = self.blocks[block];
        let watch = &self.watches[self.instances[instance].watch];
        probe.details(|probe| {
            probe.named(self.statement_of(instance).signal_name(), watch.statuses[instance - watch.first])
        });
    }

    fn visit_active(&self, visit: &mut dyn FnMut(usize)) {
        self.changed.iter().for_each(|&instance| visit(self.instances[instance].block));
    }
}
