//! A property as it was written.

use std::ops::Range;

/// What is wrong with a property, and at which byte of its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Flaw {
    pub at: usize,
    pub cause: String,
}

pub(crate) fn flaw<T>(at: usize, cause: impl std::fmt::Display) -> Result<T, Flaw> {
    Err(Flaw { at, cause: cause.to_string() })
}

/// How many cycles or repeats. Without a `most` it is `$`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Bounds {
    pub least: u64,
    pub most: Option<u64>,
}

impl Bounds {
    pub const ANY: Self = Self { least: 0, most: None };
    pub const ONCE: Self = Self { least: 1, most: Some(1) };

    /// What is left after `taken`.
    pub fn less(self, taken: u64) -> Self {
        Self { least: self.least.saturating_sub(taken), most: self.most.map(|most| most - taken) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Literal {
    /// A plain decimal number, which is a signed `int`.
    Integer(u64),
    Sized {
        value: u64,
        width: u32,
    },
    /// `'1`, which is high in every bit of its context.
    Ones,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Not,
    Invert,
    Negate,
    Plus,
    All,
    Any,
    Parity,
    CountOnes,
    OneHot,
    OneHot0,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Either,
    Both,
    Or,
    Xor,
    Xnor,
    And,
    Add,
    Subtract,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// A function of an earlier cycle's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sampled {
    Rose,
    Fell,
    Stable,
    Changed,
    Past(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Temporal {
    Implies,
    ImpliesNext,
    Until,
    Or,
    And,
    Throughout,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Name(String),
    Select { of: Box<Syntax>, high: u64, low: u64 },
    Literal(Literal),
    Unary(Unary, Box<Syntax>),
    Binary(Binary, Box<[Syntax; 2]>),
    Sampled(Sampled, Box<Syntax>),
    Delay(Option<Box<Syntax>>, Bounds, Box<Syntax>),
    Repeat(Box<Syntax>, Bounds),
    Goto(Box<Syntax>, Bounds),
    Temporal(Temporal, Box<[Syntax; 2]>),
    Not(Box<Syntax>),
    Eventually(Box<Syntax>),
}

/// An expression, a sequence or a property, and the bytes that it was written in.
#[derive(Clone, Debug)]
pub(crate) struct Syntax {
    pub form: Form,
    pub span: Range<usize>,
}

impl Syntax {
    /// Its operands, if its own operator looks at one cycle only.
    pub fn operands(&self) -> Option<&[Syntax]> {
        match &self.form {
            Form::Name(_) | Form::Literal(_) => Some(&[]),
            Form::Select { of, .. } | Form::Unary(_, of) | Form::Sampled(_, of) => {
                Some(std::slice::from_ref(of))
            }
            Form::Binary(_, both) => Some(&both[..]),
            _ => None,
        }
    }
}

/// The clock whose cycles a property counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clock {
    Main,
    Network,
}

/// A whole property.
#[derive(Clone, Debug)]
pub(crate) struct Parsed {
    pub clock: Option<Clock>,
    pub disable: Option<Syntax>,
    pub body: Syntax,
}
