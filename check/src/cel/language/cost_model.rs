//! The cost of one call as a function of its operand sizes, shared by the estimator and the runtime
//! meter.

/// The cost of constructing a list.
pub(crate) const LIST_COST: u64 = 10;
/// The cost of constructing a map.
pub(crate) const MAP_COST: u64 = 30;

/// The minimum and maximum size of a value, in code points, bytes, items or entries.
#[derive(Clone, Copy)]
pub(crate) struct SizeRange {
    pub min: u64,
    pub max: u64,
}

impl SizeRange {
    pub const UNKNOWN: SizeRange = SizeRange::from_max(u64::MAX);

    pub const fn from_max(max: u64) -> SizeRange {
        SizeRange { min: 0, max }
    }

    pub const fn from_exact(size: u64) -> SizeRange {
        SizeRange { min: size, max: size }
    }

    pub fn merge_range(self, other: SizeRange) -> SizeRange {
        SizeRange { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    fn saturating_add(self, other: SizeRange) -> SizeRange {
        SizeRange {
            min: self.min.saturating_add(other.min),
            max: self.max.saturating_add(other.max),
        }
    }

    pub fn saturating_mul(self, other: SizeRange) -> SizeRange {
        SizeRange {
            min: self.min.saturating_mul(other.min),
            max: self.max.saturating_mul(other.max),
        }
    }
}

/// The server's cost formula for an overload. A method's receiver is its first operand.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CostModel {
    Free,
    Unit,
    /// The cost is that of the more expensive branch.
    Conditional,
    /// The result has the sizes of the operand.
    Identity,
    Index,
    /// Like [`Comparison`](CostModel::Comparison), except for the types that Kubernetes adds.
    Equality,
    Comparison,
    Concatenation,
    ListConcatenation,
    Membership,
    /// Scans the first operand the given number of times.
    Scan(u8),
    /// Scans the first operand, and returns a value of the same size.
    Rewrite,
    Encoding,
    Quote,
    Affix,
    Search,
    Match,
    /// Like [`Match`](CostModel::Match), but costs 1 without `Feature::GlobalMatchesCost`.
    GlobalMatch,
    /// Returns a component of a URL, which is at most `growth` times as long.
    UrlPart {
        growth: u64,
    },
    Find,
    Replace,
    Split,
    Join,
    /// Visits each item of a list, or scans a string.
    Traversal,
    /// Compares all pairs of two lists the given number of times.
    Pairs(u64),
    /// Parses a quantity.
    Quantity,
    /// Tests whether a CIDR contains an address or another CIDR. `parses` is set if the argument is
    /// a string.
    Containment {
        of_cidr: bool,
        parses: bool,
    },
    Validation,
    /// Constructs a list, at a cost for each item.
    NewList(ListSource),
    Flatten,
    /// Compares all pairs of the items of its last operand.
    Sort,
    Distinct,
}

/// The function that determines the length of a new list.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ListSource {
    Range,
    Slice,
    Reverse,
}

/// Returns the cost of a call that constructs a list, including `item_cost`.
pub(crate) fn compute_list_cost(item_cost: u64) -> u64 {
    item_cost.saturating_add(1 + LIST_COST)
}

/// Multiplies `size` by `factor` in floating point and rounds up, as the server does.
pub(crate) fn scale_size(size: u64, factor: f64) -> u64 {
    (size as f64 * factor).ceil() as u64
}

/// Returns the cost of scanning a string of `size` once.
pub(crate) fn compute_scan_cost(size: u64) -> u64 {
    scale_size(size, 0.1)
}

impl CostModel {
    /// Returns the cost of the call, excluding its operands. `item` is the item size of the first
    /// operand, if that is a list of strings.
    pub fn compute_cost(
        self,
        operands: &[SizeRange],
        is_list: bool,
        item: Option<SizeRange>,
    ) -> u64 {
        let size = |index: usize| operands.get(index).map_or(0, |size| size.max);
        match self {
            CostModel::Free | CostModel::Conditional => 0,
            CostModel::Unit
            | CostModel::Identity
            | CostModel::Index
            | CostModel::UrlPart { .. }
            | CostModel::ListConcatenation => 1,
            CostModel::Equality | CostModel::Comparison => compute_scan_cost(size(0).min(size(1))),
            CostModel::Concatenation | CostModel::Join => compute_scan_cost(
                self.compute_result_size(operands, item).map_or(0, |size| size.max),
            ),
            CostModel::Membership => scale_size(size(1), 1.0),
            CostModel::Scan(count) => scale_size(size(0), f64::from(count) * 0.1),
            CostModel::Replace | CostModel::Split => scale_size(size(0), 0.2),
            CostModel::Traversal if is_list => {
                size(0).saturating_mul(1 + item.map_or(0, |item| compute_scan_cost(item.max)))
            }
            CostModel::Rewrite | CostModel::Encoding | CostModel::Quote | CostModel::Traversal => {
                compute_scan_cost(size(0))
            }
            CostModel::Affix => compute_scan_cost(size(1)),
            CostModel::Search => {
                compute_scan_cost(size(0)).saturating_mul(compute_scan_cost(size(1)))
            }
            CostModel::Match | CostModel::GlobalMatch | CostModel::Find => {
                compute_scan_cost(size(0).saturating_add(1))
                    .saturating_mul(scale_size(size(1), 0.25))
            }
            CostModel::Pairs(count) => {
                scale_size(size(0).saturating_mul(size(1)), count as f64).saturating_add(1)
            }
            CostModel::Quantity => compute_scan_cost(size(0)),
            // The estimate assumes the 16 bytes of an IPv6 address.
            CostModel::Containment { of_cidr, parses } => {
                4 + 3 * u64::from(of_cidr) + u64::from(parses) * compute_scan_cost(size(1))
            }
            // The caller adds the cost of the items, which does not depend only on `operands`.
            CostModel::NewList(_) | CostModel::Flatten | CostModel::Sort | CostModel::Distinct => {
                compute_list_cost(0)
            }
            CostModel::Validation => scale_size(compute_scan_cost(size(1)), 32.0),
        }
    }

    /// Returns the size of the result, if the server estimates one. The arithmetic wraps where the
    /// server's does.
    pub fn compute_result_size(
        self,
        operands: &[SizeRange],
        item: Option<SizeRange>,
    ) -> Option<SizeRange> {
        Some(match (self, operands) {
            (CostModel::Conditional, [_, first, second]) => first.merge_range(*second),
            (CostModel::Concatenation | CostModel::ListConcatenation, [left, right]) => {
                left.saturating_add(*right)
            }
            (CostModel::Rewrite, [text, ..]) => *text,
            (CostModel::UrlPart { growth }, [url]) => {
                url.saturating_mul(SizeRange { min: 1, max: growth })
            }
            (CostModel::Encoding, [text]) => {
                SizeRange { min: text.min, max: text.max.wrapping_mul(4) }
            }
            (CostModel::Quote, [text]) => SizeRange {
                min: text.min.wrapping_add(2),
                max: text.max.wrapping_mul(2).wrapping_add(2),
            },
            (CostModel::Find | CostModel::Split, [text, ..]) => SizeRange::from_max(text.max),
            (CostModel::Replace, [text, old, new, ..]) => SizeRange {
                min: compute_replaced_size(text.min, old.max, new.min, old.max <= new.min),
                max: compute_replaced_size(text.max, old.min, new.max, new.max <= old.min),
            },
            (CostModel::Join, [list, separator @ ..]) => {
                let separator_count =
                    SizeRange { min: list.min.saturating_sub(1), max: list.max.saturating_sub(1) };
                let items = item.map_or(SizeRange::from_exact(0), |item| list.saturating_mul(item));
                separator.first().map_or(items, |separator| {
                    items.saturating_add(separator.saturating_mul(separator_count))
                })
            }
            _ => return None,
        })
    }
}

/// Returns one bound on the size of a string of size `text`, after replacing each substring of size
/// `old` by one of size `new`. `stays_within_bound` means that no replacement moves the size past
/// `text` in the direction of that bound.
fn compute_replaced_size(text: u64, old: u64, new: u64, stays_within_bound: bool) -> u64 {
    match old {
        0 => text.saturating_add(1).saturating_mul(new).saturating_add(text),
        _ if stays_within_bound => text,
        _ => ((text as f64 / old as f64).ceil() as u64).saturating_mul(new),
    }
}
