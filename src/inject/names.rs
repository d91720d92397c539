//! A short name for each chain.

use std::ops::Range;

use super::antecedents::{MAX_MENTION_TOKENS, find_base_tokens, iter_headed_phrases, iter_mention_tokens};
use super::replacement_text::{ReplacementText, starts_sentence, strip_possessive};
use crate::analyse::english::lexicon::{self, NounClass};
use crate::document::{
    Animacy, Chains, Definiteness, Depth, Document, EntityType, Gender, Language, Mention, NounPhrase, Number,
    PhraseKind, Pos, Relation, Tag,
};

/// The maximum number of tokens in a name.
const MAX_NAME_TOKENS: usize = 10;
/// The maximum number of tokens in a name that includes an optional *of* phrase.
const MAX_TOKENS_WITH_OF_PHRASE: usize = 6;

/// A span of the text that can replace any mention of its chain.
#[derive(Clone, Debug, Default)]
pub(crate) struct ChainName {
    pub tokens: Range<usize>,
    /// The head token of its phrase.
    pub head: usize,
    pub gender: Gender,
    pub animacy: Animacy,
    pub is_collective: bool,
    pub number: Number,
    pub is_proper: bool,
    /// Whether it is a first name with a surname.
    pub is_full_personal_name: bool,
    pub is_coordination: bool,
    /// Whether it is written as it stands even if it opens its sentence, because the tagger may have missed a name.
    pub keeps_capital: bool,
    /// The text that the user's list substitutes for the name.
    pub preferred_form: Option<String>,
    is_indefinite: bool,
    /// For a coordination of people, the name of each. Their descriptions are left out.
    conjuncts: Vec<Range<usize>>,
}

impl ChainName {
    pub(super) fn without_article(&self, document: &Document) -> Range<usize> {
        let has_article = document.tokens[self.tokens.start].pos == Pos::Det && self.tokens.len() > 1;
        self.tokens.start + usize::from(has_article)..self.tokens.end
    }

    /// Returns the tokens, each converted by `render_token`. An indefinite article becomes *the*.
    pub(super) fn to_replacement_text(
        &self,
        document: &Document,
        render_token: impl Fn(usize) -> ReplacementText,
    ) -> ReplacementText {
        if let Some(text) = &self.preferred_form {
            let mut words = ReplacementText::default();
            text.split_whitespace().for_each(|word| words.append(true, ReplacementText::from_word(word)));
            return words;
        }
        if let Some((last, others)) = self.conjuncts.split_last() {
            let mut list = ReplacementText::default();
            for (index, conjunct) in others.iter().enumerate() {
                list.append(true, ReplacementText::from_tokens(document, conjunct.clone(), &render_token));
                let is_before_last = index + 1 == others.len();
                list.append(is_before_last, ReplacementText::from_word(if is_before_last { "and" } else { "," }));
            }
            list.append(true, ReplacementText::from_tokens(document, last.clone(), &render_token));
            return list;
        }
        if !self.is_indefinite {
            return ReplacementText::from_tokens(document, self.tokens.clone(), render_token);
        }
        let mut definite = ReplacementText::from_word("the");
        definite.append(true, ReplacementText::from_tokens(document, self.without_article(document), render_token));
        definite
    }
}

/// Returns the name of each linked chain: its first proper name, or else its first nameable noun phrase.
pub(super) fn find_chain_names(document: &Document, chains: &Chains) -> Vec<Option<ChainName>> {
    chains.linked().map(|chain| find_chain_name(document, chain)).collect()
}

fn find_chain_name(document: &Document, chain: &[Mention]) -> Option<ChainName> {
    let mentions = iter_mention_tokens(document, chain).filter(|tokens| tokens.len() <= MAX_MENTION_TOKENS);
    mentions.filter_map(|tokens| find_name(document, tokens)).min_by_key(|name| !name.is_proper)
}

/// Returns the text of the name of each of `chains`, singletons included. Without trees no chain has one.
pub(crate) fn list_canonical_names(document: &Document, chains: &Chains) -> Vec<Option<String>> {
    let write_name = |chain: &[Mention]| {
        let name = (document.depth == Depth::Trees).then(|| find_chain_name(document, chain))??;
        let (mut text, mut tokens) = (String::new(), Vec::new());
        let write_token = |token| {
            if name.keeps_capital {
                ReplacementText::from_word(document.form(token))
            } else {
                ReplacementText::from_token(document, token)
            }
        };
        name.to_replacement_text(document, write_token).write_to(&mut text, &mut tokens);
        Some(text)
    };
    chains.iter().map(write_name).collect()
}

/// Returns the name of the mention that spans `tokens`, if it has one.
pub(super) fn find_name(document: &Document, tokens: Range<usize>) -> Option<ChainName> {
    if document.language == Language::English {
        find_english_name(document, tokens)
    } else {
        find_verbatim_name(document, tokens)
    }
}

/// Returns the base of a non-pronominal `mention`, for a language without articles.
fn find_verbatim_name(document: &Document, mention: Range<usize>) -> Option<ChainName> {
    let span = document.span_of(mention.clone());
    let head = document.head_of(span)?;
    let pos = document.tokens[head].pos;
    let base = find_base_tokens(document, &span.into());
    let tokens = base.start.max(base.end.saturating_sub(MAX_NAME_TOKENS))..base.end;
    let name = ChainName { tokens, head, is_proper: pos == Pos::Propn, ..ChainName::default() };
    (document.pronoun_of(mention).is_none() && matches!(pos, Pos::Noun | Pos::Propn | Pos::X)).then_some(name)
}

fn find_english_name(document: &Document, mention: Range<usize>) -> Option<ChainName> {
    let head = document.head_of(document.span_of(mention.clone()))?;
    // "Obama" may be marked alone in "Barack Obama".
    let head = document.head(head).filter(|_| document.tokens[head].relation == Relation::Flat).unwrap_or(head);
    let phrase = |head| {
        let fits = |phrase: &&NounPhrase| phrase.kind != PhraseKind::Coordination || phrase.base.end <= mention.end;
        iter_headed_phrases(document, head).filter(fits).max_by_key(|phrase| phrase.base.end)
    };
    // "the baker, Ann Lee"
    let apposed = document.dependent(head, Relation::Appos).filter(|name| mention.contains(name));
    let apposed =
        apposed.filter(|&name| document.tokens[name].pos == Pos::Propn && document.tokens[head].pos != Pos::Propn);
    [apposed, Some(head)].into_iter().flatten().find_map(|head| find_phrase_name(document, phrase(head)?, &mention))
}

fn find_phrase_name(document: &Document, phrase: &NounPhrase, mention: &Range<usize>) -> Option<ChainName> {
    let pos = document.tokens[phrase.head].pos;
    let is_coordination = phrase.kind == PhraseKind::Coordination;
    if phrase.definiteness == Definiteness::Quantified || (pos == Pos::Pron && !is_coordination) {
        return None;
    }
    let base = strip_possessive(document, phrase.base.clone());
    let (head, number, gender, animacy) = (phrase.head, phrase.number, phrase.gender, phrase.animacy);
    let name = ChainName {
        head,
        number,
        gender,
        animacy,
        is_collective: phrase.collective,
        is_coordination,
        ..ChainName::default()
    };
    if is_coordination && let Some(conjuncts) = list_personal_conjuncts(document, phrase) {
        return Some(ChainName { tokens: base, is_proper: true, conjuncts, ..name });
    }
    if let Some(tokens) =
        find_full_personal_name(document, head).filter(|_| !is_coordination && animacy == Animacy::Human)
    {
        return Some(ChainName { tokens, is_proper: true, is_full_personal_name: true, ..name });
    }
    // *Ann and the writer* is not all of *Ann and the writer Eva Lund*.
    if is_coordination
        && document
            .tokens
            .get(base.end)
            .is_some_and(|next| next.pos == Pos::Propn && next.sentence == document.tokens[head].sentence)
    {
        return None;
    }
    let needs_of = !matches!(pos, Pos::Noun | Pos::Propn | Pos::Pron) || is_quantity(document.lemma(phrase.head));
    let max_token_count = if needs_of || pos == Pos::Propn { MAX_NAME_TOKENS } else { MAX_TOKENS_WITH_OF_PHRASE };
    let with_of = find_of_complement(document, phrase).filter(|complement| complement.base.end <= mention.end).filter(
        |complement| {
            // "Bank of England" is one name, "Ann Lee of Leeds" is not.
            let is_full_name = pos == Pos::Propn && phrase.entity == EntityType::Person && base.len() > 1;
            !is_full_name && complement.base.end - base.start <= max_token_count
        },
    );
    let tokens = match with_of {
        Some(complement) => base.start..complement.base.end,
        None if needs_of && (pos != Pos::Noun || find_of_complement(document, phrase).is_some()) => return None,
        None => base,
    };
    // A name that is too long is truncated at the start: "Leeds-born prize-winning baker Ann Lee".
    let tokens = if is_self_contained(document, &tokens) { tokens } else { find_bare_name(document, phrase)? };
    let first_token = &document.tokens[tokens.start];
    let is_indefinite = phrase.definiteness == Definiteness::Indefinite
        && !needs_of
        && (first_token.pos == Pos::Num || matches!(document.lower(tokens.start), "a" | "an" | "some" | "another"));
    let has_capital =
        document.form(phrase.head).starts_with(char::is_uppercase) && !starts_sentence(document, phrase.head);
    let is_proper = pos == Pos::Propn || (pos == Pos::Noun && has_capital);
    let keeps_capital = !is_coordination && may_be_missed_name(document, phrase, &tokens, is_proper);
    Some(ChainName { tokens, is_proper, is_indefinite, keeps_capital, ..name })
}

/// Returns the tokens of the first name and surname that `head` starts, without any title or description before them.
fn find_full_personal_name(document: &Document, head: usize) -> Option<Range<usize>> {
    let has_relation = |word: usize, relation| document.tokens[word].relation == relation;
    // A surname that is also a noun is parsed as the head of a compound.
    let tokens = match document.dependents(head).rfind(|&word| word > head && has_relation(word, Relation::Flat)) {
        Some(last) => head..last + 1,
        None => {
            document.dependents(head).find(|&word| word + 1 == head && has_relation(word, Relation::Compound))?
                ..head + 1
        }
    };
    let is_name = tokens.clone().all(|word| document.tokens[word].pos == Pos::Propn)
        && lexicon::lookup_word(document.lower(tokens.start)).name_gender.is_some();
    let has_article =
        document.dependent(head, Relation::Det).is_some() && document.dependent(head, Relation::NmodDesc).is_none();
    (is_name && !has_article && is_self_contained(document, &tokens)).then_some(tokens)
}

/// Returns the name of each conjunct of `phrase`, if they are all people with names and are joined by *and*.
fn list_personal_conjuncts(document: &Document, phrase: &NounPhrase) -> Option<Vec<Range<usize>>> {
    let later_heads = document.dependents(phrase.head).filter(|&word| document.tokens[word].relation == Relation::Conj);
    let find_conjunct_name = |head: usize| {
        let head = document
            .dependent(head, Relation::Appos)
            .filter(|_| document.tokens[head].pos == Pos::Noun)
            .unwrap_or(head);
        find_full_personal_name(document, head)
    };
    let conjuncts: Vec<_> =
        [phrase.head].into_iter().chain(later_heads).map(find_conjunct_name).collect::<Option<_>>()?;
    let token_count: usize = conjuncts.iter().map(ExactSizeIterator::len).sum();
    (conjuncts.len() > 1 && phrase.number == Number::Plural && token_count <= MAX_NAME_TOKENS).then_some(conjuncts)
}

/// Whether the word that opens a sentence, and is tagged as a common noun, may be a name or part of one: *Hope*,
/// *Redwing*, *Savings Canada*.
fn may_be_missed_name(document: &Document, phrase: &NounPhrase, tokens: &Range<usize>, is_proper: bool) -> bool {
    let first = tokens.start;
    if !starts_sentence(document, first) || matches!(document.tokens[first].pos, Pos::Det | Pos::Pron | Pos::Num) {
        return false;
    }
    if is_proper {
        return tokens.clone().all(|token| document.form(token).starts_with(char::is_uppercase));
    }
    // A singular count noun without an article can only be a name.
    let entry = lexicon::lookup_word(document.lower(first));
    let is_countable = matches!(
        entry.noun,
        None | Some(NounClass::Person | NounClass::Animal | NounClass::Group | NounClass::Location)
    );
    tokens.len() == 1 && phrase.number == Number::Singular && (is_countable || entry.name_gender.is_some())
}

/// Returns the complement of the *of* that directly follows the base of `phrase`.
fn find_of_complement<'a>(document: &'a Document, phrase: &NounPhrase) -> Option<&'a NounPhrase> {
    let of = Some(phrase.base.end).filter(|&next| next < phrase.tokens.end && document.lower(next) == "of")?;
    iter_headed_phrases(document, document.head(of)?)
        .filter(|complement| complement.base.end > of + 1)
        .max_by_key(|complement| complement.base.end)
}

/// Returns the proper nouns at the end of the base of `phrase`, if it is a name.
fn find_bare_name(document: &Document, phrase: &NounPhrase) -> Option<Range<usize>> {
    let base = strip_possessive(document, phrase.base.clone());
    let length = base.clone().rev().take_while(|&token| document.tokens[token].pos == Pos::Propn).count();
    (phrase.kind == PhraseKind::Name && (1..=MAX_NAME_TOKENS).contains(&length)).then(|| base.end - length..base.end)
}

fn is_quantity(lemma: &str) -> bool {
    matches!(
        lemma,
        "lot"
            | "number"
            | "couple"
            | "bunch"
            | "majority"
            | "half"
            | "rest"
            | "percent"
            | "plenty"
            | "one"
            | "kind"
            | "sort"
            | "type"
            | "pair"
            | "dozen"
            | "hundred"
            | "thousand"
            | "million"
    )
}

/// Returns whether `tokens` are within the length limit and contain no clause, bracket or quotation mark.
fn is_self_contained(document: &Document, tokens: &Range<usize>) -> bool {
    let is_boundary = |token: usize| {
        matches!(document.tokens[token].tag, Tag::Wdt | Tag::Wp | Tag::WpPossessive | Tag::Vbz | Tag::Vbp | Tag::Md)
            || matches!(document.lower(token), "(" | ")" | "[" | "]" | "{" | "}" | "\"" | ";" | ":")
            || (document.lower(token) == "'" && document.tokens[token].tag != Tag::Pos)
    };
    (1..=MAX_NAME_TOKENS).contains(&tokens.len())
        && !tokens.clone().any(is_boundary)
        && [tokens.start, tokens.end - 1].iter().all(|&end| document.form(end).contains(char::is_alphanumeric))
}
