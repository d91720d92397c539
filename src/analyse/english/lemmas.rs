//! Lemmatisation based on a word's tag, the irregular forms and WordNet's lemma list.

use super::lexicon::{self, EnglishLexiconEntry};
use crate::document::{Pos, Tag};

/// Returns the lemma of `lower`. The result may borrow from `buffer`.
pub(super) fn lemmatise<'a>(lower: &'a str, pos: Pos, tag: Tag, buffer: &'a mut String) -> &'a str {
    if let Some(lemma) = lemmatise_function_word(lower, pos, tag) {
        return lemma;
    }
    let class = match tag {
        Tag::Nns | Tag::Nnps => Pos::Noun,
        Tag::Vbd | Tag::Vbg | Tag::Vbn | Tag::Vbz => Pos::Verb,
        Tag::Jjr | Tag::Jjs => Pos::Adj,
        Tag::Rbr | Tag::Rbs => Pos::Adv,
        _ => return lower,
    };
    if let Some(lemma) = lexicon::find_irregular_lemma(lower, class) {
        return lemma;
    }
    if find_known_base(lower, class, buffer).is_some() { buffer } else { guess_base(lower, class, buffer) }
}

/// Writes to `base` the lemma of `class` that `lower` regularly inflects, and returns its entry if the lexicon has one.
pub(crate) fn find_known_base(lower: &str, class: Pos, base: &mut String) -> Option<EnglishLexiconEntry> {
    get_suffix_rules(class).iter().find_map(|&(suffix, replacement)| {
        let stem =
            lower.strip_suffix(suffix).filter(|stem| stem.len() > 1 && !(suffix == "s" && stem.ends_with('s')))?;
        // "Hoping" derives from "hope", since "hop" would double its p; but "singing" does not derive from "singe".
        let silent_e = replacement.is_empty() && suffix.starts_with(['e', 'i']) && suffix != "es";
        let candidates: &[&str] = match (silent_e, ends_in_short_syllable(stem)) {
            (true, true) => &["e", ""],
            (true, false) => &["", "e"],
            (false, _) => &[replacement],
        };
        candidates.iter().find_map(|addition| {
            base.clear();
            base.extend([stem, addition]);
            Some(lexicon::lookup_word(base)).filter(|entry| match class {
                Pos::Noun => entry.noun.is_some(),
                Pos::Verb => entry.verb.is_some(),
                _ => entry.adjective || entry.adverb,
            })
        })
    })
}

/// Returns the inflectional suffixes of `class` and their replacements, in priority order.
fn get_suffix_rules(class: Pos) -> &'static [(&'static str, &'static str)] {
    match class {
        Pos::Noun => &[("sses", "ss"), ("s", ""), ("ies", "y"), ("es", ""), ("men", "man")],
        Pos::Verb => &[("s", ""), ("ies", "y"), ("es", ""), ("ied", "y"), ("ed", ""), ("ing", "")],
        _ => &[("ier", "y"), ("iest", "y"), ("er", ""), ("est", "")],
    }
}

fn ends_in_short_syllable(stem: &str) -> bool {
    let is_vowel = |byte: &u8| b"aeiou".contains(byte);
    matches!(stem.as_bytes(), [.., before, last] if is_vowel(before) && !is_vowel(last) && !b"wxy".contains(last))
}

fn guess_base<'a>(lower: &'a str, class: Pos, buffer: &'a mut String) -> &'a str {
    let stem = |suffix| lower.strip_suffix(suffix).filter(|stem| stem.len() > 2);
    let (stem, addition) = match (stem("ies"), stem("s"), stem("ed").or(stem("ing"))) {
        (Some(stem), ..) => (stem, "y"),
        (_, Some(stem), _) if !stem.ends_with('s') => (stem, ""),
        (.., Some(stem)) if class == Pos::Verb => {
            (stem, if stem.ends_with(['z', 'v', 'c']) || stem.ends_with("at") { "e" } else { "" })
        }
        _ => return lower,
    };
    buffer.clear();
    buffer.extend([stem, addition]);
    buffer
}

fn lemmatise_function_word(lower: &str, pos: Pos, tag: Tag) -> Option<&'static str> {
    Some(match (pos, lower) {
        (Pos::Aux | Pos::Verb, "is" | "are" | "am" | "'s" | "'re" | "'m" | "ai") => "be",
        (Pos::Aux | Pos::Verb, "'ve") => "have",
        (Pos::Aux | Pos::Verb, "does") => "do",
        (Pos::Aux, "'d") if tag == Tag::Md => "would",
        (Pos::Aux, "'d") => "have",
        (Pos::Aux, "'ll" | "wo") => "will",
        (Pos::Aux, "ca") => "can",
        (Pos::Verb, "gon") => "go",
        (Pos::Verb, "wan") => "want",
        (Pos::Part, "n't") => "not",
        (Pos::Part, "na" | "ta") => "to",
        (Pos::Part, "'") => "'s",
        (Pos::Det, "an") => "a",
        (Pos::Det | Pos::Pron, "these") => "this",
        (Pos::Det | Pos::Pron, "those") => "that",
        (Pos::Pron, "me") => "i",
        (Pos::Pron, "us" | "'s") => "we",
        (Pos::Pron, "him") => "he",
        (Pos::Pron, "her") if tag == Tag::Prp => "she",
        (Pos::Pron, "them") => "they",
        (Pos::Pron, "whom") => "who",
        (Pos::Noun, "people") => "person",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lemmatise_handles_regular_and_irregular_inflection() {
        let verbs =
            [("hoping", "hope"), ("hopping", "hop"), ("singing", "sing"), ("visited", "visit"), ("used", "use")];
        let more_verbs = [("carried", "carry"), ("went", "go"), ("tasered", "taser"), ("agreed", "agree")];
        for (form, expected) in verbs.into_iter().chain(more_verbs) {
            assert_eq!(lemmatise(form, Pos::Verb, Tag::Vbd, &mut String::new()), expected);
        }
        for (form, expected) in
            [("boxes", "box"), ("cities", "city"), ("women", "woman"), ("classes", "class"), ("vlogs", "vlog")]
        {
            assert_eq!(lemmatise(form, Pos::Noun, Tag::Nns, &mut String::new()), expected);
        }
        assert_eq!(lemmatise("news", Pos::Noun, Tag::Nn, &mut String::new()), "news");
    }
}
