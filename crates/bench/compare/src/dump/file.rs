//! A dump of either format.

use std::io::Read;

use multiplus_input::Error;

use super::fst::Fst;
use super::header::Header;
use super::input::Input;
use super::steps::Stepper;
use super::vcd::Vcd;

/// A dump whose declarations have been read.
pub(crate) enum Dump<'a> {
    Vcd { vcd: Box<Vcd<'a>>, is_packed: bool },
    Fst(Box<Fst>),
}

impl<'a> Dump<'a> {
    pub fn open(name: &str, bytes: impl Read + 'a) -> Result<(Self, Header), Error> {
        let Input { bytes, is_fst, is_packed } = Input::open(name, Box::new(bytes))?;
        if is_fst {
            Fst::open(name, bytes).map(|(fst, header)| (Self::Fst(Box::new(fst)), header))
        } else {
            Vcd::open(name, bytes).map(|(vcd, header)| (Self::Vcd { vcd: Box::new(vcd), is_packed }, header))
        }
    }

    /// Gives `stepper` the changes, for as long as it wants them.
    pub fn replay(&mut self, stepper: Stepper<'_>) -> Result<(), Error> {
        match self {
            Self::Vcd { vcd, .. } => vcd.replay(stepper),
            Self::Fst(fst) => fst.replay(stepper),
        }
    }

    /// Damaged gzip data can unpack to wrong values, which only the checksum at the end gives away.
    pub fn verify(self) -> Result<(), Error> {
        match self {
            Self::Vcd { mut vcd, is_packed: true } => vcd.words.drain(),
            _ => Ok(()),
        }
    }
}
