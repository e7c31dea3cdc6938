//! What the rules make of a dump.

use std::fmt::{self, Display};

use multiplus_check::Violation;
use multiplus_check::pins::Corners;

use crate::rules::{Referee, Waived};

/// How far a verdict by the rules goes.
#[derive(Clone, Debug)]
pub(crate) struct Ruling {
    pub corners: Corners,
    pub waived: Vec<Waived>,
}

impl Ruling {
    pub fn of(referee: &Referee) -> Self {
        Self { corners: referee.corners().clone(), waived: referee.waived() }
    }
}

/// Whether a design that differs from the model keeps the rules.
#[derive(Clone, Debug)]
pub(crate) enum Legality {
    Legal(Ruling),
    Broken(Box<Violation>),
    /// An output is x or z in this cycle.
    Undefined(u64),
    Unknown(String),
}

impl Display for Legality {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Legal(Ruling { corners, waived }) => {
                let (all, missed) = (corners.total(), corners.missed().len());
                write!(
                    out,
                    "by the rules: legal all the same, in the {} of {all} corners that this dump reaches",
                    all - missed
                )?;
                waived.iter().try_for_each(|waived| write!(out, "\n{waived}"))
            }
            Self::Broken(violation) => write!(out, "by the rules: ILLEGAL, {violation}"),
            Self::Undefined(cycle) => {
                write!(out, "by the rules: ILLEGAL, an output is x or z in cycle {cycle}")
            }
            Self::Unknown(why) => write!(out, "by the rules: no verdict, as {why}"),
        }
    }
}
