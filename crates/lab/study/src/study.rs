//! Ready experiments.

use multiplus_sweep::{Document, Lab, Page, Stop, Table, Workers};
use multiplus_testbench::Error;

use crate::{buffers, crossbar, future_versions, mailbox, patterns, pvm, switching};

const ALL: &[Study] = &[
    Study {
        name: "patterns",
        about: "Each traffic pattern on 128 ports: where it saturates, against its busiest link.",
        run: patterns::run,
    },
    Study {
        name: "future-versions",
        about: "Bronstein's three proposals on the full machine, alone and together: which pays?",
        run: future_versions::run,
    },
    Study {
        name: "switching",
        about: "Kitajima and Navaux's strategies, as models and as hardware: was wormhole the right choice?",
        run: switching::run,
    },
    Study {
        name: "buffers",
        about: "Tamir and Frazier's buffers at equal storage: was a FIFO on each output the right one?",
        run: buffers::run,
    },
    Study {
        name: "crossbar",
        about: "Liu's programmed crossbar at 8, 64 and 1024 ports, against the n-cube and the paper's formulas.",
        run: crossbar::run,
    },
    Study {
        name: "pvm",
        about: "PM-PVM's three designs, from 2 tasks to 1024: which findings of Santos and Aude carry over?",
        run: pvm::run,
    },
    Study {
        name: "mailbox",
        about: "DECK mailboxes against raw DMA, from 1 byte to 1 MiB: where does each class of message win?",
        run: mailbox::run,
    },
];

/// An experiment that comes with the program.
#[derive(Clone, Copy, Debug)]
pub struct Study {
    name: &'static str,
    about: &'static str,
    /// Gives the rows of results.csv, and report.html.
    run: fn(&Lab<'_>) -> Result<(Table, Page), Stop>,
}

/// What a study found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Findings {
    /// Its conclusions, as text.
    pub summary: String,
    /// `results.csv`, `choices.csv`, `report.html`, and each figure as SVG.
    pub documents: Vec<Document>,
}

impl Study {
    /// All of them.
    pub fn all() -> &'static [Self] {
        ALL
    }

    /// The one called `name`.
    pub fn named(name: &str) -> Result<Self, Error> {
        let study = ALL.iter().find(|study| study.name.eq_ignore_ascii_case(name));
        study.copied().ok_or_else(|| Error::unknown("study", name, ALL.iter().map(|study| study.name)))
    }

    /// Its name.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// A line on what it asks.
    pub fn about(self) -> &'static str {
        self.about
    }

    fn maker(self) -> String {
        format!("study {}", self.name)
    }

    /// Whether `html` is a report of this study.
    pub fn has_written(self, html: &str) -> bool {
        html.contains(&Page::signature(&self.maker()))
    }

    /// Runs it. A `quick` one is smaller, and so rougher.
    pub fn run(self, workers: Workers<'_>, quick: bool) -> Result<Findings, Stop> {
        let (table, mut page) = (self.run)(&Lab::new(workers, quick))?;
        if quick {
            page.finding("This is the quick form, with smaller and fewer runs than the full one.");
        }
        let tables = [("results.csv".into(), table.to_csv()), ("choices.csv".into(), page.choices.to_csv())];
        let documents = tables.into_iter().chain(page.documents(&self.maker()));
        Ok(Findings { documents: documents.collect(), summary: page.summary })
    }
}
