//! The lines of lackey's and Dinero's traces.

use multiplus_input::quoted;

use crate::reference::{Reference, Use};

/// No instruction moves more.
const MOST_BYTES: u64 = 4096;

/// How a trace is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TraceFormat {
    /// That of `valgrind --tool=lackey --trace-mem=yes`.
    Lackey,
    /// Dinero's `din`, and the extended form that has letters and sizes.
    Dinero,
}

/// What a line says.
pub(crate) enum Said {
    Nothing,
    Reference(Reference),
    /// One of `din`, after whose address comes what Dinero takes for a comment.
    Remarked(Reference),
}

fn number(digits: &[u8], radix: u32) -> Option<u64> {
    let digits = match digits {
        [b'0', b'x' | b'X', rest @ ..] if radix == 16 => rest,
        _ => digits,
    };
    let add = |number: u64, &digit| {
        number.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into())
    };
    digits.iter().try_fold(0, add).filter(|_| !digits.is_empty())
}

fn sized(kind: Use, first: u64, size: Option<u64>) -> Result<Reference, &'static str> {
    let size =
        size.filter(|size| (1..=MOST_BYTES).contains(size)).ok_or("its size must be from 1 to 4096 bytes")?;
    Ok(Reference { kind, first, last: first.checked_add(size - 1).ok_or("it reaches beyond 64 bits")? })
}

fn whole_cache(kind: Use) -> Reference {
    Reference { kind, first: 0, last: u64::MAX }
}

fn lackey<'a>(
    label: &[u8],
    address: Result<u64, &'static str>,
    mut rest: impl Iterator<Item = &'a [u8]>,
) -> Result<Said, &'static str> {
    let kind = match label {
        b"I" | b"i" => Use::Fetch,
        b"L" | b"l" => Use::Load,
        b"S" | b"s" => Use::Store,
        b"M" | b"m" => Use::Modify,
        b"SB" => return address.map(|_| Said::Nothing),
        _ => {
            return Err(
                "it must begin with I, L, S or M; valgrind's --log-file keeps a program's own output apart",
            );
        }
    };
    let reference = sized(kind, address?, rest.next().and_then(|size| number(size, 10)))?;
    rest.next().map_or(Ok(Said::Reference(reference)), |_| Err("something follows its size"))
}

fn dinero<'a>(
    label: &[u8],
    address: Result<u64, &'static str>,
    mut rest: impl Iterator<Item = &'a [u8]>,
) -> Result<Said, &'static str> {
    let kind = match label {
        b"0" | b"3" | b"r" | b"R" | b"m" | b"M" => Use::Load,
        b"1" | b"w" | b"W" => Use::Store,
        b"2" | b"i" | b"I" => Use::Fetch,
        b"c" | b"C" => Use::CopyBack,
        b"5" | b"v" | b"V" => Use::Invalidate,
        b"4" => return address.map(|_| Said::Reference(whole_cache(Use::Flush))),
        _ => return Err("its label must be 0 to 5, or one of r, w, i, m, c and v"),
    };
    let (first, third) = (address?, rest.next());
    if label[0].is_ascii_digit() {
        // As much of its word as is aligned, so that it touches the line that Dinero's does.
        let reference = sized(kind, first, Some(1 << first.trailing_zeros().min(2)))?;
        return Ok(if third.is_some() { Said::Remarked(reference) } else { Said::Reference(reference) });
    }
    match (kind, third.and_then(|size| number(size, 16))) {
        (Use::CopyBack | Use::Invalidate, Some(0)) => Ok(Said::Reference(whole_cache(kind))),
        (_, size) => sized(kind, first, size).map(Said::Reference),
    }
}

impl TraceFormat {
    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        ["lackey", "dinero"][self as usize]
    }

    /// Reads a line that has no spaces around it, or says what is wrong with it.
    pub(crate) fn read(self, line: &[u8]) -> Result<Said, String> {
        self.parse(line).map_err(|cause| {
            let other = if self == Self::Lackey { Self::Dinero } else { Self::Lackey };
            let hint = match other.parse(line) {
                Ok(_) => format!("\n  it would do for --format {}", other.name()),
                Err(_) => String::new(),
            };
            format!(
                "{} is no line of a {} trace: {cause}{hint}",
                quoted(&String::from_utf8_lossy(line)),
                self.name()
            )
        })
    }

    fn parse(self, line: &[u8]) -> Result<Said, &'static str> {
        let mut words =
            line.split(|byte| matches!(byte, b' ' | b'\t' | b',' | b';')).filter(|word| !word.is_empty());
        let label = match (self, words.next()) {
            (_, None | Some([b'#', ..])) => return Ok(Said::Nothing),
            // Valgrind's own messages begin with its process number, as in `==123==`.
            (Self::Lackey, Some([b'=', b'=', ..] | [b'-', b'-', ..] | [b'*', b'*', ..])) => {
                return Ok(Said::Nothing);
            }
            (_, Some(label)) => label,
        };
        let address = words
            .next()
            .and_then(|digits| number(digits, 16))
            .ok_or("its address must be up to 64 bits of hex");
        match self {
            Self::Lackey => lackey(label, address, words),
            Self::Dinero => dinero(label, address, words),
        }
    }
}
