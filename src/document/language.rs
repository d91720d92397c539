//! Language identifiers, and detection of a mismatch between a language and the script of a text.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

use super::language_profiles::{LanguageProfile, find_profile};
use crate::Error;

/// The language of a text. It displays as its English name, and parses from that name or any of its ISO 639 codes.
///
/// ```
/// use ablate::document::Language;
///
/// let french: Language = "fra".parse()?;
/// assert_eq!((french.code(), french.to_string()), ("fr", "French".to_owned()));
/// # Ok::<(), ablate::Error>(())
/// ```
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
#[non_exhaustive]
pub enum Language {
    #[default]
    English,
    Japanese,
    Russian,
    /// A language without a built-in tagger, parser or resolver.
    Other(LanguageCode),
}

/// The identity of a [`Language::Other`]. Parse a [`Language`] to get one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LanguageCode(isolang::Language);

/// The dominant script of a text, when it differs from the script of the declared language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OtherScript {
    /// The language of [`Language::ALL`] that uses the script, if any.
    pub language: Option<Language>,
}

impl Language {
    /// The languages that have a built-in tagger, parser and resolver.
    pub const ALL: [Self; 3] = [Self::English, Self::Japanese, Self::Russian];

    /// Returns the ISO 639-1 code, or the ISO 639-3 code if the language has no two-letter code.
    pub fn code(self) -> &'static str {
        let language = self.to_iso();
        language.to_639_1().unwrap_or_else(|| language.to_639_3())
    }

    /// Returns whether the language has a built-in tagger and parser. Other languages are analysed into tokens and
    /// sentences only.
    pub fn has_parser(self) -> bool {
        !matches!(self, Self::Other(_))
    }

    /// Returns whether a list of third-person pronouns exists for the language.
    pub(crate) fn has_pronoun_list(self) -> bool {
        self.has_parser() || !self.get_profile().pronouns.is_empty()
    }

    pub(crate) fn get_profile(self) -> &'static LanguageProfile {
        find_profile(self.code())
    }

    fn to_iso(self) -> isolang::Language {
        match self {
            Self::English => isolang::Language::Eng,
            Self::Japanese => isolang::Language::Jpn,
            Self::Russian => isolang::Language::Rus,
            Self::Other(LanguageCode(language)) => language,
        }
    }

    /// Returns the dominant script of `text` if less than a quarter of its words are in this language's script. The
    /// threshold tolerates quotations and brand names. Returns `None` for a text of fewer than two words and for a
    /// [`Language::Other`].
    pub fn detect_other_script(self, text: &str) -> Option<OtherScript> {
        if self == Self::English && text.is_ascii() {
            return None;
        }
        let words = count_words_by_script(text);
        let total: usize = words.iter().map(|(_, count)| count).sum();
        let (_, matching_count) = words.into_iter().find(|&(language, _)| language == Some(self))?;
        let (dominant_language, _) = words.into_iter().max_by_key(|&(_, count)| count)?;
        (total > 1 && 4 * matching_count < total).then_some(OtherScript { language: dominant_language })
    }
}

/// Estimates the number of words of `text` in the script of each of [`Language::ALL`], and in all other scripts.
fn count_words_by_script(text: &str) -> [(Option<Language>, usize); 4] {
    /// A text with this many Han characters and no kana is classified as Chinese.
    const MIN_CHINESE_CHARACTERS: usize = 30;
    let (mut counts, mut previous_script) = ([0usize; 5], None);
    for character in text.chars() {
        let script = match character {
            '\u{3041}'..='\u{30ff}' | '\u{ff66}'..='\u{ff9f}' => Some(3),
            '\u{3400}'..='\u{9fff}' | '々' => Some(4),
            _ if !character.is_alphabetic() => None,
            // Mathematical, circled and full-width letters are Latin too.
            ..='\u{2ff}' | '\u{1e00}'..='\u{1eff}' | '\u{2100}'..='\u{24ff}' | '\u{fb00}'..='\u{fb06}' => Some(0),
            'Ａ'..='ｚ' | '\u{1d400}'..='\u{1d7ff}' => Some(0),
            '\u{400}'..='\u{52f}' => Some(1),
            _ => Some(2),
        };
        // Scripts with spaces are counted per run of characters, and the others per character.
        if let Some(script) = script.filter(|&script| script > 2 || previous_script != Some(script)) {
            counts[script] += 1;
        }
        previous_script = script;
    }
    let [latin, cyrillic, other_count, kana, han] = counts;
    let unspaced = (kana + han).div_ceil(2);
    let japanese = if kana == 0 && han >= MIN_CHINESE_CHARACTERS { 0 } else { unspaced };
    let [english, in_japanese, russian] = Language::ALL.map(Some);
    [(english, latin), (in_japanese, japanese), (russian, cyrillic), (None, other_count + unspaced - japanese)]
}

impl OtherScript {
    /// Returns the input error for the document `id`, whose expected language is `language`.
    pub(crate) fn to_error(self, id: &str, language: Language) -> Error {
        Error::input(id, None, format!("the text is {}", self.format_message(language)))
    }

    /// Describes the mismatch with the expected `language`. The message continues the phrase "the text is".
    pub(crate) fn format_message(self, language: Language) -> String {
        let script = match self.language {
            Some(Language::English) => "Latin",
            Some(Language::Japanese) => "Japanese",
            Some(Language::Russian) => "Cyrillic",
            _ => "another",
        };
        let hint = match self.language {
            Some(detected) => format!("for {detected}, use --lang {}", detected.code()),
            None => "other languages require --lang and an external resolver (cmd: or file:)".to_owned(),
        };
        format!("not {language}, but mostly in {script} script; {hint}")
    }
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let lower = name.to_lowercase();
        let without_region = lower.split(['-', '_']).next().unwrap_or_default();
        let language: isolang::Language = lower.parse().or_else(|_| without_region.parse()).map_err(|_| {
            Error::Usage(format!("unknown language `{name}`; expected an ISO 639 code, such as en, ja, ru, fr or grc"))
        })?;
        let built_in = Self::ALL.into_iter().find(|built_in| built_in.to_iso() == language);
        Ok(built_in.unwrap_or(Self::Other(LanguageCode(language))))
    }
}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.to_iso().to_name())
    }
}

impl TryFrom<String> for Language {
    type Error = Error;

    fn try_from(name: String) -> Result<Self, Error> {
        name.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::Language::*;
    use super::*;

    #[test]
    fn detect_other_script_reports_the_actual_language_on_mismatch() {
        let texts = ["Ann sold it.", "新型のiPhoneが出た。その値段は高い。", "Купил Nokia, но он не работает."];
        for (actual, text) in Language::ALL.into_iter().zip(texts) {
            for expected in Language::ALL {
                let mismatch = (expected != actual).then_some(OtherScript { language: Some(actual) });
                assert_eq!(expected.detect_other_script(text), mismatch, "{expected}: {text}");
            }
        }
    }

    #[test]
    fn from_str_accepts_iso_codes_names_and_region_tags() {
        for name in ["fr", "FRA", "fre", "French", "fr-CA", "fr_FR"] {
            assert_eq!(name.parse::<Language>().unwrap().code(), "fr", "{name}");
        }
        assert_eq!("grc".parse::<Language>().unwrap().code(), "grc");
        assert_eq!(
            ["eng", "en-GB", "rus", "Japanese"].map(|name| name.parse().ok()),
            [English, English, Russian, Japanese].map(Some)
        );
        assert!(["", "jp", "xx", "englsh"].iter().all(|name| name.parse::<Language>().is_err()));
    }

    #[test]
    fn detect_other_script_accepts_quotations_numbers_and_empty_text() {
        assert_eq!(English.detect_other_script("He said 「ありがとうございました」 and then «до свидания»."), None);
        for language in Language::ALL {
            assert!(["", "12 345,6 %", "OK", "ок"].iter().all(|text| language.detect_other_script(text).is_none()));
        }
    }

    #[test]
    fn detect_other_script_reports_no_language_for_chinese_and_greek() {
        assert_eq!(
            Japanese.detect_other_script(&"我们今天去北京看朋友。".repeat(4)),
            Some(OtherScript { language: None })
        );
        assert_eq!(English.detect_other_script("Η Άννα πούλησε το κτήμα."), Some(OtherScript { language: None }));
    }
}
