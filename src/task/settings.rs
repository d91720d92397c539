//! The declarations and values of task settings.

use std::fmt::Debug;
use std::ops::RangeInclusive;
use std::path::Path;
use std::str::FromStr;

use crate::document::Language;
use crate::{Error, Result};

/// The values that a setting takes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Allowed {
    /// One of these names.
    Names(&'static [&'static str]),
    /// An integer in this range.
    Integer(RangeInclusive<u32>),
    /// A real number in this range.
    Number(RangeInclusive<f64>),
    /// The path of a file or directory. The signature of the result covers its content.
    Path,
    /// Any text, which is stored verbatim.
    Text,
}

/// The declaration of a task parameter that affects the score.
#[derive(Clone, Debug)]
pub struct Setting {
    /// The name of the setting in `--set`.
    pub key: &'static str,
    /// The values that it takes.
    pub allowed: Allowed,
    /// The default values. Each produces one result row.
    pub defaults: &'static [&'static str],
    /// Whether the setting is in every row label. Other settings appear in labels only when set explicitly.
    pub always_in_label: bool,
}

impl Setting {
    /// Returns the setting with the allowed values and defaults for `language`, such as its stemmers.
    pub(crate) fn adapt_to_language(self, language: Language) -> Self {
        let names: &[&str] = match (language, self.key) {
            (Language::English, _) => return self,
            (_, "stemmer" | "rouge-stemmer") => language.get_profile().stemmers,
            // Without tags the longest run of content words is no phrase, so the default takes one or two words.
            (Language::Other(_), "pattern") if self.defaults == ["chunks"] => {
                return Self { defaults: &["hulth"], ..self };
            }
            _ => return self,
        };
        Self { allowed: Allowed::Names(names), defaults: &names[..1], ..self }
    }

    /// Validates `value` and returns its canonical spelling.
    pub(crate) fn parse_value(&self, value: &str) -> Result<String> {
        match &self.allowed {
            Allowed::Names(names) => match_name(self.key, value, names).map(str::to_owned),
            Allowed::Integer(range) => self.parse_in_range(value, range, "an integer"),
            Allowed::Number(range) => self.parse_in_range(value, range, "a number"),
            Allowed::Path if !Path::new(value).exists() => Err(Error::Usage(format!(
                "{} must be the path of a file or directory, but `{value}` does not exist",
                self.key
            ))),
            Allowed::Path | Allowed::Text => Ok(value.to_owned()),
        }
    }

    fn parse_in_range<T>(&self, value: &str, range: &RangeInclusive<T>, kind: &str) -> Result<String>
    where
        T: FromStr + PartialOrd + std::fmt::Display,
    {
        let number = value.parse::<T>().ok().filter(|number| range.contains(number));
        number.map(|number| number.to_string()).ok_or_else(|| {
            Error::Usage(format!(
                "{} must be {kind} from {} to {}, not `{value}`",
                self.key,
                range.start(),
                range.end()
            ))
        })
    }
}

/// Returns the entry of `names` that equals `name`, ignoring ASCII case.
pub(crate) fn match_name<'a>(kind: &str, name: &str, names: &[&'a str]) -> Result<&'a str> {
    let matched_name = names.iter().find(|known| known.eq_ignore_ascii_case(name));
    matched_name.copied().ok_or_else(|| Error::unknown(kind, name, names))
}

/// One validated value for each of a task's settings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings(Vec<(&'static str, String)>);

impl Settings {
    /// Returns the value of the setting `key`.
    ///
    /// # Panics
    /// If the task did not declare `key` with values that parse as `T`.
    pub fn get<T: FromStr<Err: Debug>>(&self, key: &str) -> T {
        let (_, value) = self.0.iter().find(|(name, _)| *name == key).expect("the task declares the setting");
        value.parse().expect("the value was checked against the declaration")
    }

    /// Returns the Cartesian product of the `values` of each key, with the last key varying fastest.
    pub(crate) fn build_grid(values: &[(&'static str, Vec<String>)]) -> Vec<Self> {
        values.iter().fold(vec![Self::default()], |grid, (key, values)| {
            let extended = |settings: &Self, value: &String| Self([&settings.0[..], &[(*key, value.clone())]].concat());
            grid.iter().flat_map(|settings| values.iter().map(move |value| extended(settings, value))).collect()
        })
    }

    /// Iterates over the keys and their values, in declaration order.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.0.iter().map(|(key, value)| (*key, value.as_str()))
    }
}
