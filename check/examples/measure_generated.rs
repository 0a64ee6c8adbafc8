//! Benchmarks the calls that generate objects, on the `.jsonl` files in a directory.
//!
//! ```text
//! cargo run --release -p structural-schema-check --example measure_generated -- DIRECTORY
//! ```
//!
//! | Input fields | Output |
//! |---|---|
//! | `name`, `old` and `new` | The time of `upgrade`, relative to that of `crd` on both CRDs |
//! | `name` and `crd` | The field coverage and the time of `round_trip`, and the time of `lints` |

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::error::Error;
use std::time::{Duration, Instant};
use std::{env, fs};
use structural_schema_check as check;

const RUN_COUNT: usize = 7;

fn main() -> Result<(), Box<dyn Error>> {
    let directory = env::args().nth(1).ok_or("expected a directory of .jsonl files")?;
    let mut files = fs::read_dir(directory)?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    files.sort();
    for file in
        files.iter().filter(|file| file.extension().is_some_and(|extension| extension == "jsonl"))
    {
        let lines = fs::read_to_string(file)?
            .lines()
            .map(serde_json::from_str)
            .collect::<Result<Vec<Value>, _>>()?;
        let mut ratios: Vec<_> =
            lines.iter().filter(|line| line["old"].is_object()).map(measure_upgrade).collect();
        ratios.sort_by(f64::total_cmp);
        if let Some(max_ratio) = ratios.last() {
            let median = ratios[ratios.len() / 2];
            println!(
                "{}: upgrade takes {median:.2} times as long as crd in the median, and \
                 {max_ratio:.1} at worst",
                file.display()
            );
        }
        let crds =
            lines.iter().filter(|line| line["crd"].is_object() && check::crd(&line["crd"]).is_ok());
        let (covered_count, total_count) = crds
            .map(measure_coverage)
            .fold((0, 0), |sum, counts| (sum.0 + counts.0, sum.1 + counts.1));
        if total_count > 0 {
            println!(
                "{}: round_trip reaches {covered_count} of {total_count} fields",
                file.display()
            );
        }
    }
    Ok(())
}

/// Returns the minimum time of `RUN_COUNT` runs of `callback`.
/// Patterns stay compiled after the first run.
fn measure_min_time(callback: impl Fn()) -> Duration {
    let run = || {
        let start = Instant::now();
        callback();
        start.elapsed()
    };
    (0..RUN_COUNT).map(|_| run()).min().unwrap_or_default()
}

fn measure_upgrade(pair: &Value) -> f64 {
    let (old, new) = (&pair["old"], &pair["new"]);
    let validation_time =
        measure_min_time(|| check::crd(old).and(check::crd(new)).expect("both CRDs are valid"));
    let upgrade = measure_min_time(|| drop(check::upgrade(old, new)));
    let ratio = upgrade.as_secs_f64() / validation_time.as_secs_f64();
    println!("{ratio:7.2} {upgrade:>10.2?} {}", pair["name"]);
    ratio
}

thread_local! {
    static STORED: RefCell<BTreeSet<String>> = RefCell::default();
    static SCHEMA: RefCell<Value> = RefCell::default();
}

/// Deserializes any object, and records which declared fields it contains.
#[derive(Serialize)]
struct FieldRecorder(Value);

impl<'de> Deserialize<'de> for FieldRecorder {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let object = Value::deserialize(deserializer)?;
        SCHEMA.with_borrow(|schema| {
            STORED.with_borrow_mut(|stored| collect_field_paths(schema, Some(&object), "", stored))
        });
        Ok(FieldRecorder(object))
    }
}

/// Adds the paths of the fields of `schema` to `fields`: those present in `value`, or all if it is
/// `None`.
fn collect_field_paths(
    schema: &Value,
    value: Option<&Value>,
    path: &str,
    fields: &mut BTreeSet<String>,
) {
    fields.extend((!path.is_empty()).then(|| path.to_owned()));
    let members = schema
        .get("items")
        .or(schema.get("additionalProperties"))
        .filter(|members| members.is_object());
    let mut visit = |name: Option<&String>, value| match name
        .and_then(|name| Some((name, schema["properties"].get(name)?)))
    {
        Some((name, field)) => collect_field_paths(field, value, &format!("{path}.{name}"), fields),
        None => members
            .into_iter()
            .for_each(|members| collect_field_paths(members, value, &format!("{path}[*]"), fields)),
    };
    match value {
        Some(Value::Object(object)) => {
            object.iter().for_each(|(name, value)| visit(Some(name), Some(value)))
        }
        Some(Value::Array(items)) => items.iter().for_each(|item| visit(None, Some(item))),
        Some(_) => {}
        None => {
            let names =
                schema["properties"].as_object().into_iter().flat_map(|fields| fields.keys());
            names.map(Some).chain([None]).for_each(|name| visit(name, None));
        }
    }
}

/// Returns the number of covered fields and the total number of fields, over the served versions of
/// the CRD in `line`. Also prints them with the timings.
fn measure_coverage(line: &Value) -> (usize, usize) {
    let (mut covered_count, mut total_count, mut elapsed) = (0, 0, Duration::ZERO);
    let versions = line["crd"]["spec"]["versions"].as_array().into_iter().flatten();
    for version in versions.filter(|version| version["served"] == true) {
        let (mut crd, schema) = (line["crd"].clone(), &version["schema"]["openAPIV3Schema"]);
        crd["spec"]["versions"] = [version.clone()].into();
        crd["spec"]["versions"][0]["storage"] = true.into();
        SCHEMA.set(schema.clone());
        let start = Instant::now();
        let result = check::round_trip::<FieldRecorder>(&crd);
        elapsed += start.elapsed();
        result.err().into_iter().flatten().for_each(|violation| println!("  {violation}"));
        let (mut declared, stored) = (BTreeSet::new(), STORED.take());
        collect_field_paths(schema, None, "", &mut declared);
        declared.difference(&stored).for_each(|field| println!("  not reached: {field}"));
        (covered_count, total_count) = (covered_count + stored.len(), total_count + declared.len());
    }
    let start = Instant::now();
    let findings = check::lints(&line["crd"]).err().map_or(0, |findings| findings.len());
    println!(
        "{covered_count:5} of {total_count:5} in {elapsed:>9.2?}, {findings:3} lints in {:>9.2?} \
         {}",
        start.elapsed(),
        line["name"]
    );
    (covered_count, total_count)
}
