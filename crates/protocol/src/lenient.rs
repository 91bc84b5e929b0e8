//! Readers for what peers really send: Godot writes 3 as `3.0`, Unity writes an unset string as `""`, and a later
//! server has more fields.

use std::{fmt, marker::PhantomData};

use serde::de::{
    Deserialize, Deserializer, Error, IgnoredAny, IntoDeserializer, MapAccess, SeqAccess, Unexpected, Visitor,
    value::{MapAccessDeserializer, SeqAccessDeserializer},
};

use crate::MAX_INTEGER;

struct Whole(u64);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_any(Whole(0))
    }
}

impl Visitor<'_> for Whole {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a whole number from 0 to 2^53")
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Self, E> {
        if number <= MAX_INTEGER {
            Ok(Self(number))
        } else {
            Err(E::invalid_value(Unexpected::Unsigned(number), &self))
        }
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Self, E> {
        let unsigned = u64::try_from(number).map_err(|_| E::invalid_value(Unexpected::Signed(number), &self))?;
        self.visit_u64(unsigned)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Self, E> {
        if number.fract() == 0.0 && (0.0..=MAX_INTEGER as f64).contains(&number) {
            Ok(Self(number as u64))
        } else {
            Err(E::invalid_value(Unexpected::Float(number), &self))
        }
    }
}

fn narrow<T: TryFrom<u64>, E: Error>(Whole(number): Whole) -> Result<T, E> {
    T::try_from(number).map_err(|_| E::custom(format_args!("{number} is too large")))
}

pub fn whole<'de, D: Deserializer<'de>, T: TryFrom<u64>>(reader: D) -> Result<T, D::Error> {
    narrow(Whole::deserialize(reader)?)
}

pub fn wholes<'de, D: Deserializer<'de>, T: TryFrom<u64>>(reader: D) -> Result<Vec<T>, D::Error> {
    Vec::deserialize(reader)?.into_iter().map(narrow).collect()
}

pub fn optional<'de, D: Deserializer<'de>, T: TryFrom<u64>>(reader: D) -> Result<Option<T>, D::Error> {
    Option::deserialize(reader)?.map(narrow).transpose()
}

/// A whole number that may be negative, such as a coordinate off the board.
pub fn signed<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<i32>, D::Error> {
    let exact = |number: f64| {
        let whole = Some(number as i32).filter(|&whole| f64::from(whole) == number);
        whole.ok_or_else(|| D::Error::custom(format_args!("{number} is not a whole number that fits in 32 bits")))
    };
    Option::deserialize(reader)?.map(exact).transpose()
}

pub fn text<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<String>, D::Error> {
    Ok(Option::<String>::deserialize(reader)?.filter(|text| !text.is_empty()))
}

/// One of an enum's names, or `""` for its default.
pub fn choice<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(reader: D) -> Result<T, D::Error> {
    text(reader)?.map_or_else(|| Ok(T::default()), |name| T::deserialize(name.into_deserializer()))
}

/// One of an enum's names, or its default for a name that only a later release knows.
pub fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(reader: D) -> Result<T, D::Error> {
    let known: Result<T, D::Error> = T::deserialize(String::deserialize(reader)?.into_deserializer());
    Ok(known.unwrap_or_default())
}

/// An entry of a list. In MessagePack it is an array of its fields, of which any past the known ones are ignored.
struct Entry<T>(T);

struct EntryVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Entry<T> {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_any(EntryVisitor(PhantomData)).map(Self)
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for EntryVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object, or an array of its fields")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<T, A::Error> {
        T::deserialize(MapAccessDeserializer::new(fields))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<T, A::Error> {
        let entry = T::deserialize(SeqAccessDeserializer::new(&mut fields))?;
        while fields.next_element::<IgnoredAny>()?.is_some() {}
        Ok(entry)
    }
}

pub fn entries<'de, D: Deserializer<'de>, T: Deserialize<'de>>(reader: D) -> Result<Vec<T>, D::Error> {
    Ok(Vec::deserialize(reader)?.into_iter().map(|Entry(entry)| entry).collect())
}

pub fn optional_entry<'de, D: Deserializer<'de>, T: Deserialize<'de>>(reader: D) -> Result<Option<T>, D::Error> {
    Ok(Option::deserialize(reader)?.map(|Entry(entry)| entry))
}

/// Takes out every field that is `null`.
pub fn drop_nulls(value: &mut serde_json::Value) {
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|_, field| !field.is_null());
        fields.values_mut().for_each(drop_nulls);
    } else if let Some(entries) = value.as_array_mut() {
        entries.iter_mut().for_each(drop_nulls);
    }
}
