//! Whether a conclusion stands when we choose otherwise where the papers are silent.

use std::fmt;

use multiplus_catalogue::ScenarioBuilder;
use multiplus_sweep::{Page, Row, Stop, Table, Verdict, row};

/// One of our choices, and another value for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Choice(pub &'static str, pub usize);

impl Choice {
    /// Every choice as the study has it.
    pub const OURS: Self = Self("", 0);

    /// The other value, if this is the choice of `key`.
    pub fn of(self, key: &str) -> Option<usize> {
        (self.0 == key).then_some(self.1)
    }

    /// The scenario with this choice, which is of one of its keys.
    pub fn on(self, scenario: ScenarioBuilder) -> ScenarioBuilder {
        if self == Self::OURS { scenario } else { scenario.set(self.0, self.1) }
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::OURS => formatter.write_str("ours"),
            Self(key, value) => write!(formatter, "{key}={value}"),
        }
    }
}

/// One experiment under our choices, and then with each of them changed in turn.
pub(crate) struct Trials<T>(Vec<(Choice, T)>);

impl<T> Trials<T> {
    pub fn run(others: &[Choice], mut measure: impl FnMut(Choice) -> Result<T, Stop>) -> Result<Self, Stop> {
        let all = [Choice::OURS].iter().chain(others).map(|&choice| Ok((choice, measure(choice)?)));
        all.collect::<Result<_, _>>().map(Self)
    }

    /// The trial of one of its choices.
    pub fn under(&self, choice: Choice) -> &T {
        &self.0.iter().find(|trial| trial.0 == choice).expect("it was tried").1
    }

    /// Answers a question from each trial, and says whether the answer stands. `read` gives an
    /// answer and the figures behind it.
    pub fn judge(&self, page: &mut Page, question: impl fmt::Display, read: impl Fn(&T) -> (String, Row)) {
        let (mut table, mut answers) = (Table::default(), Vec::new());
        for (choice, trial) in &self.0 {
            let (answer, figures) = read(trial);
            let named = row!["choice" => choice.to_string(), "answer" => answer.as_str()];
            for (figure, value) in figures.clone() {
                let cells = [row!["question" => question.to_string()], named.clone()].concat();
                page.choices.push([cells, row!["figure" => figure, "value" => value]].concat());
            }
            table.push([named, figures].concat());
            answers.push((choice, answer));
        }
        let ours = &answers[0].1;
        let (same, other): (Vec<_>, Vec<_>) = answers[1..].iter().partition(|(_, answer)| answer == ours);
        let mut keys: Vec<&str> = other.iter().map(|(choice, _)| choice.0).collect();
        keys.dedup();
        let (verdict, standing) = match keys[..] {
            [] => (Verdict::Holds, "This stands.".into()),
            _ => (Verdict::Partly, format!("This depends on our choice of {}.", listed(keys))),
        };
        let changes = other.iter().map(|(choice, answer)| format!("With {choice}: {answer}."));
        let kept = format!("It is the same with {}.", listed(same.iter().map(|(choice, _)| choice)));
        let evidence: Vec<_> = changes.chain((!same.is_empty()).then_some(kept)).collect();
        page.conclusion(
            format_args!("{question} {}. {standing}", capitalised(ours)),
            verdict,
            evidence.join(" "),
        );
        page.text(question);
        page.table(&table);
    }
}

/// The heading under which a page has the tables of its trials.
pub(crate) fn introduce(page: &mut Page, how: impl fmt::Display) {
    page.heading("Against our own choices");
    page.text(format_args!(
        "Where the papers are silent we chose, and here one choice changes at a time. {how}"
    ));
}

/// With commas, or "none".
pub(crate) fn listed(items: impl IntoIterator<Item = impl fmt::Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { "none".into() } else { items.join(", ") }
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub(crate) fn yes_or_no(holds: bool) -> String {
    if holds { "yes" } else { "no" }.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_stands_only_if_no_choice_changes_it() {
        let others = [Choice("depth", 2), Choice("depth", 64), Choice("pause", 8)];
        let trials = Trials::run(&others, |choice| Ok(choice.of("depth").unwrap_or(16))).unwrap();
        let mut page = Page::new("", "");
        trials.judge(&mut page, "Even?", |&depth| (yes_or_no(depth % 2 == 0), row!["depth" => depth]));
        trials.judge(&mut page, "Deep?", |&depth| (yes_or_no(depth > 8), row!["depth" => depth]));
        assert_eq!(
            page.summary.trim(),
            "Even? Yes. This stands.\n  It is the same with depth=2, depth=64, pause=8.\n\n\
             Deep? Yes. This depends on our choice of depth.\n  \
             With depth=2: no. It is the same with depth=64, pause=8."
        );
        assert!(page.choices.to_csv().contains("\nDeep?,depth=2,no,depth,2,"));
    }
}
