//! A whole sweep as results.csv and report.html.

use multiplus_testbench::Saturation;

use crate::page::{Document, Page};
use crate::plan::{Level, OTHER_RULES, Plan};
use crate::plots;
use crate::plotting::Plotting;
use crate::portrait::{Portrait, Setting};
use crate::store::{Record, Runs};
use crate::table::{Table, rounded};
use crate::whole::{Whole, remark};

const MOST_FAILURES: usize = 5;

/// The results of a complete sweep.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Results {
    /// The main columns, as text.
    pub summary: String,
    /// What a reader must know of how they came about.
    pub remarks: Vec<String>,
    /// How many runs failed, if any did, in a sentence.
    pub tally: Option<String>,
    /// For the first of those: why, and the arguments of `multiplus run SCENARIO` that make the run again.
    pub failures: Vec<(String, Vec<String>)>,
    /// `results.csv`, `report.html`, each figure as SVG, and the journal of all runs.
    pub documents: Vec<Document>,
}

impl Results {
    pub(crate) fn of(plan: &Plan, runs: &Runs, plotting: &Plotting) -> Self {
        let whole = Whole::new(plan, runs);
        let mut table = Table::default();
        (0..plan.points()).for_each(|point| table.push(whole.row(point)));
        let failed = || whole.records.iter().flatten().filter(|record| !record.sample.passed);
        let failure = |record: &&Record| (record.failure.clone().unwrap_or_default(), whole.replay(record));
        let failures: Vec<_> = failed().take(MOST_FAILURES).map(failure).collect();
        let tally = match (failed().count(), whole.records.iter().map(Vec::len).sum::<usize>()) {
            (0, _) => None,
            (count @ ..=MOST_FAILURES, all) => Some(format!("{count} of {all} runs failed.")),
            (count, all) => Some(format!(
                "{count} of {all} runs failed. The first {MOST_FAILURES} are shown, and runs.jsonl has each `failure`."
            )),
        };
        let (summary, remarks) = (table.to_text(plan.axes.len() + 5), whole.remarks());
        let documents = vec![runs.whole_journal(plan), ("results.csv".into(), table.to_csv_of(plan.format))];
        let mut results = Self { summary, remarks, tally, failures, documents };
        results.documents.extend(whole.page(&table, &results, plotting).documents("sweep"));
        results
    }
}

impl Whole<'_> {
    fn replay(&self, record: &Record) -> Vec<String> {
        let plan = self.plan;
        let settings = plan.settings.iter().cloned().chain(plan.keys_of(record.run / plan.seeds));
        let settings =
            settings.chain([format!("seed={}", record.seed)]).flat_map(|one| ["--set".into(), one]);
        let check = (plan.check == Some(Level::Full)).then(|| ["--check", "full"].map(String::from));
        let blocks = plan.replaced_at(record.run / plan.seeds).map(|replaced| replaced.arguments.clone());
        settings.chain(check.into_iter().flatten()).chain(blocks.into_iter().flatten()).collect()
    }

    fn remarks(&self) -> Vec<String> {
        let (plan, mut remarks) = (self.plan, Vec::new());
        remarks.extend(plan.replaced.iter().map(|blocks| {
            format!(
                "Blocks are replaced: {}",
                blocks.arguments.join(" ").replace(char::is_control, "\u{fffd}")
            )
        }));
        if !plan.is_current() {
            remarks.push(format!(
                "This sweep has format {}: {OTHER_RULES}, and did not record their --check. Its figures and labels \
                 are that release's; sweep into a new folder for this one's.",
                plan.format
            ));
        }
        let open = self.points.iter().filter(|point| point.saturation() == Saturation::Inconclusive).count();
        if open > 0 {
            remarks.push(format!(
                "Saturation is inconclusive at {open} of {} points. Longer runs or more seeds may decide it.",
                plan.points()
            ));
        }
        if let Some(goal) = plan.goal {
            let (percent, cap) = (rounded(goal.precision.percent(), 6), plan.seeds);
            let loose = (0..plan.points()).filter(|&point| self.is_precise(point) == Some(false)).count();
            let outcome = match loose {
                0 if (0..plan.points()).any(|point| self.is_precise(point).is_none()) => {
                    "A point whose `precise` is empty has no latency to judge.".into()
                }
                0 => "No point fell short of that.".into(),
                _ => format!(
                    "{loose} of {} points fell short, and have `precise` false; sweep into a new folder with a higher --max-seeds.",
                    plan.points()
                ),
            };
            remarks.push(format!(
                "Seeds were added until the 95% interval of each mean latency was within ±{percent}%, from {} up to a cap of {cap}. {outcome}",
                goal.least
            ));
        }
        remarks
    }

    fn page(&self, table: &Table, results: &Results, plotting: &Plotting) -> Page {
        let (plan, unit) = (self.plan, self.unit());
        let mut page = Page::new(
            format_args!("Sweep of {}", plan.name),
            format_args!(
                "Points: {}. Seeds for each: {}. Check level: {}. Load is in {unit}, and latency in cycles of 40 ns, from when a \
                 message or op is offered to its end.",
                plan.points(),
                plots::seeds(self),
                plan.check.map_or("not recorded", Level::name)
            ),
        );
        plan.displaced
            .iter()
            .chain(&results.remarks)
            .chain(&results.tally)
            .for_each(|text| page.finding(text));
        for (why, arguments) in &results.failures {
            page.finding(format_args!("With {}: {why}", arguments.join(" ")));
        }
        plots::draw(self, plotting, &mut page);
        let scale = Portrait::common_scale(
            self.records.iter().flatten().filter_map(|record| record.portrait.as_ref()),
        );
        for record in self.records.iter().flatten() {
            let (Some(portrait), point) = (&record.portrait, record.run / plan.seeds) else { continue };
            let state = remark(record.sample.saturation());
            page.heading(format_args!("{} seed={}{state}", plan.settings_of(point).join(" "), record.seed));
            let run =
                [plots::subject(plan), plan.settings_of(point).join(", "), format!("seed {}", record.seed)];
            let run = Vec::from_iter(run.into_iter().filter(|words| !words.is_empty())).join("; ");
            portrait.draw(&mut page, &Setting { prefix: &format!("point-{point}-"), run: &run, scale });
        }
        page.heading("Results");
        page.table(table);
        page.heading("Scenario");
        page.verbatim(crate::portrait::scenario_text(&plan.scenario, &plan.settings));
        page
    }
}
