//! What came of a suite's runs, and its verdict.

use std::collections::BTreeMap;
use std::fmt;

use multiplus_coverage::Coverage;
use multiplus_input::{Error, printable};
use multiplus_testbench::{Ending, PropertyKind, PropertyTally, Report, Rule, Testbench, Violation};
use serde::{Deserialize, Serialize};

/// Why a case has not passed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trouble {
    /// The rule or assertion that was broken, or a word for what else went wrong.
    pub rule: String,
    /// What was seen.
    pub detail: String,
    /// Whether it is bad input, and so no verdict.
    pub is_error: bool,
    /// The command that repeats it.
    pub replay: Option<String>,
    /// The file that has its last cycles.
    pub waveform: Option<String>,
    /// What a monitor or an assertion found, if it was in this process.
    #[serde(skip)]
    pub violation: Option<Violation>,
}

impl Trouble {
    fn new(rule: &str, detail: impl fmt::Display, is_error: bool) -> Self {
        Self {
            rule: rule.into(),
            detail: detail.to_string(),
            is_error,
            replay: None,
            waveform: None,
            violation: None,
        }
    }

    /// That of a run, unless it has passed.
    pub fn of(report: &Report) -> Option<Self> {
        let rule = match report.ending() {
            _ if report.passed() => return None,
            Ending::Violation(violation) => {
                let trouble = Self::new(&violation.name, violation, violation.rule == Rule::PropertyUsable);
                return Some(Self { violation: Some(violation.clone()), ..trouble });
            }
            Ending::Complete => "expected-violation",
            _ => "cycle-limit",
        };
        Some(Self::new(rule, report.verdict(), false))
    }
}

/// Its detail, and the lines that say how to look into it.
impl fmt::Display for Trouble {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let waveform = self.waveform.iter().map(|file| format!("waveform: {file}"));
        let replay = self.replay.iter().map(|command| format!("replay: {command}"));
        let lines = self.detail.lines().map(String::from).chain(waveform).chain(replay);
        out.write_str(&Vec::from_iter(lines.map(|line| printable(&line))).join("\n"))
    }
}

/// A scenario under one seed; or a file that does not load, or an assertion that says nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Case {
    /// Its place among the suite's runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<usize>,
    /// That of its scenario or assertion.
    pub name: String,
    /// None if it has not run.
    pub seed: Option<u64>,
    /// How many it ran for.
    pub cycles: u64,
    /// None if it has passed.
    pub failure: Option<Trouble>,
}

impl Case {
    /// A run that is over.
    pub fn of(run: usize, name: &str, seed: u64, report: &Report) -> Self {
        Self {
            run: Some(run),
            name: name.into(),
            seed: Some(seed),
            cycles: report.cycles(),
            failure: Trouble::of(report),
        }
    }

    /// One that cannot run.
    pub fn refused(run: usize, name: &str, error: &Error) -> Self {
        let failure = Some(Trouble::new("bad-input", error, true));
        Self { run: Some(run), name: name.into(), seed: None, cycles: 0, failure }
    }

    /// Its name and seed.
    pub fn title(&self) -> String {
        printable(&self.name) + &self.seed.map_or(String::new(), |seed| format!(", seed {seed}"))
    }
}

/// A property, summed over all runs.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Account {
    tally: PropertyTally,
    /// Whether its `only_with` allows for a suite that lacks its hardware.
    is_conditional: bool,
}

/// The results of a suite or a shard of one. It displays as `multiplus test` prints it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    /// A hash of all that decides the results, and how many runs the whole suite has.
    pub(crate) suite: String,
    pub(crate) runs: usize,
    /// In the order of their runs, once it is [closed](Self::close).
    pub cases: Vec<Case>,
    /// By name and wording, so that like properties of several files are one.
    properties: BTreeMap<String, Account>,
    /// That of all its runs, if they gathered any.
    #[serde(with = "as_text")]
    pub coverage: Option<Coverage>,
}

mod as_text {
    use multiplus_coverage::Coverage;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

    pub fn serialize<S: Serializer>(coverage: &Option<Coverage>, serializer: S) -> Result<S::Ok, S::Error> {
        coverage.as_ref().map(Coverage::to_text).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Coverage>, D::Error> {
        let text = Option::<String>::deserialize(deserializer)?;
        text.map(|text| Coverage::from_text(&text, "coverage").map_err(Error::custom)).transpose()
    }
}

impl Ledger {
    /// One with a single case that has not run.
    pub fn of_case(case: Case) -> Self {
        Self { cases: vec![case], ..Self::default() }
    }

    /// Runs a testbench as case number `run`, and if it `is_covered`, gathers its coverage.
    pub fn of_run(
        lab: &multiplus_sweep::Lab<'_>,
        (run, name): (usize, &str),
        bench: Testbench,
        is_covered: bool,
    ) -> Result<Self, multiplus_sweep::Stop> {
        let (seed, statements) = (bench.plan().seed, bench.plan().properties.clone());
        let (report, coverage) = crate::coverage::run_covered(lab, bench, is_covered)?;
        let accounts = statements.iter().zip(report.properties()).map(|(statement, tally)| {
            let wording = statement.wording();
            let text = Vec::from_iter(wording.property.split_whitespace()).join(" ");
            let key = format!("{:?} {} {:?} {text}", wording.kind, wording.name, wording.each);
            (key, Account { tally: tally.clone(), is_conditional: wording.only_with.is_some() })
        });
        Ok(Self {
            properties: accounts.collect(),
            coverage,
            ..Self::of_case(Case::of(run, name, seed, &report))
        })
    }

    /// Adds other runs. The order makes no difference.
    pub fn merge(&mut self, other: Self) {
        self.cases.extend(other.cases);
        other.coverage.into_iter().for_each(|more| self.coverage.get_or_insert_default().merge(more));
        for (key, more) in other.properties {
            let Some(Account { tally, .. }) = self.properties.get_mut(&key) else {
                self.properties.insert(key, more);
                continue;
            };
            let more = more.tally;
            tally.instances = tally.instances.saturating_add(more.instances);
            tally.triggered = tally.triggered.saturating_add(more.triggered);
            tally.pending = tally.pending.saturating_add(more.pending);
            tally.hits = tally.hits.saturating_add(more.hits);
            tally.absent = tally.absent.take().min(more.absent);
        }
    }

    /// Puts the cases in order. If they are a `whole` suite's, adds one that fails for each property that has
    /// checked nothing, and for the lack of any scenario.
    pub fn close(&mut self, is_whole: bool) {
        self.cases.retain(|case| case.run.is_some());
        self.cases.sort_by_key(|case| case.run);
        let mut idle = Vec::new();
        for Account { tally, is_conditional } in self.properties.values() {
            let has_failed =
                || self.cases.iter().flat_map(|case| &case.failure).any(|failure| failure.rule == tally.name);
            let trouble = match &tally.absent {
                Some(error) => {
                    Trouble::new("bad-input", format_args!("no scenario has its signals\n{error}"), true)
                }
                None if *is_conditional && tally.instances == 0 => continue,
                None if tally.kind == PropertyKind::Cover || tally.triggered > 0 || has_failed() => continue,
                None => Trouble::new(
                    "never-triggered",
                    "it never triggered in any run, so it has checked nothing",
                    false,
                ),
            };
            idle.push((format!("property {}", tally.name), trouble));
        }
        if self.cases.is_empty() {
            idle.push((
                "suite".into(),
                Trouble::new("no-scenario", "it has no scenario, so it has checked nothing", false),
            ));
        }
        let case = |(name, trouble)| Case { run: None, name, seed: None, cycles: 0, failure: Some(trouble) };
        self.cases.extend(idle.into_iter().filter(|_| is_whole).map(case));
    }

    /// How many cases have passed, and how many have not.
    pub fn score(&self) -> (usize, usize) {
        let failed = self.cases.iter().filter(|case| case.failure.is_some()).count();
        (self.cases.len() - failed, failed)
    }

    /// How many have no verdict.
    pub fn errors(&self) -> usize {
        self.cases.iter().flat_map(|case| &case.failure).filter(|failure| failure.is_error).count()
    }

    fn tallies(&self) -> Vec<PropertyTally> {
        self.properties.values().map(|account| account.tally.clone()).collect()
    }

    /// The results as one JSON object.
    pub fn to_json(&self) -> String {
        let (passed, failed) = self.score();
        let missed = self.coverage.as_ref().map(Coverage::missed);
        let object = serde_json::json!({
            "passed": failed == 0,
            "counts": { "passed": passed, "failed": failed },
            "cases": self.cases,
            "properties": self.tallies(),
            "missed": missed,
        });
        format!("{object:#}")
    }
}

impl fmt::Display for Ledger {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.properties.is_empty() {
            writeln!(out, "{}", PropertyTally::table(&self.tallies()))?;
        }
        self.coverage.iter().try_for_each(|coverage| writeln!(out, "{coverage}\n"))?;
        let mut by_rule = BTreeMap::<&str, Vec<_>>::new();
        for (case, failure) in self.cases.iter().filter_map(|case| Some((case, case.failure.as_ref()?))) {
            by_rule.entry(&failure.rule).or_default().push((case, failure));
        }
        for (rule, failures) in by_rule {
            writeln!(out, "{}: {} failed", printable(rule), failures.len())?;
            for (case, failure) in failures {
                writeln!(out, "  {}\n    {}", case.title(), failure.to_string().replace('\n', "\n    "))?;
            }
            writeln!(out)?;
        }
        let (passed, failed) = self.score();
        write!(out, "{passed} passed, {failed} failed")
    }
}
