//! Porter's stemmer with NLTK's amendments. Published ROUGE scores depend on exactly this variant,
//! which no crate provides.

const IRREGULAR_STEMS: [(&str, &str); 16] = [
    ("sky", "sky"),
    ("skies", "sky"),
    ("dying", "die"),
    ("lying", "lie"),
    ("tying", "tie"),
    ("news", "news"),
    ("inning", "inning"),
    ("innings", "inning"),
    ("outing", "outing"),
    ("outings", "outing"),
    ("canning", "canning"),
    ("cannings", "canning"),
    ("howe", "howe"),
    ("proceed", "proceed"),
    ("exceed", "exceed"),
    ("succeed", "succeed"),
];

const DOUBLE_SUFFIXES: [(&str, &str); 20] = [
    ("ational", "ate"),
    ("tional", "tion"),
    ("enci", "ence"),
    ("anci", "ance"),
    ("izer", "ize"),
    ("bli", "ble"),
    ("entli", "ent"),
    ("eli", "e"),
    ("ousli", "ous"),
    ("ization", "ize"),
    ("ation", "ate"),
    ("ator", "ate"),
    ("alism", "al"),
    ("iveness", "ive"),
    ("fulness", "ful"),
    ("ousness", "ous"),
    ("aliti", "al"),
    ("iviti", "ive"),
    ("biliti", "ble"),
    ("fulli", "ful"),
];

const DERIVATIONS: [(&str, &str); 7] =
    [("icate", "ic"), ("ative", ""), ("alize", "al"), ("iciti", "ic"), ("ical", "ic"), ("ful", ""), ("ness", "")];

const RESIDUAL_SUFFIXES: [&str; 19] = [
    "al", "ance", "ence", "er", "ic", "able", "ible", "ant", "ement", "ment", "ent", "ion", "ou", "ism", "ate", "iti",
    "ous", "ive", "ize",
];

/// Stems `word`, which is in lower case, in place.
pub(crate) fn stem_in_place(word: &mut String) {
    if let Some((_, stem)) = IRREGULAR_STEMS.iter().find(|(form, _)| form == word) {
        return word.replace_range(.., stem);
    }
    if word.len() <= 2 || !word.is_ascii() {
        return;
    }
    strip_plural(word);
    strip_participle(word);
    if word.strip_suffix('y').is_some_and(|stem| stem.len() > 1 && mark_vowels(stem).last() == Some(false)) {
        replace_suffix(word, "y", "i");
    }
    apply_first_rule(word, &[("alli", "al")]);
    if word.ends_with("logi") && compute_measure(&word[..word.len() - "ogi".len()]) > 0 {
        word.pop();
    }
    apply_first_rule(word, &DOUBLE_SUFFIXES);
    apply_first_rule(word, &DERIVATIONS);
    if let Some((suffix, stem)) =
        RESIDUAL_SUFFIXES.iter().find_map(|suffix| Some((*suffix, word.strip_suffix(suffix)?)))
        && compute_measure(stem) > 1
        && (suffix != "ion" || stem.ends_with(['s', 't']))
    {
        replace_suffix(word, suffix, "");
    }
    if word.strip_suffix('e').is_some_and(|stem| compute_measure(stem) > usize::from(ends_with_short_syllable(stem))) {
        word.pop();
    }
    if word.ends_with("ll") && compute_measure(word) > 1 {
        word.pop();
    }
}

fn strip_plural(word: &mut String) {
    if word.ends_with("sses") || (word.ends_with("ies") && word.len() != 4) {
        replace_suffix(word, "es", "");
    } else if word.ends_with('s') && !word.ends_with("ss") {
        word.pop();
    }
}

fn strip_participle(word: &mut String) {
    if word.ends_with("ied") {
        return replace_suffix(word, if word.len() == 4 { "d" } else { "ed" }, "");
    }
    if word.ends_with("eed") {
        return apply_first_rule(word, &[("eed", "ee")]);
    }
    let stem = word.strip_suffix("ed").or(word.strip_suffix("ing"));
    let Some(stem) = stem.filter(|stem| mark_vowels(stem).any(|vowel| vowel)) else { return };
    word.truncate(stem.len());
    let doubled =
        matches!(word.as_bytes(), [.., left, right] if left == right) && mark_vowels(word).last() == Some(false);
    if doubled {
        if !word.ends_with(['l', 's', 'z']) {
            word.pop();
        }
    } else if ["at", "bl", "iz"].iter().any(|end| word.ends_with(end))
        || (compute_measure(word) == 1 && ends_with_short_syllable(word))
    {
        word.push('e');
    }
}

fn replace_suffix(word: &mut String, suffix: &str, replacement: &str) {
    word.replace_range(word.len() - suffix.len().., replacement);
}

/// Applies the first of `rules` whose suffix matches `word`, if the remaining stem has a positive measure.
fn apply_first_rule(word: &mut String, rules: &[(&str, &str)]) {
    if let Some((suffix, replacement)) = rules.iter().find(|(suffix, _)| word.ends_with(suffix))
        && compute_measure(&word[..word.len() - suffix.len()]) > 0
    {
        replace_suffix(word, suffix, replacement);
    }
}

/// Yields whether each byte of `word` is a vowel. *Y* is a vowel after a consonant.
fn mark_vowels(word: &str) -> impl Iterator<Item = bool> {
    word.bytes().scan(true, |vowel, byte| {
        *vowel = b"aeiou".contains(&byte) || (byte == b'y' && !*vowel);
        Some(*vowel)
    })
}

/// Returns Porter's *m*: the number of vowel-consonant transitions in `stem`.
fn compute_measure(stem: &str) -> usize {
    mark_vowels(stem).zip(mark_vowels(stem).skip(1)).filter(|&(before, after)| before && !after).count()
}

/// Whether `stem` ends in a short syllable, as *hop* and *us* do.
fn ends_with_short_syllable(stem: &str) -> bool {
    match stem.len() {
        0 | 1 => false,
        2 => mark_vowels(stem).eq([true, false]),
        length => mark_vowels(stem).skip(length - 3).eq([false, true, false]) && !stem.ends_with(['w', 'x', 'y']),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn stem_in_place_matches_nltk() {
        let pairs = "skies:sky dying:die news:news classes:class ties:tie ferries:ferri cats:cat died:die \
            carried:carri agreed:agre feed:feed hoping:hope hopping:hop falling:fall using:use \
            sized:size troubled:troubl sing:sing happy:happi enjoy:enjoy spy:spi relational:relat \
            conditionally:condit geology:geolog hopefully:hope generalizations:gener electrical:electr \
            goodness:good adoption:adopt opinion:opinion replacement:replac rate:rate cease:ceas \
            controlling:control syzygy:syzygi 1990s:1990 as:as";
        for (word, expected) in pairs.split_whitespace().filter_map(|pair| pair.split_once(':')) {
            let mut word = word.to_owned();
            super::stem_in_place(&mut word);
            assert_eq!(word, expected);
        }
    }
}
