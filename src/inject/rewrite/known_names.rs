//! A user's list of names, with their genders and preferred forms.

use std::ops::Range;
use std::path::Path;

use rustc_hash::FxHashMap;

use crate::corpus::DataTable;
use crate::document::{Animacy, Document, EntityType, Gender, Number, PhraseKind};
use crate::inject::replacement_text::strip_possessive;
use crate::{Context, Error, Result};

/// The user-supplied attributes of one name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KnownName {
    /// The gender of its pronoun, if it is given. [`Gender::Unknown`] is a person who is called *they*.
    pub gender: Option<Gender>,
    /// The text that is inserted for it, if it differs from the form in the document.
    pub preferred_form: Option<String>,
}

/// Names that are matched whole, in any letter case and spacing.
#[derive(Clone, Debug, Default)]
pub struct KnownNames(FxHashMap<String, KnownName>);

impl KnownNames {
    /// Adds `name`, and returns the entry that it replaces.
    pub fn insert(&mut self, name: &str, entry: KnownName) -> Option<KnownName> {
        self.0.insert(normalise_name(name), entry)
    }

    /// Reads a table with the column `name` and the optional columns `gender` and `preferred`.
    pub fn read(context: &Context, path: &Path) -> Result<Self> {
        let table = DataTable::read_user_file(path, &[&["name"]], &context.read_options)?;
        let [name_column, gender_column, form_column] =
            [table.find_column("name")?, table.find_column("gender")?, table.find_column("preferred")?];
        let mut names = Self::default();
        for row in table.rows() {
            let get_cell =
                |column: Option<usize>| column.map(|column| row.get_cell(column)).filter(|cell| !cell.is_empty());
            let make_error = |message: String| Error::input(path.display(), row.line, message);
            let name =
                get_cell(name_column).ok_or_else(|| make_error("the column `name` is empty in this row".to_owned()))?;
            let gender = get_cell(gender_column).map(parse_gender).transpose().map_err(make_error)?;
            let entry = KnownName { gender, preferred_form: get_cell(form_column).map(str::to_owned) };
            if names.insert(name, entry.clone()).is_some_and(|earlier| earlier != entry) {
                return Err(make_error(format!("the name `{name}` is listed twice, with different values")));
            }
        }
        Ok(names)
    }

    /// Marks the listed names among the noun phrases of `document`, so that a resolver can use their genders.
    pub fn annotate(&self, document: &mut Document) {
        for index in 0..document.phrases.len() {
            let Some(entry) = self.find(document, document.phrases[index].base.clone()) else { continue };
            let phrase = &mut document.phrases[index];
            if phrase.pronoun().is_some() {
                continue;
            }
            phrase.kind = PhraseKind::Name;
            let Some(gender) = entry.gender else { continue };
            (phrase.gender, phrase.number) = (gender, Number::Singular);
            if gender != Gender::Neuter {
                (phrase.animacy, phrase.entity, phrase.collective) = (Animacy::Human, EntityType::Person, false);
            } else if phrase.animacy != Animacy::Inanimate {
                (phrase.animacy, phrase.entity) = (Animacy::Inanimate, EntityType::Organization);
            }
        }
    }

    pub(super) fn find(&self, document: &Document, tokens: Range<usize>) -> Option<&KnownName> {
        let tokens = (!self.0.is_empty() && !tokens.is_empty()).then(|| strip_possessive(document, tokens))?;
        self.0.get(&normalise_name(document.slice(document.span_of(tokens))))
    }
}

fn normalise_name(name: &str) -> String {
    name.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

fn parse_gender(cell: &str) -> Result<Gender, String> {
    match cell.to_lowercase().split('/').next().unwrap_or_default() {
        "he" | "m" | "male" | "masculine" | "man" => Ok(Gender::Masculine),
        "she" | "f" | "female" | "feminine" | "woman" => Ok(Gender::Feminine),
        "it" | "n" | "neuter" => Ok(Gender::Neuter),
        "they" => Ok(Gender::Unknown),
        _ => Err(format!("`gender` must be he, she, it or they, but is `{cell}`")),
    }
}
