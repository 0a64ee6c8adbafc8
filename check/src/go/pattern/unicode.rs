//! The Unicode classes of a Go pattern, such as `\p{Greek}`.

use crate::release::{Feature, FeatureSet};

/// The single-word script names. Go does not support abbreviated script names.
const SCRIPTS: &str = "Adlam Ahom Arabic Armenian Avestan Balinese Bamum Batak Bengali Bhaiksuki \
     Bopomofo Brahmi Braille Buginese Buhid Carian Chakma Cham Cherokee Chorasmian Common Coptic \
     Cuneiform Cypriot Cyrillic Deseret Devanagari Dogra Duployan Elbasan Elymaic Ethiopic \
     Georgian Glagolitic Gothic Grantha Greek Gujarati Gurmukhi Han Hangul Hanunoo Hatran Hebrew \
     Hiragana Inherited Javanese Kaithi Kannada Katakana Kawi Kharoshthi Khmer Khojki Khudawadi \
     Lao Latin Lepcha Limbu Lisu Lycian Lydian Mahajani Makasar Malayalam Mandaic Manichaean \
     Marchen Medefaidrin Miao Modi Mongolian Mro Multani Myanmar Nabataean Nandinagari Newa Nko \
     Nushu Ogham Oriya Osage Osmanya Palmyrene Phoenician Rejang Runic Samaritan Saurashtra \
     Sharada Shavian Siddham Sinhala Sogdian Soyombo Sundanese Syriac Tagalog Tagbanwa Takri Tamil \
     Tangsa Tangut Telugu Thaana Thai Tibetan Tifinagh Tirhuta Toto Ugaritic Vai Vithkuqi Wancho \
     Yezidi Yi";
const MULTI_WORD_SCRIPTS: &str = "Anatolian_Hieroglyphs Bassa_Vah Canadian_Aboriginal \
     Caucasian_Albanian Cypro_Minoan Dives_Akuru Egyptian_Hieroglyphs Gunjala_Gondi \
     Hanifi_Rohingya Imperial_Aramaic Inscriptional_Pahlavi Inscriptional_Parthian Kayah_Li \
     Khitan_Small_Script Linear_A Linear_B Masaram_Gondi Meetei_Mayek Mende_Kikakui \
     Meroitic_Cursive Meroitic_Hieroglyphs Nag_Mundari New_Tai_Lue Nyiakeng_Puachue_Hmong Ol_Chiki \
     Old_Hungarian Old_Italic Old_North_Arabian Old_Permic Old_Persian Old_Sogdian \
     Old_South_Arabian Old_Turkic Old_Uyghur Pahawh_Hmong Pau_Cin_Hau Phags_Pa Psalter_Pahlavi \
     SignWriting Sora_Sompeng Syloti_Nagri Tai_Le Tai_Tham Tai_Viet Warang_Citi Zanabazar_Square";
/// The general categories that every Go version supports.
const CATEGORIES: &str = "Any C Cc Cf Co Cs L Ll Lm Lo Lt Lu M Mc Me Mn N Nd Nl No P Pc Pd Pe Pf \
     Pi Po Ps S Sc Sk Sm So Z Zl Zp Zs";

/// Translates the class `name` to the `regex` crate's syntax. Without `features`, it accepts the
/// names of every release.
pub(super) fn translate_class(name: &str, features: Option<FeatureSet>) -> Option<String> {
    let is_listed_in = |names: &str| names.split(' ').any(|candidate| candidate == name);
    if is_listed_in(MULTI_WORD_SCRIPTS) {
        return features
            .is_none_or(|features| !features.has_feature(Feature::UnicodeClassAliases))
            .then(|| format!(r"\p{{sc={name}}}"));
    }
    let is_known = is_listed_in(SCRIPTS)
        || is_listed_in(CATEGORIES)
        || features.is_none_or(|features| features.has_feature(Feature::UnicodeClassAliases));
    translate_class_alias(name).filter(|_| is_known)
}

/// Translates the class `name`, ignoring case, spaces, dashes and underscores.
fn translate_class_alias(name: &str) -> Option<String> {
    let name = name.to_ascii_lowercase().replace(['_', '-', ' '], "");
    if name == "cs" || name == "surrogate" {
        return Some(super::class::EMPTY_CLASS.into());
    }
    // The `regex` crate would ignore a leading "is".
    if name.starts_with("is") || !name.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return None;
    }
    let property = if SCRIPTS.split(' ').any(|script| script.eq_ignore_ascii_case(&name)) {
        "sc"
    } else {
        "gc"
    };
    Some(format!(r"\p{{{property}={name}}}")).filter(|class| regex_syntax::parse(class).is_ok())
}
