//! The value at a place as a type of the description, through serde.

use std::fmt::{self, Display};

use serde::de::{self, Deserialize, DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer};
use serde::de::{Expected, MapAccess, SeqAccess, Unexpected, Visitor};

use super::place::{Checked, Place, Problem};
use super::tree::{ROOT, Value};

impl Place<'_> {
    /// Lists of `ops` come out empty. There may be half a million, so the plan decodes one at a time.
    pub(crate) fn decode<T: DeserializeOwned>(self) -> Checked<T> {
        T::deserialize(self).map_err(|mismatch| mismatch.at(self))
    }
}

/// A problem, or what serde says of one before its place is known.
#[derive(Debug)]
pub enum Mismatch {
    Placed(Problem),
    MustBe(String),
    Missing(&'static str),
    Other(String),
}

impl Mismatch {
    fn at(self, place: Place<'_>) -> Problem {
        match self {
            Self::Placed(problem) => problem,
            Self::MustBe(expected) => place.must_be(expected),
            Self::Missing(key) => place.error(format_args!("the key `{key}` is missing")),
            Self::Other(complaint) => place.complaint(complaint),
        }
    }
}

impl Display for Mismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{self:?}")
    }
}

impl std::error::Error for Mismatch {}

impl de::Error for Mismatch {
    fn custom<T: Display>(complaint: T) -> Self {
        Self::Other(complaint.to_string())
    }

    fn missing_field(key: &'static str) -> Self {
        Self::Missing(key)
    }

    fn invalid_type(_: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::MustBe(match &*expected.to_string() {
            "u64" | "usize" => "a whole number that is not negative".into(),
            "a boolean" => "true or false".into(),
            "a string" => "text in quotes".into(),
            "a map" => "a table".into(),
            own => own.into(),
        })
    }
}

impl<'de> Deserializer<'de> for Place<'_> {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.value() {
            Value::Whole(whole) => visitor.visit_u64(whole),
            Value::Float(float) if float.fract() == 0.0 && (0.0..1e15).contains(&float) => {
                visitor.visit_u64(float as u64)
            }
            Value::Float(float) => visitor.visit_f64(float),
            Value::Boolean(boolean) => visitor.visit_bool(boolean),
            Value::Text(text) => visitor.visit_str(self.tree.text(text)),
            Value::Other(_) => visitor.visit_unit(),
            Value::List(_) => visitor.visit_seq(Walk(self.children(), self)),
            Value::Table(_) => visitor.visit_map(Walk(self.children(), self)),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_some(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_seq(Walk(self.items().take_while(|_| self.name() != "ops"), self))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        kind: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        let Value::Table(_) = self.value() else { return Err(Mismatch::MustBe("a table".into())) };
        let what = match self.name() {
            _ if self.id == ROOT => "the scenario".into(),
            "" => format!("this {}", kind.to_lowercase()),
            name => format!("[{name}]"),
        };
        self.only(what, keys, &[]).map_err(Mismatch::Placed)?;
        self.deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        let name = self.choice(&String::deserialize(self)?, names, |name| name).map_err(Mismatch::Placed)?;
        visitor.visit_enum(name.into_deserializer())
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct newtype_struct
        tuple tuple_struct map identifier ignored_any
    }
}

/// The places that are left of a list or table, and the present one.
struct Walk<'a, I>(I, Place<'a>);

impl<'de, 'a, I: Iterator<Item = Place<'a>>> MapAccess<'de> for Walk<'a, I> {
    type Error = Mismatch;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Mismatch> {
        let next = self.0.next().inspect(|&place| self.1 = place);
        next.map(|place| seed.deserialize(place.name().into_deserializer())).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Mismatch> {
        seed.deserialize(self.1).map_err(|mismatch| Mismatch::Placed(mismatch.at(self.1)))
    }
}

impl<'de, 'a, I: Iterator<Item = Place<'a>>> SeqAccess<'de> for Walk<'a, I> {
    type Error = Mismatch;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Mismatch> {
        self.0.next().inspect(|&place| self.1 = place).map(|_| self.next_value_seed(seed)).transpose()
    }
}
