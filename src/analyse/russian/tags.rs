//! The encoding of Russian morphology in the network's fine-grained tags.
//!
//! The network predicts pairs of a part of speech and a [`Tag`]. For a noun the tag is an integer code of its gender,
//! number and case; [`to_penn_tag`] replaces it with a Penn Treebank tag after decoding.

use crate::corpus::GoldWord;
use crate::document::{Agreement, EntityType, Pos, Tag, Token};

const CLASSES: [(&str, Agreement); 4] = [
    ("Number=Plur", Agreement::PLURAL),
    ("Gender=Masc", Agreement::MASCULINE),
    ("Gender=Fem", Agreement::FEMININE),
    ("Gender=Neut", Agreement::NEUTER),
];

/// Sets the tag and entity type of `word` to the network's training targets.
pub(super) fn encode_gold_tag(word: &mut GoldWord) {
    let has_feature = |feature: &str| word.features.split('|').any(|candidate| candidate == feature);
    let class = CLASSES.iter().position(|(feature, _)| has_feature(feature));
    let code = class.and_then(|class| Tag::from_repr(2 * class as u8 + u8::from(has_feature("Case=Nom"))));
    let tag = match word.pos {
        Pos::Noun | Pos::Propn => code.unwrap_or_default(),
        Pos::Verb if has_feature("VerbForm=Inf") => Tag::Vb,
        Pos::Verb if has_feature("VerbForm=Part") => Tag::Vbn,
        Pos::Verb if has_feature("VerbForm=Conv") => Tag::Vbg,
        Pos::Verb if has_feature("Tense=Past") => Tag::Vbd,
        Pos::Verb => Tag::Vbp,
        Pos::Adj => Tag::Jj,
        _ => Tag::Other,
    };
    let entity = match word.pos {
        Pos::Noun | Pos::Propn if has_feature("Animacy=Anim") => EntityType::Person,
        Pos::Noun | Pos::Propn => EntityType::Object,
        _ => EntityType::None,
    };
    (word.tag, word.entity) = (tag, Some(entity));
}

/// Returns the agreement class that `tag` encodes for a noun, and whether the noun is nominative.
pub(super) fn decode_noun_tag(pos: Pos, tag: Tag) -> (Agreement, bool) {
    let class = CLASSES.get(tag as usize / 2).filter(|_| matches!(pos, Pos::Noun | Pos::Propn));
    class.map_or((Agreement::NONE, false), |&(_, class)| (class, tag as usize % 2 == 1))
}

/// Returns the closest Penn Treebank tag of `token`, which the tasks' patterns require.
pub(super) fn to_penn_tag(token: &Token, agreement: Agreement) -> Tag {
    match (token.pos, agreement == Agreement::PLURAL) {
        (Pos::Noun, false) => Tag::Nn,
        (Pos::Noun, true) => Tag::Nns,
        (Pos::Propn, false) => Tag::Nnp,
        (Pos::Propn, true) => Tag::Nnps,
        _ => token.tag,
    }
}
