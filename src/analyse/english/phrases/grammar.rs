//! Classifies the kind, grammatical role and definiteness of noun phrases.

use crate::document::{Definiteness, Document, PhraseKind, Pos, Pronoun, PronounForm, Relation, Role, Tag};

/// Returns the kind of the noun phrase of `head`, or `None` if `head` does not head one.
pub(super) fn classify_phrase(document: &Document, head: usize) -> Option<PhraseKind> {
    let token = &document.tokens[head];
    if !matches!(token.pos, Pos::Noun | Pos::Propn | Pos::Pron | Pos::Num | Pos::Det | Pos::Adj | Pos::Sym) {
        return None;
    }
    if token.pos == Pos::Pron
        && let Some(mut pronoun) =
            Pronoun::from_english(if document.lower(head) == "'s" { "us" } else { document.lower(head) })
    {
        if token.tag == Tag::PrpPossessive {
            pronoun.form = PronounForm::Possessive;
        }
        return Some(PhraseKind::Pronoun(pronoun));
    }
    if matches!(token.tag, Tag::Wp | Tag::WpPossessive | Tag::Wdt | Tag::Ex | Tag::Ls) {
        return None;
    }
    let relation = document.tokens[find_first_conjunct(document, head)].relation;
    let is_argument = match relation {
        Relation::NmodDesc => return None,
        Relation::Compound => return (token.pos == Pos::Propn).then_some(PhraseKind::Name),
        _ => match relation.to_universal() {
            Relation::Nsubj | Relation::Obj | Relation::Iobj | Relation::Obl | Relation::Nmod => true,
            Relation::Flat | Relation::Fixed | Relation::Goeswith | Relation::Nummod | Relation::Det => return None,
            Relation::Amod | Relation::Advmod | Relation::Case | Relation::Mark | Relation::Cc => return None,
            Relation::Discourse | Relation::Punct => return None,
            _ => false,
        },
    };
    match token.pos {
        Pos::Propn => Some(PhraseKind::Name),
        Pos::Noun => Some(PhraseKind::Common),
        Pos::Num => Some(PhraseKind::Numeral),
        _ if is_demonstrative(document.lower(head)) => Some(PhraseKind::Demonstrative),
        Pos::Pron => Some(PhraseKind::Common),
        // An article without a noun is a disfluency.
        _ if matches!(document.lower(head), "a" | "an" | "the") => None,
        _ => is_argument.then_some(PhraseKind::Common),
    }
}

fn is_demonstrative(lower: &str) -> bool {
    matches!(lower, "this" | "that" | "these" | "those")
}

/// Returns whether `lower` is an indefinite personal pronoun such as *someone* or *nobody*.
pub(super) fn is_indefinite_person(lower: &str) -> bool {
    let quantifier = lower.strip_suffix("one").or_else(|| lower.strip_suffix("body"));
    matches!(quantifier, Some("some" | "any" | "every" | "no" | "no-"))
}

/// Returns the ancestor from which a conjunct or apposition inherits its relation, or `token` for any other relation.
fn find_first_conjunct(document: &Document, token: usize) -> usize {
    let inherits = |&token: &usize| matches!(document.tokens[token].relation, Relation::Conj | Relation::Appos);
    // A nested coordination needs two steps. The limit bounds the cost of a misparsed chain of conjuncts.
    std::iter::once(token).chain(document.ancestors(token)).take(4).find(|token| !inherits(token)).unwrap_or(token)
}

pub(super) fn classify_role(document: &Document, head: usize) -> Role {
    let first = find_first_conjunct(document, head);
    let has_copula = |token| document.dependent(token, Relation::Cop).is_some();
    if has_copula(head) || has_copula(first) {
        // In "She is in Paris" the phrase is a location, and not a predicate nominal.
        return if document.dependent(head, Relation::Case).is_some() { Role::Oblique } else { Role::Predicate };
    }
    let relation = document.tokens[first].relation;
    match relation.to_universal() {
        _ if relation == Relation::NmodPoss => Role::Possessor,
        Relation::Nsubj => {
            let expletive = document.head(first).and_then(|verb| document.dependent(verb, Relation::Expl));
            if expletive.is_some_and(|word| document.lower(word) == "there") {
                Role::Existential
            } else {
                Role::Subject
            }
        }
        Relation::Expl => Role::Subject,
        Relation::Obj => Role::Object,
        Relation::Iobj => Role::IndirectObject,
        Relation::Obl => Role::Oblique,
        Relation::Xcomp => Role::Predicate,
        Relation::Nmod => Role::Complement,
        Relation::Compound => Role::Modifier,
        _ => Role::Other,
    }
}

pub(super) fn classify_definiteness(document: &Document, head: usize, kind: PhraseKind) -> Definiteness {
    let classify_word = |token: usize| match document.lower(token) {
        "the" => Some(Definiteness::Definite),
        "a" | "an" | "some" | "another" | "something" | "one" => Some(Definiteness::Indefinite),
        "every" | "each" | "any" | "no" | "either" | "neither" | "none" => Some(Definiteness::Quantified),
        "everything" | "anything" | "nothing" => Some(Definiteness::Quantified),
        word if is_indefinite_person(word) => Some(Definiteness::Quantified),
        word => is_demonstrative(word).then_some(Definiteness::Demonstrative),
    };
    let determined = document.dependents(head).take_while(|&dependent| dependent < head).find_map(|dependent| {
        match document.tokens[dependent].relation {
            Relation::Det => classify_word(dependent),
            Relation::NmodPoss => Some(Definiteness::Definite),
            Relation::Nummod => Some(Definiteness::Indefinite),
            _ => None,
        }
    });
    match kind {
        PhraseKind::Pronoun(_) | PhraseKind::Name => Definiteness::Definite,
        _ => determined.or_else(|| classify_word(head)).unwrap_or_default(),
    }
}
