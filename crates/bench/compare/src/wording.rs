//! The phrases that errors and reports share.

use multiplus_input::printable;

/// The most names that an error lists.
const LISTED: usize = 24;
/// The most of a user's word that an error repeats, in characters.
const EXCERPT: usize = 100;

/// A place in a dump. An FST has no lines.
pub(crate) fn place(name: &str, line: Option<u64>) -> String {
    line.map_or_else(|| name.into(), |line| format!("{name}:{line}"))
}

/// A user's word in backquotes, cut short if it is long.
pub(crate) fn quoted(word: impl AsRef<[u8]>) -> String {
    let word = word.as_ref();
    let shown = String::from_utf8_lossy(&word[..word.len().min(EXCERPT)]);
    format!("`{}{}`", printable(&shown), if word.len() > EXCERPT { "…" } else { "" })
}

/// A list of `names`, with those most like `wanted` first.
pub(crate) fn candidates<'a>(wanted: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let start = |name: &str| name.chars().take(EXCERPT).collect::<String>().to_ascii_lowercase();
    let wanted = start(wanted);
    let mut ranked: Vec<(f64, &str)> =
        names.into_iter().map(|name| (strsim::sorensen_dice(&wanted, &start(name)), name)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    ranked.dedup();
    let listed: Vec<String> = ranked.iter().take(LISTED).map(|(_, name)| quoted(name)).collect();
    match ranked.len() {
        0 => "none".into(),
        1..=LISTED => listed.join(", "),
        all => format!("{} and {} more", listed.join(", "), all - LISTED),
    }
}

/// A count with its noun, as in `1 cycle` or `2 cycles`.
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
