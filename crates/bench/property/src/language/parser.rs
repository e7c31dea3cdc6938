//! The grammar, by the precedences of IEEE 1800's tables 11-2 and 16-3.

use multiplus_input::quoted;

use super::lexer::{Token, outside_the_subset, tokens};
use super::syntax::{
    Binary, Bounds, Clock, Flaw, Form, Literal, Parsed, Sampled, Syntax, Temporal, Unary, flaw,
};

const MOST_NESTING: usize = 64;
const MOST_CYCLES: u64 = 1_000_000_000_000;
const MOST_PAST: u64 = 65_536;

/// The precedences that are not in [`infix`].
const NOT: u8 = 5;
const DELAY: u8 = 7;
const REPEAT: u8 = 8;
const UNARY: u8 = 17;

#[derive(Clone, Copy)]
enum Infix {
    Temporal(Temporal),
    Binary(Binary),
}

/// An operator, its precedence, and the least that its right operand may have.
fn infix(text: &str) -> Option<(Infix, u8, u8)> {
    let right = |operator, level| (Infix::Temporal(operator), level, level);
    let left = |operator, level| (Infix::Temporal(operator), level, level + 1);
    let binary = |operator, level| (Infix::Binary(operator), level, level + 1);
    Some(match text {
        "|->" => right(Temporal::Implies, 1),
        "|=>" => right(Temporal::ImpliesNext, 1),
        "until" => right(Temporal::Until, 2),
        "or" => left(Temporal::Or, 3),
        "and" => left(Temporal::And, 4),
        "throughout" => right(Temporal::Throughout, 6),
        "||" => binary(Binary::Either, 9),
        "&&" => binary(Binary::Both, 10),
        "|" => binary(Binary::Or, 11),
        "^" => binary(Binary::Xor, 12),
        "~^" | "^~" => binary(Binary::Xnor, 12),
        "&" => binary(Binary::And, 13),
        "==" => binary(Binary::Equal, 14),
        "!=" => binary(Binary::Unequal, 14),
        "<" => binary(Binary::Less, 15),
        "<=" => binary(Binary::AtMost, 15),
        ">" => binary(Binary::Greater, 15),
        ">=" => binary(Binary::AtLeast, 15),
        "+" => binary(Binary::Add, 16),
        "-" => binary(Binary::Subtract, 16),
        _ => return None,
    })
}

/// An operator, and whether `!` is applied to its result.
fn prefix(text: &str) -> Option<(Unary, bool)> {
    let operator = match text {
        "!" => Unary::Not,
        "~" => Unary::Invert,
        "-" => Unary::Negate,
        "+" => Unary::Plus,
        "&" | "~&" => Unary::All,
        "|" | "~|" => Unary::Any,
        "^" | "~^" | "^~" => Unary::Parity,
        _ => return None,
    };
    Some((operator, text.len() == 2))
}

pub(crate) fn parse(text: &str) -> Result<Parsed, Flaw> {
    let mut parser = Parser { tokens: tokens(text)?, next: 0, nesting: 0 };
    let clock = parser.take("@").then(|| parser.clock()).transpose()?;
    let disable = parser.take("disable").then(|| parser.expect("iff").and_then(|()| parser.bracketed()));
    let (disable, body) = (disable.transpose()?, parser.operators(0)?);
    match parser.peek().text {
        "" => Ok(Parsed { clock, disable, body }),
        _ => parser.expected("an operator, or the end"),
    }
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    next: usize,
    nesting: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Token<'a> {
        self.tokens[self.next].clone()
    }

    fn take(&mut self, text: &str) -> bool {
        let is_next = self.peek().text == text;
        self.next += usize::from(is_next);
        is_next
    }

    fn expected<T>(&self, what: &str) -> Result<T, Flaw> {
        let Token { text, span, .. } = self.peek();
        match text {
            "" => flaw(span.start, format_args!("expected {what}, but the property ends")),
            "iff" => outside_the_subset(span.start, text),
            "disable" | "@" => flaw(span.start, "a clock, and then `disable iff`, can only begin a property"),
            _ => flaw(span.start, format_args!("expected {what}, not {}", quoted(text))),
        }
    }

    fn expect(&mut self, text: &str) -> Result<(), Flaw> {
        if self.take(text) { Ok(()) } else { self.expected(&quoted(text)) }
    }

    /// What has been read since byte `start`.
    fn since(&self, start: usize, form: Form) -> Syntax {
        Syntax { form, span: start..self.tokens[self.next - 1].span.end }
    }

    fn clock(&mut self) -> Result<Clock, Flaw> {
        self.expect("(").and_then(|()| self.expect("posedge"))?;
        let clock = match () {
            () if self.take("clk") => Clock::Main,
            () if self.take("network_clk") => Clock::Network,
            () => return self.expected("`clk` or `network_clk`"),
        };
        self.expect(")").map(|()| clock)
    }

    fn bracketed(&mut self) -> Result<Syntax, Flaw> {
        let start = self.peek().span.start;
        let inner = self.expect("(").and_then(|()| self.operators(0))?;
        self.expect(")").map(|()| self.since(start, inner.form))
    }

    fn number(&mut self, what: &str, most: u64) -> Result<u64, Flaw> {
        let Token { literal: Some(Literal::Integer(value) | Literal::Sized { value, .. }), span, .. } =
            self.peek()
        else {
            return self.expected(&format!("{what} as a plain number"));
        };
        self.next += 1;
        if value <= most { Ok(value) } else { flaw(span.start, format_args!("{what} is at most {most}")) }
    }

    /// `n]`, `m:n]` or `m:$]`.
    fn bounds(&mut self) -> Result<Bounds, Flaw> {
        let (start, least) = (self.peek().span.start, self.number("a bound", MOST_CYCLES)?);
        let most = match self.take(":") {
            true if self.take("$") => None,
            true => Some(self.number("a bound", MOST_CYCLES)?),
            false => Some(least),
        };
        if most.is_some_and(|most| most < least) {
            return flaw(start, "the lower bound comes first");
        }
        self.expect("]").map(|()| Bounds { least, most })
    }

    /// What follows `##`.
    fn delay(&mut self) -> Result<Bounds, Flaw> {
        match () {
            () if self.take("[+]") => Ok(Bounds { least: 1, most: None }),
            () if self.take("[*") => self.expect("]").map(|()| Bounds::ANY),
            () if self.take("[") => self.bounds(),
            () => {
                self.number("a delay", MOST_CYCLES).map(|cycles| Bounds { least: cycles, most: Some(cycles) })
            }
        }
    }

    /// An operand, and all that follows it with a precedence of at `least`.
    fn operators(&mut self, least: u8) -> Result<Syntax, Flaw> {
        let start = self.peek().span.start;
        self.nesting += 1;
        if self.nesting > MOST_NESTING {
            return flaw(start, format_args!("a property nests at most {MOST_NESTING} deep"));
        }
        let mut left = self.operand()?;
        loop {
            let form = match infix(self.peek().text) {
                Some((operator, level, right)) if level >= least => {
                    self.next += 1;
                    let both = Box::new([left, self.operators(right)?]);
                    match operator {
                        Infix::Temporal(operator) => Form::Temporal(operator, both),
                        Infix::Binary(operator) => Form::Binary(operator, both),
                    }
                }
                _ if DELAY >= least && self.take("##") => {
                    Form::Delay(Some(left.into()), self.delay()?, self.operators(REPEAT)?.into())
                }
                _ if REPEAT < least => break,
                _ if self.take("[+]") => Form::Repeat(left.into(), Bounds { least: 1, most: None }),
                _ if self.take("[*") => {
                    Form::Repeat(left.into(), if self.take("]") { Bounds::ANY } else { self.bounds()? })
                }
                _ if self.take("[->") => Form::Goto(left.into(), self.bounds()?),
                _ => break,
            };
            left = self.since(start, form);
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Result<Syntax, Flaw> {
        let Token { text, span, literal } = self.peek();
        let is_word = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && infix(text).is_none()
            && !["disable", "iff"].contains(&text);
        let is_function = text.len() > 1 && text.starts_with('$');
        match text {
            "(" => return self.bracketed(),
            _ if is_word || is_function || text == "##" || literal.is_some() || prefix(text).is_some() => {}
            _ => return self.expected("a signal, a number or `(`"),
        }
        self.next += 1;
        let form = match (text, literal, prefix(text)) {
            (_, Some(literal), _) => Form::Literal(literal),
            (_, _, Some((operator, is_negated))) => {
                let form = Form::Unary(operator, self.operators(UNARY)?.into());
                if is_negated { Form::Unary(Unary::Not, self.since(span.start, form).into()) } else { form }
            }
            ("##", ..) => Form::Delay(None, self.delay()?, self.operators(REPEAT)?.into()),
            ("not", ..) => Form::Not(self.operators(NOT)?.into()),
            ("s_eventually", ..) if self.peek().text == "[" => {
                return outside_the_subset(span.start, "s_eventually [m:n]");
            }
            ("s_eventually", ..) => Form::Eventually(self.operators(0)?.into()),
            _ if is_function => self.call(text, span.start)?,
            _ if self.peek().text == "[" => self.select(self.since(span.start, Form::Name(text.into())))?,
            _ => Form::Name(text.into()),
        };
        Ok(self.since(span.start, form))
    }

    fn select(&mut self, name: Syntax) -> Result<Form, Flaw> {
        let (start, high) = (name.span.end, self.expect("[").and_then(|()| self.number("a bit", 63))?);
        let low = if self.take(":") { self.number("a bit", 63)? } else { high };
        if low > high {
            return flaw(start, "the higher bit comes first");
        }
        self.expect("]").map(|()| Form::Select { of: name.into(), high, low })
    }

    fn call(&mut self, function: &str, at: usize) -> Result<Form, Flaw> {
        let make: fn(Box<Syntax>, u64) -> Form = match function {
            "$countones" => |of, _| Form::Unary(Unary::CountOnes, of),
            "$onehot" => |of, _| Form::Unary(Unary::OneHot, of),
            "$onehot0" => |of, _| Form::Unary(Unary::OneHot0, of),
            "$rose" => |of, _| Form::Sampled(Sampled::Rose, of),
            "$fell" => |of, _| Form::Sampled(Sampled::Fell, of),
            "$stable" => |of, _| Form::Sampled(Sampled::Stable, of),
            "$changed" => |of, _| Form::Sampled(Sampled::Changed, of),
            "$past" => |of, cycles| Form::Sampled(Sampled::Past(cycles), of),
            _ => return outside_the_subset(at, function),
        };
        let operand = self.expect("(").and_then(|()| self.operators(0))?;
        let has_depth = function == "$past" && self.take(",");
        let cycles = if has_depth { self.number("the depth of `$past`", MOST_PAST)? } else { 1 };
        match self.peek() {
            _ if cycles == 0 => flaw(at, "`$past` looks back by one cycle at least"),
            Token { text: ",", span, .. } => flaw(
                span.start,
                format_args!("a gate or clock of `{function}` is outside the supported subset"),
            ),
            _ => self.expect(")").map(|()| make(operand.into(), cycles)),
        }
    }
}
