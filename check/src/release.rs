//! The supported Kubernetes releases, and the table of features that each one adds.

use serde::{Serialize, Serializer};
use std::cell::Cell;
use std::fmt::{self, Debug, Display, Formatter};
use std::str::FromStr;

/// A minor release of Kubernetes, from 1.29 to 1.38, with its default feature gates.
///
/// It has a method for each top-level function of this crate. Those functions use the default
/// release, which is 1.34.
///
/// ```
/// use structural_schema_check::Release;
///
/// let release: Release = "v1.31.4-eks-2d5f260".parse()?;
/// assert_eq!(release, Release::V1_31);
/// assert!(release < Release::default());
/// assert_eq!(release.to_string(), "1.31");
/// # Ok::<(), structural_schema_check::UnknownRelease>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release {
    minor: u8,
}

impl Release {
    /// Kubernetes 1.29.
    pub const V1_29: Release = Release { minor: 29 };
    /// Kubernetes 1.30.
    pub const V1_30: Release = Release { minor: 30 };
    /// Kubernetes 1.31.
    pub const V1_31: Release = Release { minor: 31 };
    /// Kubernetes 1.32.
    pub const V1_32: Release = Release { minor: 32 };
    /// Kubernetes 1.33.
    pub const V1_33: Release = Release { minor: 33 };
    /// Kubernetes 1.34.
    pub const V1_34: Release = Release { minor: 34 };
    /// Kubernetes 1.35. Its behavior is derived from the source code.
    pub const V1_35: Release = Release { minor: 35 };
    /// Kubernetes 1.36. Its behavior is derived from the source code.
    pub const V1_36: Release = Release { minor: 36 };
    /// Kubernetes 1.37. Its behavior is derived from the source code.
    pub const V1_37: Release = Release { minor: 37 };
    /// Kubernetes 1.38. Its behavior is derived from the source code.
    pub const V1_38: Release = Release { minor: 38 };

    /// The oldest supported release.
    pub const OLDEST: Release = Release::V1_29;
    /// The newest supported release.
    pub const NEWEST: Release = Release::V1_38;

    /// Returns every supported release, oldest first.
    pub fn all() -> impl DoubleEndedIterator<Item = Release> + Clone {
        (Release::OLDEST.minor..=Release::NEWEST.minor).map(|minor| Release { minor })
    }

    /// Returns the minor version, such as 31 for 1.31.
    pub fn minor(self) -> u32 {
        self.minor.into()
    }

    /// Returns the following release, saturating at `NEWEST`.
    pub(crate) fn next_release(self) -> Release {
        Release { minor: self.minor + 1 }.min(Release::NEWEST)
    }

    /// Returns the features of this release, without a recorder.
    pub(crate) fn to_feature_set(self) -> FeatureSet<'static> {
        FeatureSet { release: self, next_difference: None, may_be_rejected_later: None }
    }

    /// Runs `check` with a recording feature set. Returns its result, and the earliest later
    /// release that adds a feature that `check` queried.
    pub(crate) fn record_next_difference<T>(
        self,
        check: impl FnOnce(FeatureSet) -> T,
    ) -> (T, Option<Release>) {
        let next_difference = Cell::new(None);
        let result =
            check(FeatureSet { next_difference: Some(&next_difference), ..self.to_feature_set() });
        (result, next_difference.get())
    }
}

/// The features of one release, with an optional recorder of the missing features that are queried.
#[derive(Clone, Copy, Default)]
pub(crate) struct FeatureSet<'r> {
    pub release: Release,
    /// The earliest release that adds a feature for which [`has_feature`](Self::has_feature)
    /// returned `false`.
    next_difference: Option<&'r Cell<Option<Release>>>,
    /// Set when `has_feature` returns `false` for a feature that can make a CRD invalid.
    may_be_rejected_later: Option<&'r Cell<bool>>,
}

impl FeatureSet<'_> {
    /// Whether the release has `feature`.
    ///
    /// A `false` result is recorded, and a rejected document is then checked again on the release
    /// that adds `feature`. So call this only where the result can affect validation.
    pub fn has_feature(self, feature: Feature) -> bool {
        let since = feature.get_first_release();
        if self.release < since
            && let Some(recorder) = self.next_difference
        {
            recorder
                .update(|earliest| Some(earliest.map_or(since, |earliest| earliest.min(since))));
        }
        if let Some(recorder) = self.may_be_rejected_later {
            recorder.update(|flag| flag || self.release < since && feature.can_invalidate_crd());
        }
        self.release >= since
    }

    /// Runs the CRD validation `check`. Returns its result, and whether a later release may reject
    /// a CRD that passed it.
    pub fn record_later_rejection<T>(self, check: impl FnOnce(FeatureSet) -> T) -> (T, bool) {
        let flag = Cell::new(false);
        let result = check(FeatureSet { may_be_rejected_later: Some(&flag), ..self });
        (result, flag.get())
    }

    /// Returns the features of the next release, with the same recorder.
    pub fn with_next_release(self) -> Self {
        FeatureSet { release: self.release.next_release(), ..self }
    }
}

/// Declares [`Feature`] from a table of releases and the features that each one adds.
macro_rules! features {
    ($($release:ident: [$($(#[$doc:meta])* $feature:ident,)*])*) => {
        /// A behavior of the API server that older releases lack.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Feature {
            $($($(#[$doc])* $feature,)*)*
        }

        impl Feature {
            /// Returns the earliest release that has this feature.
            pub fn get_first_release(self) -> Release {
                match self {
                    $($(Feature::$feature)|* => Release::$release,)*
                }
            }
        }
    };
}

// A CEL function or syntax is listed under the first release that accepts it in a new rule. The
// release before that already accepts it in a rule of a stored CRD.
features! {
    V1_30: [
        /// An update may keep an invalid value that it does not change.
        Ratcheting,
        /// A rule's `optionalOldSelf` is kept, not dropped.
        OptionalOldSelf,
        /// `selectableFields` passes strict field validation, although the server still drops it.
        SelectableFieldsKnown,
        /// `sets.*`, `format` on a string, and `strings.quote`.
        SetsAndFormatting,
        /// The cost estimator tracks the result size of `map` and `filter`.
        SizedMacroResults,
        /// The cost of parsing a quantity is proportional to its length instead of 1.
        QuantityCost,
        /// A pattern may name a group with `(?<name>...)`, as of Go 1.22.
        ShortGroupNames,
    ]
    V1_31: [
        /// `selectableFields` is validated and stored.
        SelectableFields,
        /// `additionalProperties: false` is allowed inside `allOf`, `anyOf`, `oneOf` and `not`.
        ClosedBranches,
        /// An update of an established CRD may not set a `caBundle` that contains no certificate.
        CaBundleCheck,
        /// The CEL functions on IP addresses and CIDRs.
        AddressFunctions,
        /// The CEL type name `optional_type`.
        OptionalTypeName,
        /// A client-side `kubectl apply` removes null fields when it creates an object.
        #[cfg_attr(not(feature = "yaml"), expect(dead_code, reason = "only manifests use it"))]
        KubectlRemovesNulls,
    ]
    V1_32: [
        /// The CEL functions `format.*` and `validate`.
        NamedFormats,
        /// A rule may write `self.namespace` for `self.__namespace__`.
        UnescapedReservedWords,
        /// `==` on quantities, URLs, IP addresses and CIDRs has a bounded cost estimate, and a URL
        /// has a size estimate.
        CheapEquality,
        /// `indexOf` returns -1 instead of an error for an empty string or an offset past the end.
        IndexBeyondEnd,
        /// The format `email` accepts `a@[1.2.3.4]`, as of Go 1.23.
        EmailAtIpAddress,
    ]
    V1_33: [
        /// A write to `/status` may keep an invalid value that it does not change.
        StatusRatcheting,
        /// Macros with two variables, `transformList`, `transformMap` and `transformMapEntry`.
        TwoVariableMacros,
        /// `first`, `last`, `optional.unwrap` and `unwrapOpt`.
        OptionalListFunctions,
        /// `containsCIDR` is true for any subnet, not only for one with the same first address.
        ContainsAnySubnet,
        /// `dyn(x)` keeps the estimated size of `x`.
        SizeThroughDyn,
    ]
    V1_34: [
        /// `semver` and `isSemver`.
        SemverFunctions,
        /// `lastIndexOf` returns -1 instead of an error for an empty string.
        LastIndexInEmptyString,
        /// An object with a null field equals itself.
        NullFieldEquality,
        /// The cost estimator uses `maxLength` on an int-or-string.
        BoundedIntOrString,
        /// The formats `k8s-short-name` and `k8s-long-name` are enforced on defaults.
        NameFormatsInDefaults,
        /// A pattern may use `\p{Letter}` or `\p{greek}`, but no longer a multi-word script such as
        /// `\p{Old_Italic}`. This is the behavior of Go 1.25, which only some builds of 1.34 use.
        UnicodeClassAliases,
    ]
    V1_35: [
        /// `sort`, `sortBy`, `distinct`, `slice`, `flatten`, `reverse` and `lists.range`.
        ListFunctions,
        /// The formats `k8s-short-name` and `k8s-long-name` are enforced on objects.
        NameFormats,
    ]
    V1_36: [
        /// Numbers and their bounds must be in the range of their type and format, and a format
        /// applies only to its own type.
        TypedFormats,
    ]
    V1_37: [
        /// The cost estimator uses the length limits of `metadata.name` and
        /// `metadata.generateName`.
        BoundedNames,
        /// `+` on lists and `==` on sets operate on converted items, and the server warns about a
        /// set of objects or lists.
        ConvertedListItems,
        /// The cost of `matches(text, pattern)` depends on the operand sizes, like the method's.
        GlobalMatchesCost,
        /// The runtime cost of `startsWith` and `endsWith` depends on the size of the argument
        /// instead of the receiver.
        AffixRuntimeCost,
        /// A rule may select a field whose name is in backticks.
        BacktickFieldNames,
        /// A float counts as an integer if it is close to the nearest one, also from below. This
        /// also applies to the quotient for `multipleOf`.
        RoundedIntegers,
    ]
    V1_38: [
        /// CEL decodes the format `byte` as standard base64 instead of URL-safe base64.
        StandardBase64,
        /// The CEL function `includes`.
        IncludesFunction,
        /// The cost estimator tracks the result size of the URL accessors.
        SizedUrlParts,
        /// The cost estimator gives a type the size 1.
        SizedTypes,
        /// A value below its minimum size has the reason `TooShort` or `TooFew`, not `Invalid`.
        MinimumSizeReasons,
    ]
}

impl Feature {
    /// Whether a release with this feature rejects some CRD that the previous release accepts.
    fn can_invalidate_crd(self) -> bool {
        use Feature::*;
        matches!(
            self,
            QuantityCost
                | NameFormatsInDefaults
                | UnicodeClassAliases
                | TypedFormats
                | GlobalMatchesCost
                | RoundedIntegers
        )
    }
}

impl Default for Release {
    fn default() -> Self {
        Release::V1_34
    }
}

impl Display for Release {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(&format!("1.{}", self.minor))
    }
}

impl Debug for Release {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl Serialize for Release {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Parses `1.31`, or a version as `kubectl version` prints it, such as `v1.31.4+k3s1`.
impl FromStr for Release {
    type Err = UnknownRelease;

    fn from_str(text: &str) -> Result<Self, UnknownRelease> {
        let version = text.trim();
        let version = version.trim_prefix('v');
        let numbers: Vec<_> =
            version.split(['-', '+']).next().unwrap_or_default().split('.').collect();
        let minor = match numbers[..] {
            ["1", minor] => Some(minor),
            ["1", minor, patch] if patch.parse::<u32>().is_ok() => Some(minor),
            _ => None,
        };
        Release::all()
            .find(|release| Some(release.minor.to_string().as_str()) == minor)
            .ok_or_else(|| UnknownRelease(text.to_owned()))
    }
}

/// The error for a string that is not a supported [`Release`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownRelease(String);

impl Display for UnknownRelease {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (oldest, newest) = (Release::OLDEST, Release::NEWEST);
        write!(
            f,
            "{:?} is not a Kubernetes release that the checker supports; choose one from {oldest} \
             to {newest}",
            self.0
        )
    }
}

impl std::error::Error for UnknownRelease {}
