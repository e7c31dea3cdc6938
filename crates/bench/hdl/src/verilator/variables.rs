//! The ports, parameters and inner signals of a model, and where its state has them.

use std::collections::BTreeMap;

use super::library::Model;
use super::translate::Translation;

/// A memory with more words than this is left out of waveforms.
const MOST_WORDS: usize = 64;
/// What Verilator calls the scope of the ports, and the model around the top module.
const PORTS: &str = "TOP.TOP";
const MODEL: &str = "TOP.";

/// A vector of bits, or one word of an array.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Variable {
    /// Within the top module, with dots after scopes and any index in brackets.
    pub name: String,
    pub is_input: bool,
    pub offset: usize,
    pub width: usize,
    /// Its outermost packed range.
    pub range: (i64, i64),
}

impl Variable {
    /// Its name and ranges, as a dump would declare it.
    pub fn reference(&self) -> String {
        let Self { name, width, range: (left, right), .. } = self;
        match width / (left.abs_diff(*right) as usize + 1) {
            _ if *width == 1 => name.clone(),
            1 => format!("{name}[{left}:{right}]"),
            element => format!("{name}[{left}:{right}][{}:0]", element - 1),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Variables {
    /// The top module's name.
    pub top: String,
    pub ports: Vec<Variable>,
    /// Those of the top module.
    pub parameters: BTreeMap<String, u64>,
    /// All else, without the top module's ports.
    pub inner: Vec<Variable>,
}

/// A member of the C++ that the model describes wrongly.
enum Misfit {
    /// An array of so many single bits, which version 5.006 gives as a vector.
    Bits(usize),
    /// A queue, a string or the like.
    Opaque,
}

/// The misfits that a header declares, by the end of their paths.
fn misfits(header: &str) -> impl Iterator<Item = (String, Misfit)> {
    header.lines().filter_map(|line| {
        let line = line.trim().strip_suffix(';')?;
        let (name, misfit) = if let Some(rest) = line.strip_prefix("VlUnpacked<CData/*0:0*/, ") {
            let (count, name) = rest.split_once("> ")?;
            (name, Misfit::Bits(count.parse().ok()?))
        } else if ["VlQueue<", "VlAssocArray<", "VlClassRef<", "std::string ", "double "]
            .iter()
            .any(|kind| line.contains(kind))
        {
            (line.rsplit(' ').next()?, Misfit::Opaque)
        } else {
            return None;
        };
        let decoded = [("__DOT__", "."), ("__BRA__", "["), ("__KET__", "]"), ("__05F", "_"), ("__SYM__", "")];
        Some((decoded.iter().fold(format!(".{name}"), |name, (code, text)| name.replace(code, text)), misfit))
    })
}

impl Variables {
    pub fn of(model: &mut Model, translation: &Translation) -> Self {
        let headers = translation.code.iter().filter(|(name, _)| name.ends_with(".h"));
        let misfits: Vec<_> = headers.flat_map(|(_, text)| misfits(text)).collect();
        let mut variables = Self::parse(&model.describe(), model.size(), &misfits);
        for port in &mut variables.ports {
            let declared = translation.ranges.get(port.name.split('[').next().unwrap_or_default());
            port.range = declared.copied().unwrap_or(port.range);
        }
        variables
    }

    /// A line has a scope, a name, a role, an offset or a parameter's value, the bytes of a word, a packed range
    /// and a width. That of an array goes on with its lowest index and its length.
    fn parse(description: &str, size: usize, misfits: &[(String, Misfit)]) -> Self {
        let lines: Vec<Vec<&str>> = description.lines().map(|line| line.split('\t').collect()).collect();
        let names_in = |scope: &str| {
            Vec::from_iter(lines.iter().filter(|line| line[0] == scope).filter_map(|line| line.get(1)))
        };
        // Packages are scopes beside the top module, which is the one that has the ports.
        let (ports, scopes) = (names_in(PORTS), lines.iter().map(|line| line[0]));
        let top = scopes.filter(|&scope| scope != PORTS && scope.matches('.').count() == 1);
        let top = top
            .max_by_key(|scope| names_in(scope).iter().filter(|name| ports.contains(name)).count())
            .unwrap_or(PORTS);
        let mut variables = Self { top: top.trim_start_matches(MODEL).into(), ..Self::default() };
        for line in &lines {
            let [scope, name, role, place, numbers @ ..] = &line[..] else { continue };
            let numbers: Vec<i64> = numbers.iter().filter_map(|number| number.parse().ok()).collect();
            let (Ok(place), &[bytes, left, right, width, ref array @ ..]) =
                (place.parse::<u64>(), &numbers[..])
            else {
                continue;
            };
            let is_port = *scope == PORTS;
            let Some(inner) = (if is_port { Some("") } else { scope.strip_prefix(top) }) else { continue };
            if *role == "parameter" {
                variables.parameters.extend(inner.is_empty().then(|| (name.to_string(), place)));
                continue;
            }
            if !is_port
                && (inner.is_empty() && ports.contains(&name) || !inner.is_empty() && !inner.starts_with('.'))
            {
                continue;
            }
            let path = format!("{top}{inner}.{name}");
            let misfit = misfits.iter().find(|(end, _)| path.ends_with(end)).map(|(_, misfit)| misfit);
            let (range, width, bytes, words) = match (misfit, array) {
                (Some(Misfit::Opaque), _) => continue,
                (Some(&Misfit::Bits(count)), []) if count as i64 == width => {
                    ((0, 0), 1, 1, Some((left.min(right), count)))
                }
                (_, &[first, count]) => ((left, right), width, bytes as usize, Some((first, count as usize))),
                _ => ((left, right), width, bytes as usize, None),
            };
            let (first, count) = words.unwrap_or((0, 1));
            // A field is read eight bytes at a time.
            let fits = place.checked_add((bytes * count + 8) as u64).is_some_and(|end| end <= size as u64);
            if !fits || count > MOST_WORDS || width as usize > 8 * bytes {
                continue;
            }
            let name = format!("{inner}.{}", name.trim_start_matches('\\').trim());
            let list = if is_port { &mut variables.ports } else { &mut variables.inner };
            list.extend((0..count).map(|word| Variable {
                name: words.map_or(name[1..].into(), |_| format!("{}[{}]", &name[1..], first + word as i64)),
                is_input: *role == "input",
                offset: place as usize + bytes * word,
                width: width as usize,
                range,
            }));
        }
        variables
    }
}
