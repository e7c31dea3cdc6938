//! Named wires, whose probes are derived.

use std::fmt::{self, Debug, Display};

use crate::Probe;

/// A struct of named wires. [`wires!`](crate::wires!) declares one.
pub trait Wires: Copy + Debug + Default + PartialEq + Send + 'static {
    /// Gives a waveform each wire, under its name.
    fn probe(&self, probe: &mut Probe);
}

/// What a field of [`Wires`] can be.
pub trait Wire {
    /// Gives a waveform its signals, whose names are made from `name`.
    fn probe_as(&self, name: impl Display, probe: &mut Probe);
}

impl Wire for bool {
    #[inline]
    fn probe_as(&self, name: impl Display, probe: &mut Probe) {
        probe.bit(name, *self);
    }
}

macro_rules! integers {
    ($($integer:ty),+) => {$(
        impl Wire for $integer {
            #[inline]
            fn probe_as(&self, name: impl Display, probe: &mut Probe) {
                probe.hex(name, Self::BITS, *self);
            }
        }
    )+};
}
integers!(u8, u16, u32, u64);

/// `rx` is `rx_valid`, and `rx_data`, which is zero while that is low.
impl<T: Wire + Copy + Default> Wire for Option<T> {
    fn probe_as(&self, name: impl Display, probe: &mut Probe) {
        probe.bit(format_args!("{name}_valid"), self.is_some());
        self.unwrap_or_default().probe_as(format_args!("{name}_data"), probe);
    }
}

/// An item's number follows the first word of the name: `in_valid` is `in_0_valid` and `in_1_valid`.
impl<T: Wire, const N: usize> Wire for [T; N] {
    fn probe_as(&self, name: impl Display, probe: &mut Probe) {
        (0..).zip(self).for_each(|(number, item)| item.probe_as(Numbered(&name, number), probe));
    }
}

struct Numbered<'a>(&'a dyn Display, usize);

impl Display for Numbered<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.0.to_string();
        let (first, rest) = name.split_at(name.find('_').unwrap_or(name.len()));
        write!(formatter, "{first}_{}{rest}", self.1)
    }
}

/// Declares an enumeration whose values are numbered from 0 and have names for waveforms.
/// The first value is the reset value.
#[macro_export]
macro_rules! named {
    ($(#[$doc:meta])* $visibility:vis enum $name:ident {
        $($(#[$value_doc:meta])* $value:ident = $label:literal,)+
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility enum $name {
            $($(#[$value_doc])* $value,)+
        }

        impl $name {
            /// Every value, by its code.
            $visibility const ALL: [Self; [$($label),+].len()] = [$(Self::$value),+];
        }

        impl Default for $name {
            fn default() -> Self {
                Self::ALL[0]
            }
        }

        impl $crate::Named for $name {
            const NAMES: &'static $crate::Names =
                &$crate::Names { of: stringify!($name), values: &[$($label),+] };

            #[inline]
            fn code(self) -> u8 {
                self as u8
            }
        }

        impl $crate::Wire for $name {
            fn probe_as(&self, name: impl ::std::fmt::Display, probe: &mut $crate::Probe) {
                probe.named(name, *self);
            }
        }
    };
}

/// Declares a struct of [`Wires`], and derives its probe. It serves as well for a block's registers.
///
/// A field is any [`Wire`]: a `bool`, an integer, a [`named!`](crate::named) state, an `Option` or
/// array of those, or other such wires, whose names then begin with the field's. `as "name"` renames
/// a field in waveforms. `=> mask(width)`, `count(width)` or `hex(width)` says how an integer reads.
///
/// ```
/// use multiplus_rtl::{Probe, Wires, wires};
///
/// wires! {
///     struct Pins {
///         in_valid: [bool; 2],
///         level: u8 as "fill" => count(5),
///     }
/// }
///
/// let mut probe = Probe::describing();
/// Pins { in_valid: [false, true], level: 9 }.probe(&mut probe);
/// let names: Vec<&str> = probe.signals().iter().map(|signal| signal.name.as_str()).collect();
/// assert_eq!((names, probe.values()), (vec!["in_0_valid", "in_1_valid", "fill"], &[0, 1, 9][..]));
/// ```
#[macro_export]
macro_rules! wires {
    ($(#[$doc:meta])* $visibility:vis struct $name:ident {
        $($(#[$field_doc:meta])* $field_visibility:vis $field:ident: $kind:ty
            $(as $label:literal)? $(=> $format:ident($width:expr))?),* $(,)?
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        $visibility struct $name {
            $($(#[$field_doc])* $field_visibility $field: $kind,)*
        }

        impl $crate::Wires for $name {
            fn probe(&self, probe: &mut $crate::Probe) {
                $($crate::wires!(@probe probe, [$($label,)? stringify!($field)][0], self.$field $(, $format, $width)?);)*
            }
        }

        impl $crate::Wire for $name {
            fn probe_as(&self, name: impl ::std::fmt::Display, probe: &mut $crate::Probe) {
                probe.prefixed(name, |probe| $crate::Wires::probe(self, probe));
            }
        }
    };
    (@probe $probe:ident, $name:expr, $value:expr) => {
        $crate::Wire::probe_as(&$value, $name, $probe)
    };
    (@probe $probe:ident, $name:expr, $value:expr, $format:ident, $width:expr) => {
        $probe.$format($name, $width, $value)
    };
}
