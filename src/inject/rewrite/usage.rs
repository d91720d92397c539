//! Uses of a pronoun in which no name can replace it, regardless of its chain.

use crate::analyse::english::lexicon;
use crate::document::{Animacy, Document, Number, PhraseKind, Pos, Relation, Tag};
use crate::inject::antecedents::iter_headed_phrases;
use crate::inject::replacement_text::{is_in_uppercase_text, is_possessive, starts_sentence};

/// The maximum distance in tokens from *it* to the clause of a cleft or an extraposition.
const MAX_CLAUSE_DISTANCE: usize = 12;

/// Whether the English pronoun at `token` must not be replaced.
pub(super) fn is_irreplaceable(document: &Document, token: usize) -> bool {
    is_fixed_expression(document, token)
        || is_mentioned_not_used(document, token)
        || match document.lower(token) {
            "it" => is_expletive_or_identifying(document, token),
            "her" => has_ambiguous_case(document, token),
            _ => false,
        }
}

/// Whether `token` is part of a question tag, a filler or an idiom.
fn is_fixed_expression(document: &Document, token: usize) -> bool {
    let sentence = &document.sentences[document.tokens[token].sentence as usize].tokens;
    let get_token = |offset: isize| token.checked_add_signed(offset).filter(|near| sentence.contains(near));
    let word = |offset| get_token(offset).map_or("", |near| document.lower(near));
    let relation = document.tokens[token].relation.to_universal();

    let verb = if word(-1) == "n't" { -2 } else { -1 };
    let is_question_tag = word(verb - 1) == ","
        && get_token(verb).is_some_and(|verb| matches!(document.tokens[verb].pos, Pos::Aux | Pos::Verb))
        && word(1) == "?";
    // "his or her", "s/he"
    let is_singular = |offset| matches!(word(offset), "he" | "she" | "s" | "him" | "her" | "his" | "hers");
    let is_either =
        is_singular(0) && [-1, 1].into_iter().any(|side| matches!(word(side), "or" | "/") && is_singular(2 * side));
    let modifies_next_noun =
        || get_token(2).is_some_and(|next| matches!(document.tokens[next].pos, Pos::Noun | Pos::Adj));
    is_question_tag
        || is_either
        || relation == Relation::Expl
        || (matches!(document.tokens[token].pos, Pos::Noun | Pos::Num) && !is_in_uppercase_text(document, token))
        || (relation != Relation::Nsubj
            && matches!(word(1), "all" | "both")
            && matches!(word(0), "them" | "us" | "you"))
        || matches!((word(-1), word(0)), ("thank", "you") | ("oh", "my"))
        || matches!((word(0), word(1), word(2)), ("i", "mean", ",") | ("you", "know" | "see", ",") | ("my", "god", _))
        || (word(1) == "own" && matches!(word(-1), "on" | "of" | "into") && !modifies_next_noun())
        || matches!(
            (word(-1), word(0), word(1)),
            ("as" | "so", "it", "were" | "happens" | "seems" | "stands" | "turns")
        )
        || matches!(
            (word(-1), word(1)),
            ("do" | "does" | "did" | "doing" | "done" | "try" | "tries" | "tried" | "at", "best" | "utmost" | "worst")
        )
        || (word(0) == "it" && is_idiom_with_it(document, token))
        || matches!((word(0), word(1)), ("he" | "she" | "they", "who") | ("you", "guys"))
}

/// Whether the token `it` is part of an idiom: *make it to Leeds*, *call it a day*, *when it comes to tax*,
/// *it is up to you*.
fn is_idiom_with_it(document: &Document, it: usize) -> bool {
    let lemma = |offset: isize| {
        it.checked_add_signed(offset)
            .filter(|&near| near < document.tokens.len())
            .map_or("", |near| document.lemma(near))
    };
    matches!(
        (lemma(-1), lemma(1), lemma(2)),
        ("make", "to" | "home" | "back" | "through" | "out" | "in" | "big" | "." | "!" | "?", _)
            | ("call", "a", "day" | "night")
            | ("call", "quits" | "quit", _)
            | ("hit", "off", _)
            | ("face" | "believe", "," | "or", _)
            | ("have", "that", _)
            | ("when", "come", "to")
            | ("rough" | "lose" | "blow" | "get", "." | "!" | "?", _)
            | (_, "be", "up")
            | (_, "go", "without")
    )
}

/// Whether `token` is a numeral (*World War I*), part of a title (*She Loves You*) or quoted (*the word "it"*).
fn is_mentioned_not_used(document: &Document, token: usize) -> bool {
    let sentence = &document.sentences[document.tokens[token].sentence as usize].tokens;
    let is_capitalised = |token: usize| document.form(token).starts_with(char::is_uppercase);
    let is_quote = |token: usize| matches!(document.lower(token), "\"" | "'" | "`" | "``" | "''" | "*" | "_");
    let previous = (token > sentence.start).then(|| token - 1);
    let next = Some(token + 1).filter(|next| sentence.contains(next));
    if previous.is_some_and(is_quote) && next.is_some_and(is_quote) {
        return true;
    }
    if !is_capitalised(token) || is_in_uppercase_text(document, token) {
        return false;
    }
    if document.lower(token) == "i" {
        return previous.is_some_and(|word| {
            is_capitalised(word) && (document.tokens[word].pos == Pos::Propn || !starts_sentence(document, word))
        });
    }
    // A capitalised common word follows a pronoun only in a title.
    let continues_title = next.is_some_and(|word| {
        let entry = lexicon::lookup_word(document.lemma(word));
        let is_common_word =
            matches!(document.tokens[word].pos, Pos::Verb | Pos::Aux | Pos::Adv) || entry.verb.is_some();
        is_capitalised(word) && is_common_word && !is_possessive(document, token)
    });
    continues_title || !starts_sentence(document, token)
}

/// Whether the token `it` is the subject of an extraposition (*it is estimated that*), a cleft
/// (*it was a dispute that led*) or an identification (*it was Julia*).
fn is_expletive_or_identifying(document: &Document, it: usize) -> bool {
    let is_subject = document.tokens[it].relation.to_universal() == Relation::Nsubj;
    let Some(predicate) = document.head(it).filter(|_| is_subject) else { return false };
    let sentence_end = document.sentences[document.tokens[it].sentence as usize].tokens.end;
    let following = predicate + 1..sentence_end.min(it + MAX_CLAUSE_DISTANCE);
    let has_copula = document.dependent(predicate, Relation::Cop).is_some();
    let is_followed_by_clause =
        following.clone().next().is_some_and(|word| matches!(document.lower(word), "that" | "whether"));
    let is_intransitive = document.dependent(predicate, Relation::AuxPass).is_some()
        || matches!(document.lemma(predicate), "seem" | "appear" | "happen" | "follow");
    if is_followed_by_clause && (has_copula || is_intransitive) {
        return true;
    }
    let Some(phrase) = iter_headed_phrases(document, predicate).next().filter(|_| has_copula) else { return false };
    let is_identification = document.dependent(predicate, Relation::Case).is_none()
        && (phrase.animacy == Animacy::Human || phrase.kind == PhraseKind::Name || phrase.pronoun().is_some());
    // "It is a tool that sorts files" describes its subject, so only a past tense or a definite focus counts.
    let is_past = document.dependent(predicate, Relation::Cop).is_some_and(|copula| document.lower(copula) == "was");
    let has_relative_subject = following.into_iter().any(|word| {
        matches!(document.lower(word), "that" | "who" | "which")
            && document.tokens[word].relation.to_universal() == Relation::Nsubj
    });
    is_identification || (has_relative_subject && (is_past || phrase.number == Number::Plural))
}

/// Whether *her* could be an object as well as a possessive: *drove her home*, *helped her stand*, *gave her advice*.
fn has_ambiguous_case(document: &Document, her: usize) -> bool {
    let next = document.tokens.get(her + 1).filter(|next| next.sentence == document.tokens[her].sentence);
    let Some(next) = next.filter(|_| is_possessive(document, her)) else { return is_possessive(document, her) };
    if matches!(next.pos, Pos::Det | Pos::Adp | Pos::Pron | Pos::Sconj | Pos::Cconj | Pos::Aux) {
        return true;
    }
    let (next_word, next_entry) = (document.lower(her + 1), lexicon::lookup_word(document.lower(her + 1)));
    match her.checked_sub(1).map_or("", |verb| document.lemma(verb)) {
        "drive" | "take" | "bring" | "send" | "walk" | "follow" | "carry" | "call" | "welcome" | "pay" | "kiss"
        | "text"
            if matches!(next_word, "home" | "back") =>
        {
            true
        }
        "help" | "make" | "let" | "see" | "hear" | "watch" | "feel" | "have" | "notice" => {
            next_entry.verb.is_some() && next_entry.most_frequent_pos != Some(Pos::Noun) || next.tag == Tag::Vbg
        }
        "give" | "offer" | "send" | "teach" | "tell" | "bring" | "owe" | "wish" | "show" | "ask" => {
            // If the clause has another recipient, *her* is not the indirect object.
            let has_recipient = |word: usize| document.lower(word) == "to";
            !(her + 2..document.tokens.len().min(her + 5)).any(has_recipient)
                && lexicon::lookup_word(document.lemma(her + 1)).noun != Some(lexicon::NounClass::Person)
        }
        _ => false,
    }
}
