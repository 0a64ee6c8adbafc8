//! Support code of the probe program: generates random values, and runs serde on JSON requests.

pub use serde::{Deserialize, Serialize};
pub use serde_json::{Value, json};
pub use std::collections::{BTreeMap, BTreeSet};
pub use std::net::IpAddr;
pub use std::time::Duration;
use structural_schema::__private::{PathUse, check_path};
pub use structural_schema::StructuralSchema;

macro_rules! define_probe_main {
    ($($seed:literal $module:ident),*) => {
        $(mod $module;)*
        fn main() {
            std::panic::set_hook(Box::new(|_| {}));
            for line in std::io::stdin().lines() {
                let (seed, operation, arguments): (u64, String, Vec<String>) =
                    serde_json::from_str(&line.unwrap()).unwrap();
                let response = std::panic::catch_unwind(|| match seed {
                    $($seed => support::handle_request::<$module::Root>(&operation, &arguments)
                        .map_err(|error| error.to_string()),)*
                    _ => unreachable!(),
                });
                let response = response.unwrap_or_else(|panic| {
                    Err(format!("panicked: {:?}", panic.downcast_ref::<String>()))
                });
                println!("{}", serde_json::json!(response));
            }
        }
    };
}

pub fn handle_request<T>(operation: &str, arguments: &[String]) -> serde_json::Result<Value>
where
    T: StructuralSchema + Serialize + serde::de::DeserializeOwned + PartialEq + RandomSample,
{
    let deserialize = |text: &str| serde_json::from_str::<T>(text);
    let serialize = |value: &T| serde_json::to_string(value).ok();
    let parse = |text: String| serde_json::from_str::<Value>(&text).unwrap();
    // Returns `None` unless `value` round-trips through serde, both in serde's key order and in the
    // server's sorted key order. The schema may reject other values.
    let round_trip = |value: &T| {
        let text = serialize(value)
            .filter(|text| deserialize(text).is_ok_and(|deserialized| deserialized == *value))?;
        Some(parse(text))
            .filter(|sorted| !is_changed_by_key_order(value, deserialize(&sorted.to_string())))
    };
    Ok(match operation {
        "schema" => json!(structural_schema::schema_for::<T>()),
        "samples" => (0..24)
            .filter_map(|seed| round_trip(&T::generate_value(&mut SeededRng(seed))))
            .take(10)
            .collect(),
        "selectable" | "selector" => {
            let purpose = if operation == "selectable" {
                PathUse::Selectable
            } else {
                PathUse::LabelSelector
            };
            // `check_path` panics at run time where const evaluation would report a compile error.
            check_path(
                Resource::<T>::SHAPE,
                &serde_json::from_str::<String>(&arguments[0])?,
                purpose,
            );
            Value::Null
        }
        "reserialize" => serialize(&deserialize(&arguments[0])?)
            .filter(|text| deserialize(text).is_ok())
            .map(parse)
            .into_iter()
            .collect(),
        "is_same_value" => json!(deserialize(&arguments[0])? == deserialize(&arguments[1])?),
        _ => round_trip(&deserialize(&arguments[0])?).into_iter().collect(),
    })
}

#[derive(StructuralSchema)]
struct Resource<T> {
    spec: T,
}

/// Returns whether `deserialized`, parsed with sorted keys, differs from `value`. A flattened map
/// may contain the key of another variant of a flattened enum, and the first key selects the
/// variant.
fn is_changed_by_key_order<T: PartialEq>(value: &T, deserialized: serde_json::Result<T>) -> bool {
    deserialized.is_ok_and(|deserialized| deserialized != *value)
}

pub struct SeededRng(u64);

impl SeededRng {
    pub fn next_index(&mut self, upper_bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        ((self.0 ^ self.0 >> 29).wrapping_mul(0xbf58476d1ce4e5b9) >> 33) as usize % upper_bound
    }

    fn choose_item<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.next_index(choices.len())].clone()
    }

    pub fn generate_sample<T: RandomSample>(&mut self) -> T {
        T::generate_value(self)
    }

    fn generate_collection<T: RandomSample, C: FromIterator<T>>(&mut self) -> C {
        (0..self.next_index(3)).map(|_| self.generate_sample()).collect()
    }
}

pub fn generate_default<T: RandomSample, const SEED: u64>() -> T {
    SeededRng(SEED).generate_sample()
}

pub trait RandomSample {
    fn generate_value(rng: &mut SeededRng) -> Self;
}

macro_rules! impl_random_sample {
    ($(<$($parameter:ident $(: $bound:ident)?),*> $type:ty = |$rng:pat_param| $value:expr;)*) => {$(
        impl<$($parameter: RandomSample $(+ $bound)?),*> RandomSample for $type {
            fn generate_value($rng: &mut SeededRng) -> Self {
                $value
            }
        }
    )*};
}

impl_random_sample! {
    <> () = |_| ();
    <> bool = |rng| rng.choose_item(&[true, false]);
    <> u8 = |rng| rng.choose_item(&[0, 65, 200]);
    <> i32 = |rng| rng.choose_item(&[i32::MIN, -1, 1, 70000]);
    <> i64 = |rng| rng.choose_item(&[i64::MIN, 0, 3, i64::MAX]);
    <> u128 = |rng| rng.choose_item(&[0, 9]);
    <> f64 = |rng| rng.choose_item(&[-0.5, 1.0 / 11.0, 1e9 + 0.5]);
    <> char = |rng| rng.choose_item(&['A', 'é']);
    <> String = |rng| rng.choose_item(&["", "a", "b", "e", "k", "A", "Bb", "text"]).into();
    <> Duration = |rng| Duration::from_millis(rng.choose_item(&[0, 1500]));
    <> Value = |rng| rng.choose_item(&[
        json!(null), json!(false), json!(4), json!("a"), json!([null, 1]),
        json!({"a": null, "b": [0.5], "z": {}}),
    ]);
    <T> Option<T> = |rng| (rng.next_index(3) > 0).then(|| rng.generate_sample());
    <T> Box<T> = |rng| Box::new(rng.generate_sample());
    <T> Vec<T> = |rng| rng.generate_collection();
    <T> [T; 2] = |rng| [rng.generate_sample(), rng.generate_sample()];
    <A, B> (A, B) = |rng| (rng.generate_sample(), rng.generate_sample());
    <T: Ord> BTreeSet<T> = |rng| rng.generate_collection();
    <K: Ord, V> BTreeMap<K, V> = |rng| rng.generate_collection::<(K, V), _>();
    <> IpAddr = |rng| rng.choose_item(&["fd00::a", "fd00::b", "10.0.0.1"]).parse().unwrap();
    <> LowercasedString = |rng| LowercasedString::from(rng.generate_sample::<String>());
    <> LosslessString = |rng| LosslessString(rng.generate_sample());
    <> AliasedEnum = |rng| rng.choose_item(&[AliasedEnum::A, AliasedEnum::B]);
    <> KeyEnum = |rng| rng.choose_item(&[KeyEnum::A, KeyEnum::Kk]);
    <> KeyedList = |rng| KeyedList(
        rng.generate_collection::<u8, BTreeSet<u8>>()
            .into_iter()
            .map(|id| KeyedItem { id, note: rng.generate_sample() })
            .collect()
    );
    <T> Pair<T> = |rng| Pair { p: rng.generate_sample(), q: rng.generate_sample() };
    <T> OneOrMany<T> = |rng| if rng.generate_sample() {
        OneOrMany::One(rng.generate_sample())
    } else {
        OneOrMany::List(rng.generate_sample())
    };
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
pub enum KeyEnum {
    A,
    Kk,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, PartialEq)]
pub struct Pair<T> {
    p: T,
    q: Option<u8>,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, PartialEq)]
#[serde(untagged)]
pub enum OneOrMany<T> {
    List(Vec<T>),
    One(T),
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, PartialEq)]
pub struct KeyedList(#[structural(list_map_keys = ["id"], max_items = 4)] Vec<KeyedItem>);

#[derive(Serialize, Deserialize, StructuralSchema, Clone, PartialEq)]
pub struct KeyedItem {
    id: u8,
    note: Option<String>,
}

/// A newtype whose `From<String>` conversion lowercases the JSON string.
#[derive(Serialize, Deserialize, StructuralSchema, Clone, PartialEq, Eq, PartialOrd, Ord)]
#[serde(from = "String")]
pub struct LowercasedString(String);

impl From<String> for LowercasedString {
    fn from(text: String) -> LowercasedString {
        LowercasedString(text.to_lowercase())
    }
}

/// A newtype whose `From<String>` conversion preserves the JSON string.
#[derive(Serialize, Deserialize, StructuralSchema, Clone, PartialEq, Eq, PartialOrd, Ord)]
#[serde(from = "String")]
#[structural(lossless)]
pub struct LosslessString(String);

impl From<String> for LosslessString {
    fn from(text: String) -> LosslessString {
        LosslessString(text)
    }
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
pub enum AliasedEnum {
    #[serde(alias = "A")]
    A,
    #[serde(alias = "B")]
    B,
}

/// Generates two distinct values of `T`, in ascending order.
pub fn generate_distinct_pair<T: RandomSample + Ord, C: FromIterator<T>>(rng: &mut SeededRng) -> C {
    let first: T = rng.generate_sample();
    let second =
        std::iter::repeat_with(|| rng.generate_sample()).find(|second| *second != first).unwrap();
    BTreeSet::from([first, second]).into_iter().collect()
}
