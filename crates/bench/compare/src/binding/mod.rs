//! Finding a block's ports among the variables of a dump.

mod binder;
mod control;
mod doubt;
mod expression;
mod family;
mod lookup;
mod vector;

pub(crate) use binder::Binder;
pub(crate) use control::Reset;
pub(crate) use doubt::Doubt;
pub(crate) use family::Family;
pub(crate) use lookup::block_scope;
