//! Bad input, with its place and cause.

use std::fmt;

/// The most of a user's line or value that an error repeats, in characters.
const EXCERPT: usize = 120;

/// Input that cannot be used, or a file that cannot be read or written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    place: String,
    cause: String,
    excerpt: Option<String>,
}

impl Error {
    /// An error at `place`: a file, a file and line, or a flag.
    pub fn new(place: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self { place: place.to_string(), cause: cause.to_string(), excerpt: None }
    }

    /// A file, a file and line, or a flag.
    pub fn place(&self) -> &str {
        &self.place
    }

    /// What is wrong there. Any further lines are indented by two spaces.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// That a file cannot be written.
    pub fn unwritable(place: impl fmt::Display, error: &std::io::Error) -> Self {
        Self::new(place, format_args!("cannot be written: {error}"))
    }

    /// That no `kind` of thing has the `name`, with the nearest of the `choices`.
    pub fn unknown<'a>(kind: &str, name: &str, choices: impl IntoIterator<Item = &'a str>) -> Self {
        Self::new(quoted(name), format_args!("no {kind} has this name; {}", suggest(name, choices)))
    }

    /// The same, with one more line, such as what was being done or what would help.
    pub fn within(&self, context: impl fmt::Display) -> Self {
        Self { cause: format!("{}\n  {context}", self.cause), ..self.clone() }
    }

    /// An error at byte `offset` of the file `name`, which shows that line.
    pub fn in_text(name: &str, text: &str, offset: usize, cause: impl fmt::Display) -> Self {
        let before = text.get(..offset).unwrap_or(text);
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let (line, column) = (before.matches('\n').count() + 1, before[start..].chars().count());
        let hidden = column.saturating_sub(EXCERPT * 2 / 3);
        let shown: String =
            text[start..].lines().next().unwrap_or_default().chars().skip(hidden).take(EXCERPT).collect();
        let excerpt =
            format!("{line:>5} | {}\n{:>5} | {}^", shown.replace('\t', " "), "", " ".repeat(column - hidden));
        Self { excerpt: Some(excerpt), ..Self::new(format_args!("{name}:{line}:{}", column + 1), cause) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A cause may go on in indented lines, which cannot pass for another message.
        let cause: Vec<String> = self.cause.split("\n  ").map(printable).collect();
        write!(formatter, "{}: {}", printable(&self.place), cause.join("\n  "))?;
        self.excerpt
            .iter()
            .flat_map(|excerpt| excerpt.lines())
            .try_for_each(|line| write!(formatter, "\n{}", printable(line)))
    }
}

impl std::error::Error for Error {}

/// Users' text on one line, without the control characters that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// A user's word in backquotes, cut short if it is long.
pub fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(EXCERPT / 2).collect();
    format!(
        "`{}{}`",
        printable(&shown.replace(['\n', '\t'], " ")),
        if shown.len() < text.len() { "…" } else { "" }
    )
}

/// The choice that `word` is most like, and the whole list.
pub fn suggest<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    let word: String = word.chars().take(EXCERPT).collect();
    let choices: Vec<&str> = choices.into_iter().collect();
    // Jaro's measure sees no likeness in two letters of a short word that have changed places.
    let is_slip = |choice: &str| word.len() > 2 && strsim::osa_distance(&word, choice) == 1;
    let likeness =
        |choice: &str| strsim::jaro_winkler(&word, choice).max(if is_slip(choice) { 0.8 } else { 0.0 });
    let scored = choices.iter().map(|choice| (likeness(choice), choice));
    let all = if choices.is_empty() { "none".into() } else { choices.join(", ") };
    match scored.filter(|(likeness, _)| *likeness > 0.7).max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((_, nearest)) => format!("did you mean `{nearest}`? The choices are: {all}"),
        None => format!("the choices are: {all}"),
    }
}

/// A word as a shell reads it back unchanged.
pub fn shell_word(word: &str) -> String {
    let is_plain = !word.is_empty()
        && word.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-+=.,/:".contains(letter));
    if is_plain {
        word.into()
    } else {
        let quoted = |letter: char| match letter {
            '\'' => r"'\''".into(),
            // Not as itself, which a terminal would obey.
            _ if letter.is_control() => {
                format!(
                    "'$'{}''",
                    letter.to_string().bytes().map(|byte| format!("\\{byte:03o}")).collect::<String>()
                )
            }
            _ => letter.to_string(),
        };
        format!("'{}'", word.chars().map(quoted).collect::<String>())
    }
}
