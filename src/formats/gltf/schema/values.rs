//! The JSON values that need more care than serde's own.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::{Deserialize, Deserializer, Error, SeqAccess, Visitor};

use crate::formats::limits;

/// An index, size or code. The specification lets it be written as `2`, `2.0` or `2e0`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Whole(pub usize);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(deserializer)?;
        let whole = number as usize;
        if whole as f64 == number {
            Ok(Self(whole))
        } else {
            Err(D::Error::custom(format_args!("{number:?} is not a valid index, size or code")))
        }
    }
}

/// An array of bounded length, for which `null` is empty.
pub struct List<T>(Vec<T>);

impl<T> List<T> {
    /// The item that an index in the file names.
    pub fn item(&self, Whole(index): Whole, what: &str) -> Result<&T, String> {
        self.0.get(index).ok_or_else(|| format!("uses {what} {index}, but only {} exist", self.0.len()))
    }

    /// An optional index, once it is known to name an item.
    pub fn checked(&self, index: Option<Whole>, what: &str) -> Result<Option<usize>, String> {
        index.map(|index| self.item(index, what).map(|_| index.0)).transpose()
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(vec![])
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ListVisitor(PhantomData))
    }
}

struct ListVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for ListVisitor<T> {
    type Value = List<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_unit<E>(self) -> Result<List<T>, E> {
        Ok(List::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<List<T>, A::Error> {
        // Most nested arrays hold one item, and a growing `Vec` starts at four.
        let mut items = Vec::from_iter(sequence.next_element()?);
        while let Some(item) = if items.is_empty() { None } else { sequence.next_element()? } {
            limits::ARRAY_ITEMS.check(items.len() + 1).map_err(A::Error::custom)?;
            items.push(item);
        }
        Ok(List(items))
    }
}
