//! A report as one HTML file that needs nothing else.

use std::fmt::{Display, Write};

use crate::table::{Cell, Table};

/// A page shows this many rows of a table; results.csv has them all.
const MOST_ROWS: usize = 500;

/// A file of results: its name, and what it holds.
pub type Document = (String, String);

/// What became of a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It is so in every case.
    Holds,
    /// It is so in some.
    Partly,
    /// It is so in none.
    Fails,
}

impl Verdict {
    /// Of a claim that was tested once.
    pub fn of(holds: bool) -> Self {
        if holds { Self::Holds } else { Self::Fails }
    }

    /// Of a claim that was tested in several cases.
    pub fn of_cases(cases: impl IntoIterator<Item = bool>) -> Self {
        let verdicts = cases.into_iter().map(Self::of);
        verdicts.reduce(|a, b| if a == b { a } else { Self::Partly }).unwrap_or(Self::Fails)
    }

    /// As it follows a claim in a sentence.
    pub fn words(self) -> &'static str {
        ["holds", "holds in part", "does not hold"][self as usize]
    }
}

/// Text as HTML and SVG show it unchanged. XML allows no control characters.
pub(crate) fn escaped(text: impl Display) -> String {
    let text = text.to_string().replace(|letter: char| letter.is_control() && letter != '\n', "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// A page that is written from top to bottom. All that it is given is plain text.
#[derive(Clone, Debug, Default)]
pub struct Page {
    title: String,
    claims: String,
    body: String,
    figures: Vec<Document>,
    /// The claims as a terminal shows them.
    pub summary: String,
    /// The figures on which a study's conclusions stand or fall, for choices.csv.
    pub choices: Table,
}

impl Page {
    /// `about` is the first paragraph.
    pub fn new(title: impl Display, about: impl Display) -> Self {
        let (claims, summary) = (format!("<p>{}</p>\n", escaped(about)), format!("{title}\n"));
        Self { title: escaped(title), claims, summary, ..Self::default() }
    }

    /// Adds to the findings at the top of the page, which the command also prints.
    pub fn claim(&mut self, claim: impl Display, verdict: Verdict, evidence: impl Display) {
        self.conclusion(format_args!("{claim}: {}", verdict.words()), verdict, evidence);
    }

    /// The same, with a headline that has its own words for the verdict.
    pub fn conclusion(&mut self, headline: impl Display, verdict: Verdict, evidence: impl Display) {
        let class = ["holds", "partly", "fails"][verdict as usize];
        let _ = writeln!(self.summary, "\n{headline}\n  {evidence}");
        let (headline, evidence) = (escaped(headline), escaped(evidence));
        let _ = writeln!(self.claims, "<p class=\"claim {class}\"><b>{headline}</b><br>{evidence}</p>");
    }

    /// The same, for a finding that tests nobody's claim.
    pub fn finding(&mut self, text: impl Display) {
        let _ = writeln!(self.summary, "\n{text}");
        let _ = writeln!(self.claims, "<p class=\"claim\">{}</p>", escaped(text));
    }

    /// Begins a section.
    pub fn heading(&mut self, text: impl Display) {
        let _ = writeln!(self.body, "<h2>{}</h2>", escaped(text));
    }

    /// Adds a paragraph.
    pub fn text(&mut self, text: impl Display) {
        let _ = writeln!(self.body, "<p>{}</p>", escaped(text));
    }

    /// Puts the next figure at the left.
    pub fn new_row(&mut self) {
        self.body += "<div></div>\n";
    }

    /// Text whose lines and spaces are kept.
    pub fn verbatim(&mut self, text: impl Display) {
        let _ = writeln!(self.body, "<pre>{}</pre>", escaped(text.to_string().replace('\t', "  ")));
    }

    /// A picture that displays as SVG, such as a [`Chart`](crate::picture::Chart). It is also
    /// saved, as `NAME.svg`. Neighbouring charts sit side by side.
    pub fn figure(&mut self, name: &str, picture: impl Display, caption: impl Display) {
        let (svg, caption) = (picture.to_string(), escaped(caption));
        let _ = writeln!(self.body, "<figure id=\"{name}\">{svg}<figcaption>{caption}</figcaption></figure>");
        self.figures.push((format!("{name}.svg"), svg));
    }

    /// Adds a table, or the first rows of a long one.
    pub fn table(&mut self, table: &Table) {
        self.body += "<div class=\"scroll\"><table>\n<tr>";
        self.body.extend(table.columns().iter().map(|column| format!("<th>{}</th>", escaped(column))));
        for row in table.rows().take(MOST_ROWS) {
            self.body += "</tr>\n<tr>";
            self.body.extend(row.map(|cell| match cell {
                Cell::Text(text) => format!("<td class=\"text\">{}</td>", escaped(text)),
                number => format!("<td>{number:.4}</td>"),
            }));
        }
        self.body += "</tr>\n</table></div>\n";
        if table.rows().len() > MOST_ROWS {
            self.text(format_args!("These are the first {MOST_ROWS} rows of {}.", table.rows().len()));
        }
    }

    /// The line of a page that says what made it.
    pub fn signature(maker: &str) -> String {
        format!("<meta name=\"generator\" content=\"multiplus {maker}\">")
    }

    /// The page as `report.html`, and then its figures. `maker` is the command that made it.
    pub fn documents(&self, maker: &str) -> Vec<Document> {
        let (Self { title, claims, body, .. }, style) = (self, include_str!("page.css"));
        let html = format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n{}\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <link rel=\"icon\" href=\"data:,\">\n<title>{title}</title>\n<style>\n{style}</style>\n</head>\n\
             <body>\n<h1>{title}</h1>\n{claims}{body}</body>\n</html>\n",
            Self::signature(maker)
        );
        std::iter::once(("report.html".into(), html)).chain(self.figures.iter().cloned()).collect()
    }
}
