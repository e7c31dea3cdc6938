//! From conditions to [`Logic`], with the widths and signs of IEEE 1800's clauses 11.6 and 11.8.

use multiplus_input::{quoted, suggest};
use multiplus_rtl::{Format, Names};

use super::logic::{Logic, Operand, Operation};
use crate::language::syntax::{Binary, Flaw, Form, Literal, Sampled, Syntax, Unary, flaw};

/// The width and format of a signal.
pub(crate) type Shape = (u32, Format);

/// Conditions, compiled for signals of certain shapes.
#[derive(Debug, Default)]
pub(crate) struct Compiled {
    pub logic: Logic,
    /// What a report calls each history, and how it reads.
    pub histories: Vec<(String, Format)>,
}

/// Why conditions do not fit some signals.
#[derive(Debug)]
pub(crate) enum Misfit {
    /// The name at this byte is no signal, and nothing says that it is a state.
    Unknown(usize, String),
    Flawed(Flaw),
}

impl From<Flaw> for Misfit {
    fn from(flaw: Flaw) -> Self {
        Self::Flawed(flaw)
    }
}

/// The different names in some conditions: signals and states.
pub(crate) fn names<'a>(conditions: &'a [Syntax], all: &mut Vec<&'a str>) {
    for syntax in conditions {
        match &syntax.form {
            Form::Name(name) if !all.contains(&name.as_str()) => all.push(name),
            _ => names(syntax.operands().unwrap_or_default(), all),
        }
    }
}

/// `inputs` has those names that are signals.
pub(crate) fn compile(
    conditions: &[Syntax],
    text: &str,
    inputs: &[(&str, Shape)],
) -> Result<Compiled, Misfit> {
    let mut compiler = Compiler { text, inputs, compiled: Compiled::default() };
    compiler.compiled.logic.conditions =
        conditions.iter().map(|condition| compiler.alone(condition)).collect::<Result<_, _>>()?;
    Ok(compiler.compiled)
}

#[derive(Clone, Copy)]
struct Type {
    width: u32,
    /// Only an `int` is, and so it has 32 bits.
    is_signed: bool,
}

impl Type {
    const BIT: Self = Self::unsigned(1);
    const INT: Self = Self { width: 32, is_signed: true };

    const fn unsigned(width: u32) -> Self {
        Self { width, is_signed: false }
    }

    fn with(self, other: Self) -> Self {
        Self { width: self.width.max(other.width), is_signed: self.is_signed && other.is_signed }
    }
}

fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

fn is_arithmetic(operator: Binary) -> bool {
    matches!(operator, Binary::Or | Binary::Xor | Binary::Xnor | Binary::And | Binary::Add | Binary::Subtract)
}

struct Compiler<'a> {
    text: &'a str,
    inputs: &'a [(&'a str, Shape)],
    compiled: Compiled,
}

impl Compiler<'_> {
    fn input(&self, name: &str) -> Option<(usize, Shape)> {
        self.inputs.iter().position(|(known, _)| *known == name).map(|place| (place, self.inputs[place].1))
    }

    fn format(&self, syntax: &Syntax) -> Format {
        match &syntax.form {
            Form::Name(name) => self.input(name).map_or(Format::Hex, |(_, (_, format))| format),
            Form::Sampled(Sampled::Past(_), of) => self.format(of),
            _ => Format::Hex,
        }
    }

    /// That which it has by itself. An unknown name is refused later.
    fn type_of(&self, syntax: &Syntax) -> Type {
        match &syntax.form {
            Form::Name(name) => self.input(name).map_or(Type::BIT, |(_, (width, _))| Type::unsigned(width)),
            Form::Select { high, low, .. } => Type::unsigned((high - low + 1) as u32),
            Form::Literal(Literal::Integer(_)) | Form::Unary(Unary::CountOnes, _) => Type::INT,
            Form::Literal(Literal::Sized { width, .. }) => Type::unsigned(*width),
            Form::Unary(Unary::Invert | Unary::Negate | Unary::Plus, of)
            | Form::Sampled(Sampled::Past(_), of) => self.type_of(of),
            Form::Binary(operator, both) if is_arithmetic(*operator) => {
                self.type_of(&both[0]).with(self.type_of(&both[1]))
            }
            _ => Type::BIT,
        }
    }

    fn emit(&mut self, operation: Operation, width: u32) -> Operand {
        let (operations, new) = (&mut self.compiled.logic.operations, (operation, mask(width)));
        operations.iter().position(|known| *known == new).unwrap_or_else(|| {
            operations.push(new);
            operations.len() - 1
        })
    }

    fn alone(&mut self, syntax: &Syntax) -> Result<Operand, Misfit> {
        self.within(syntax, self.type_of(syntax).width)
    }

    /// Its value in a context of `width` bits.
    fn within(&mut self, syntax: &Syntax, width: u32) -> Result<Operand, Misfit> {
        let (at, own) = (syntax.span.start, self.type_of(syntax).width);
        let (operation, width) = match &syntax.form {
            Form::Name(name) => match self.input(name) {
                Some((place, _)) => (Operation::Input(place), own),
                None => return Err(Misfit::Unknown(at, name.clone())),
            },
            &Form::Select { ref of, high, low } => {
                let (operand, bits) = (self.alone(of)?, self.type_of(of).width);
                if high >= bits.into() {
                    let name = quoted(&self.text[of.span.clone()]);
                    flaw(at, format_args!("{name} has no bit {high}; its highest is {}", bits - 1))?;
                }
                (Operation::Shift(operand, low as u32), own)
            }
            Form::Literal(Literal::Integer(value) | Literal::Sized { value, .. }) => {
                (Operation::Constant(*value), 64)
            }
            Form::Literal(Literal::Ones) => (Operation::Constant(u64::MAX), width),
            &Form::Unary(operator @ (Unary::Invert | Unary::Negate | Unary::Plus), ref of) => {
                (Operation::Unary(operator, self.within(of, width)?, 0), width)
            }
            Form::Unary(operator, of) => {
                (Operation::Unary(*operator, self.alone(of)?, mask(self.type_of(of).width)), own)
            }
            Form::Binary(operator, both) if is_arithmetic(*operator) => (
                Operation::Binary(
                    *operator,
                    [self.within(&both[0], width)?, self.within(&both[1], width)?],
                    0,
                ),
                width,
            ),
            &Form::Binary(operator @ (Binary::Either | Binary::Both), ref both) => {
                (Operation::Binary(operator, [self.alone(&both[0])?, self.alone(&both[1])?], 0), 1)
            }
            Form::Binary(operator, both) => (self.comparison(*operator, both)?, 1),
            Form::Sampled(function, of) => return self.sampled(*function, of),
            _ => unreachable!("lowering has refused sequences within conditions"),
        };
        Ok(self.emit(operation, width))
    }

    fn comparison(&mut self, operator: Binary, [left, right]: &[Syntax; 2]) -> Result<Operation, Misfit> {
        let Type { width, is_signed } = self.type_of(left).with(self.type_of(right));
        let mut side = |own: &Syntax, other: &Syntax| match (&own.form, self.format(other)) {
            (Form::Name(name), Format::Named(names)) if self.input(name).is_none() && !name.contains('.') => {
                let code = state(name, names, &self.text[other.span.clone()], own.span.start)?;
                Ok(self.emit(Operation::Constant(code), 64))
            }
            _ => self.within(own, width),
        };
        // In `IDLE == stat`, the name at fault is not the state's.
        let is_state =
            |syntax: &Syntax| matches!(&syntax.form, Form::Name(name) if *name == name.to_uppercase());
        let both = match (side(left, right), side(right, left)) {
            (Err(_), Err(misfit)) if is_state(left) => return Err(misfit),
            (left, right) => [left?, right?],
        };
        Ok(Operation::Binary(operator, both, u64::from(is_signed) << 31))
    }

    fn sampled(&mut self, function: Sampled, of: &Syntax) -> Result<Operand, Misfit> {
        let (now, width) = (self.alone(of)?, self.type_of(of).width);
        let depth = if let Sampled::Past(depth) = function { depth } else { 1 };
        let text = self.text[of.span.clone()].split_whitespace().collect::<Vec<_>>().join(" ");
        let label = if depth == 1 { format!("$past({text})") } else { format!("$past({text}, {depth})") };
        let (history, histories) = ((label, self.format(of)), &mut self.compiled.histories);
        let place = histories.iter().position(|known| *known == history).unwrap_or(histories.len());
        histories.extend((place == histories.len()).then_some(history));
        let before = self.emit(Operation::Past(now, depth, place), width);
        let mut lowest = |of| if width == 1 { of } else { self.emit(Operation::Shift(of, 0), 1) };
        let (operator, both) = match function {
            Sampled::Past(_) => return Ok(before),
            Sampled::Stable => (Binary::Equal, [now, before]),
            Sampled::Changed => (Binary::Unequal, [now, before]),
            Sampled::Rose => (Binary::Greater, [lowest(now), lowest(before)]),
            Sampled::Fell => (Binary::Less, [lowest(now), lowest(before)]),
        };
        Ok(self.emit(Operation::Binary(operator, both, 0), 1))
    }
}

fn state(name: &str, names: &Names, signal: &str, at: usize) -> Result<u64, Flaw> {
    match names.values.iter().position(|known| *known == name) {
        Some(code) => Ok(code as u64),
        None => {
            let hint = suggest(&name.to_uppercase(), names.values.iter().copied());
            flaw(
                at,
                format_args!("{} is no signal, and no value of {}; {hint}", quoted(name), quoted(signal)),
            )
        }
    }
}
