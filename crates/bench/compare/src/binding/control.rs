//! Finding the clock and the reset.

use multiplus_input::Error;

use super::binder::Binder;
use super::lookup;
use crate::dump::{Scope, Source};
use crate::wording::candidates;

/// The words that may stand beside `clk` or `rst` in a port's name.
const AFFIXES: [&str; 5] = ["i", "in", "io", "sys", "p"];
const LOW_AFFIXES: [&str; 4] = ["n", "ni", "b", "l"];
const CLOCKS: [&str; 5] = ["clk", "clock", "aclk", "sysclk", "ck"];
const RESETS: [&str; 6] = ["rst", "reset", "arst", "areset", "srst", "sreset"];

/// The reset line, which reads as high while it is active.
pub(crate) struct Reset {
    pub source: Source,
    pub is_active_low: bool,
}

fn words(name: &str) -> Vec<String> {
    let leaf = name.rsplit('.').next().unwrap_or(name).to_ascii_lowercase();
    leaf.split('_').filter(|word| !word.is_empty() && !AFFIXES.contains(word)).map(String::from).collect()
}

fn is_clock(name: &str) -> bool {
    matches!(&words(name)[..], [word] if CLOCKS.contains(&word.as_str()))
}

/// As in `rstn`, `resetb` and `nreset`.
fn is_low_reset(word: &str) -> bool {
    [word.strip_suffix(['n', 'b']), word.strip_prefix('n')].iter().flatten().any(|core| RESETS.contains(core))
}

fn is_reset_word(word: &str) -> bool {
    RESETS.contains(&word) || is_low_reset(word)
}

fn is_reset(name: &str) -> bool {
    let mut words = words(name);
    words.retain(|word| !LOW_AFFIXES.contains(&word.as_str()));
    matches!(&words[..], [word] if is_reset_word(word))
}

fn sounds_active_low(name: &str) -> bool {
    words(name).iter().any(|word| is_low_reset(word) || LOW_AFFIXES.contains(&word.as_str()))
}

/// The names of a scope's single wires that pass `test`, shortest first.
fn wires(scope: &Scope, test: impl Fn(&str) -> bool) -> Vec<&str> {
    let wires = scope.variables.iter().filter(|variable| variable.width == 1 && variable.is_logic);
    let mut names: Vec<&str> = wires.map(|variable| &*variable.name).filter(|name| test(name)).collect();
    names.sort_by_key(|name| name.len());
    names
}

impl Binder<'_> {
    /// The scope's own wire that passes `test`. A scope with no clock borrows from the nearest around
    /// it that has one.
    fn control(&self, test: fn(&str) -> bool) -> Option<String> {
        let has_clock = |scope: &Scope| !wires(scope, is_clock).is_empty();
        match wires(self.names.scope, test).first() {
            Some(&own) => Some(own.into()),
            None if has_clock(self.names.scope) || self.setup.get("clock").is_some() => None,
            None => {
                let outer =
                    lookup::around(self.names.header, self.names.scope).find(|scope| has_clock(scope))?;
                Some(format!("{}.{}", outer.path, wires(outer, test).first()?))
            }
        }
    }

    pub fn clock(&mut self) -> Result<Source, Error> {
        let clock = match (self.setup.get("clock"), self.control(is_clock)) {
            (Some(given), _) => self.find("the clock", &given.text, Some(given))?,
            (None, Some(name)) => self.find("the clock", &name, None)?,
            (None, None) => {
                return Err(self.error(format_args!(
                    "{} has no `clk` or `clock`; name it with --clock. Its single wires are: {}",
                    lookup::title(self.names.scope),
                    candidates("clk", wires(self.names.scope, |_| true))
                )));
            }
        };
        self.sized("the clock", &clock, 1)
    }

    pub fn reset(&mut self) -> Result<Option<Reset>, Error> {
        if self.setup.flag("no_reset") {
            return Ok(None);
        }
        let found = match (self.setup.get("reset"), self.control(is_reset)) {
            (Some(given), _) => self.find("the reset", &given.text, Some(given))?,
            (None, Some(name)) => self.find("the reset", &name, None)?,
            (None, None) => return self.no_reset().map(|()| None),
        };
        let mut source = self.sized("the reset", &found, 1)?;
        let is_inverted = source.name.starts_with('!');
        source.name = source.name.trim_start_matches('!').into();
        let is_active_low = match self.setup.text("reset_active") {
            Some(level) => level == "low",
            None => is_inverted || sounds_active_low(&source.name),
        };
        source.flips ^= u64::from(is_inverted != is_active_low);
        Ok(Some(Reset { source, is_active_low }))
    }

    /// Makes sure that a reset is not there under a name that cannot be relied on.
    fn no_reset(&self) -> Result<(), Error> {
        let likely = wires(self.names.scope, |name| words(name).iter().any(|word| is_reset_word(word)));
        let is_expected = self.setup.get("reset_active").is_some() || self.setup.flag("async_reset");
        if likely.is_empty() && !is_expected {
            return Ok(());
        }
        Err(self.error(format_args!(
            "{} has no `rst` or `reset`; give --reset or --no-reset. The candidates are: {}",
            lookup::title(self.names.scope),
            candidates("rst", if likely.is_empty() { wires(self.names.scope, |_| true) } else { likely })
        )))
    }
}
