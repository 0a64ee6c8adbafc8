//! The signature and cost model of every function that a rule may call on at least one release.

use super::cost_model::CostModel::{self, *};
use super::cost_model::ListSource::{Range, Reverse, Slice};
use super::syntax::MAP_INSERT;
use super::types::CelType;
use crate::release::Feature;
use cel::common::ast::operators::NOT_STRICTLY_FALSE;
use std::collections::BTreeMap;
use std::sync::LazyLock;

const ORDERING_OPERATORS: &str = "_<_ _<=_ _>_ _>=_";
const TIME_GETTERS: &str = ".getHours .getMinutes .getSeconds .getMilliseconds";
const DATE_GETTERS: &str =
    ".getFullYear .getMonth .getDayOfYear .getDayOfMonth .getDate .getDayOfWeek";
const COMPARABLE_TYPES: &str = "int uint double bool duration timestamp string bytes";
const NAMED_FORMATS: &str = "format.dns1123Label format.dns1123Subdomain format.dns1035Label \
     format.qualifiedName format.dns1123LabelPrefix format.dns1123SubdomainPrefix \
     format.dns1035LabelPrefix format.labelValue format.uri format.uuid format.byte format.date \
     format.datetime";

/// Each row has the function names, the signature, the substitutions for `T`, and the cost model.
///
/// A name that begins with a dot is a method, whose receiver is the first type. `A` and `B` are
/// type variables.
const SIGNATURE_TABLE: &[(&str, &str, &str, CostModel)] = &[
    // Operators
    ("_?_:_", "bool A A -> A", "", Conditional),
    ("_&&_ _||_", "bool bool -> bool", "", Free),
    ("!_ @not_strictly_false", "bool -> bool", "", Unit),
    ("_==_", "A A -> bool", "", Equality),
    ("_!=_", "A A -> bool", "", Comparison),
    ("_+_", "T T -> T", "bytes string", Concatenation),
    ("_+_", "list<A> list<A> -> list<A>", "", ListConcatenation),
    ("_+_ _-_ _*_ _/_", "T T -> T", "double int uint", Unit),
    ("_+_ _-_", "T duration -> T", "duration timestamp", Unit),
    ("_+_", "duration timestamp -> timestamp", "", Unit),
    ("_-_", "timestamp timestamp -> duration", "", Unit),
    ("_%_", "T T -> T", "int uint", Unit),
    ("-_", "T -> T", "double int", Unit),
    (ORDERING_OPERATORS, "T T -> bool", "bool timestamp duration", Unit),
    (ORDERING_OPERATORS, "int T -> bool", "int double uint", Unit),
    (ORDERING_OPERATORS, "uint T -> bool", "uint double int", Unit),
    (ORDERING_OPERATORS, "double T -> bool", "double int uint", Unit),
    (ORDERING_OPERATORS, "T T -> bool", "string bytes", Comparison),
    ("_[_]", "list<A> int -> A", "", Index),
    ("_[_]", "map<A,B> A -> B", "", Index),
    ("@in", "A list<A> -> bool", "", Membership),
    ("@in", "A map<A,B> -> bool", "", Unit),
    (MAP_INSERT, "map<A,B> A B -> map<A,B>", "", Unit),
    (MAP_INSERT, "map<A,B> map<A,B> -> map<A,B>", "", Unit),
    // Conversions
    ("type", "A -> type<A>", "", Unit),
    ("dyn", "A -> dyn", "", Identity),
    ("bool", "T -> bool", "bool string", Unit),
    ("bytes", "bytes -> bytes", "", Unit),
    ("bytes", "string -> bytes", "", Encoding),
    ("double", "T -> double", "double int string uint", Unit),
    ("duration", "T -> duration", "duration int string", Unit),
    ("int", "T -> int", "int double duration string timestamp uint", Unit),
    ("string", "T -> string", "string bool", Unit),
    ("string", "bytes -> string", "", Rewrite),
    ("string", "T -> string", "double duration int timestamp uint ip cidr", Unit),
    ("timestamp", "T -> timestamp", "timestamp int string", Unit),
    ("uint", "T -> uint", "uint double int string", Unit),
    // Standard functions
    ("size .size", "T -> int", "bytes list<A> map<A,B> string", Unit),
    (".contains", "string string -> bool", "", Search),
    (".startsWith .endsWith", "string string -> bool", "", Affix),
    ("matches", "string string -> bool", "", GlobalMatch),
    (".matches", "string string -> bool", "", Match),
    (TIME_GETTERS, "T -> int", "timestamp duration", Unit),
    (TIME_GETTERS, "timestamp string -> int", "", Unit),
    (DATE_GETTERS, "timestamp -> int", "", Unit),
    (DATE_GETTERS, "timestamp string -> int", "", Unit),
    // Optionals
    ("optional.of optional.ofNonZeroValue", "A -> optional<A>", "", Unit),
    ("optional.none", "-> optional<A>", "", Unit),
    ("optional.unwrap .unwrapOpt", "list<optional<A>> -> list<A>", "", Unit),
    (".value", "optional<A> -> A", "", Unit),
    (".hasValue", "optional<A> -> bool", "", Unit),
    (".or", "optional<A> optional<A> -> optional<A>", "", Unit),
    (".orValue", "optional<A> A -> A", "", Unit),
    (".first .last", "list<A> -> optional<A>", "", Unit),
    ("_[?_]", "T int -> optional<A>", "list<A> optional<list<A>>", Unit),
    ("_[?_]", "T A -> optional<B>", "map<A,B> optional<map<A,B>>", Unit),
    ("_[_]", "optional<list<A>> int -> optional<A>", "", Unit),
    ("_[_]", "optional<map<A,B>> A -> optional<B>", "", Unit),
    // Lists and sets
    (".isSorted", "list<T> -> bool", COMPARABLE_TYPES, Traversal),
    (".min .max", "list<T> -> T", COMPARABLE_TYPES, Traversal),
    (".sum", "list<T> -> T", "int uint double duration", Traversal),
    (".indexOf .lastIndexOf", "list<A> A -> int", "", Traversal),
    (".includes", "dyn dyn -> bool", "", Traversal),
    ("sets.contains sets.intersects", "list<A> list<A> -> bool", "", Pairs(1)),
    ("sets.equivalent", "list<A> list<A> -> bool", "", Pairs(2)),
    (".sort", "list<T> -> list<T>", COMPARABLE_TYPES, Sort),
    (".@sortByAssociatedKeys", "list<A> list<T> -> list<A>", COMPARABLE_TYPES, Sort),
    (".distinct", "list<A> -> list<A>", "", Distinct),
    (".reverse", "list<A> -> list<A>", "", NewList(Reverse)),
    (".slice", "list<A> int int -> list<A>", "", NewList(Slice)),
    ("lists.range", "int -> list<int>", "", NewList(Range)),
    (".flatten", "list<list<A>> -> list<A>", "", Flatten),
    (".flatten", "list<dyn> int -> list<dyn>", "", Flatten),
    // Strings
    (".charAt", "string int -> string", "", Unit),
    (".indexOf .lastIndexOf", "string string -> int", "", Traversal),
    (".indexOf .lastIndexOf", "string string int -> int", "", Traversal),
    (".lowerAscii .upperAscii .trim", "string -> string", "", Rewrite),
    (".substring", "string int -> string", "", Rewrite),
    (".substring", "string int int -> string", "", Rewrite),
    (".replace", "string string string -> string", "", Replace),
    (".replace", "string string string int -> string", "", Replace),
    (".split", "string string -> list<string>", "", Split),
    (".split", "string string int -> list<string>", "", Split),
    (".join", "list<string> -> string", "", Join),
    (".join", "list<string> string -> string", "", Join),
    (".format", "string list<dyn> -> string", "", Scan(1)),
    ("strings.quote", "string -> string", "", Quote),
    (".find", "string string -> string", "", Find),
    (".findAll", "string string -> list<string>", "", Find),
    (".findAll", "string string int -> list<string>", "", Find),
    // URLs
    ("url", "string -> url", "", Rewrite),
    ("isURL", "string -> bool", "", Unit),
    (".getScheme .getHost .getHostname .getPort", "url -> string", "", UrlPart { growth: 1 }),
    (".getEscapedPath", "url -> string", "", UrlPart { growth: 3 }),
    (".getQuery", "url -> map<string,list<string>>", "", UrlPart { growth: 1 }),
    // Addresses
    ("ip", "string -> ip", "", Scan(1)),
    ("cidr", "string -> cidr", "", Scan(1)),
    ("isIP isCIDR isSemver", "string -> bool", "", Scan(1)),
    ("ip.isCanonical", "string -> bool", "", Scan(2)),
    (".family", "ip -> int", "", Unit),
    (
        ".isUnspecified .isLoopback .isLinkLocalMulticast .isLinkLocalUnicast .isGlobalUnicast",
        "ip -> bool",
        "",
        Unit,
    ),
    (".containsIP", "cidr string -> bool", "", Containment { of_cidr: false, parses: true }),
    (".containsIP", "cidr ip -> bool", "", Containment { of_cidr: false, parses: false }),
    (".containsCIDR", "cidr string -> bool", "", Containment { of_cidr: true, parses: true }),
    (".containsCIDR", "cidr cidr -> bool", "", Containment { of_cidr: true, parses: false }),
    (".ip", "cidr -> ip", "", Unit),
    (".masked", "cidr -> cidr", "", Unit),
    (".prefixLength", "cidr -> int", "", Unit),
    // Quantities and versions
    ("quantity", "string -> quantity", "", Quantity),
    ("isQuantity", "string -> bool", "", Quantity),
    ("sign .asInteger", "quantity -> int", "", Unit),
    (".isInteger", "quantity -> bool", "", Unit),
    (".asApproximateFloat", "quantity -> double", "", Unit),
    (".add .sub", "quantity T -> quantity", "quantity int", Unit),
    (".isLessThan .isGreaterThan", "T T -> bool", "quantity semver", Unit),
    (".compareTo", "T T -> int", "quantity semver", Unit),
    ("semver", "string -> semver", "", Scan(1)),
    ("semver", "string bool -> semver", "", Scan(1)),
    ("isSemver", "string bool -> bool", "", Scan(1)),
    (".major .minor .patch", "semver -> int", "", Unit),
    // Named formats
    (NAMED_FORMATS, "-> format", "", Unit),
    ("format.named", "string -> optional<format>", "", Unit),
    (".validate", "format string -> optional<list<string>>", "", Validation),
];

/// Each identifier that denotes a type, with that type.
const TYPE_NAMES: [(&str, &str); 15] = [
    ("bool", "bool"),
    ("bytes", "bytes"),
    ("double", "double"),
    ("int", "int"),
    ("uint", "uint"),
    ("string", "string"),
    ("list", "list<dyn>"),
    ("map", "map<dyn,dyn>"),
    ("null_type", "null"),
    ("type", "type"),
    ("optional_type", "optional<dyn>"),
    ("google.protobuf.Duration", "duration"),
    ("google.protobuf.Timestamp", "timestamp"),
    ("net.IP", "ip"),
    ("net.CIDR", "cidr"),
];

pub(crate) struct Overload {
    pub name: &'static str,
    pub is_method: bool,
    /// The parameter types, beginning with the receiver of a method.
    pub parameters: Vec<CelType<'static>>,
    pub result: CelType<'static>,
    pub cost_model: CostModel,
}

impl Overload {
    /// Whether an operand may be an error value. This is true only for the loop condition of `all`
    /// and `exists`.
    pub fn accepts_error_operands(&self) -> bool {
        self.name == NOT_STRICTLY_FALSE
    }

    /// Whether the function parses a string or bytes operand, and fails if that is malformed.
    pub fn is_parser(&self) -> bool {
        let names = "bool cidr containsCIDR containsIP double duration int ip ip.isCanonical \
             quantity semver string timestamp uint url";
        names.split(' ').any(|name| name == self.name)
    }
}

/// Returns the feature that a new rule requires to use the function or type `name`, or `None` if
/// every release has it.
pub(crate) fn get_required_feature(name: &str) -> Option<Feature> {
    Some(match name {
        "format" | "strings.quote" | "sets.contains" | "sets.intersects" | "sets.equivalent" => {
            Feature::SetsAndFormatting
        }
        "ip"
        | "cidr"
        | "isIP"
        | "isCIDR"
        | "ip.isCanonical"
        | "family"
        | "isUnspecified"
        | "isLoopback"
        | "isLinkLocalMulticast"
        | "isLinkLocalUnicast"
        | "isGlobalUnicast"
        | "containsIP"
        | "containsCIDR"
        | "masked"
        | "prefixLength"
        | "net.IP"
        | "net.CIDR" => Feature::AddressFunctions,
        "optional_type" => Feature::OptionalTypeName,
        _ if name == "validate" || name.starts_with("format.") => Feature::NamedFormats,
        "first" | "last" | "optional.unwrap" | "unwrapOpt" => Feature::OptionalListFunctions,
        "semver" | "isSemver" | "major" | "minor" | "patch" => Feature::SemverFunctions,
        "sort"
        | "@sortByAssociatedKeys"
        | "distinct"
        | "reverse"
        | "slice"
        | "lists.range"
        | "flatten" => Feature::ListFunctions,
        "includes" => Feature::IncludesFunction,
        _ => return None,
    })
}

static OVERLOADS: LazyLock<Vec<Overload>> = LazyLock::new(|| {
    let mut overloads = Vec::new();
    for &(names, signature, type_arguments, cost_model) in SIGNATURE_TABLE {
        for (name, type_argument) in names.split(' ').flat_map(|name| {
            type_arguments.split(' ').map(move |type_argument| (name, type_argument))
        }) {
            let signature = signature.replace('T', type_argument);
            let (parameters, result) =
                signature.split_once("-> ").expect("every signature has a result");
            overloads.push(Overload {
                name: name.trim_start_matches('.'),
                is_method: name.starts_with('.'),
                parameters: parameters.split_whitespace().map(CelType::parse_type).collect(),
                result: CelType::parse_type(result),
                cost_model,
            });
        }
    }
    overloads
});

pub(crate) static OVERLOADS_BY_NAME: LazyLock<BTreeMap<&str, Vec<&Overload>>> =
    LazyLock::new(|| {
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        OVERLOADS
            .iter()
            .for_each(|overload| by_name.entry(overload.name).or_default().push(overload));
        by_name
    });

/// Returns the type that an identifier such as `int` denotes.
pub(crate) fn find_named_type(name: &str) -> Option<CelType<'static>> {
    TYPE_NAMES
        .iter()
        .find(|(type_name, _)| *type_name == name)
        .map(|(_, type_)| CelType::parse_type(type_))
}
