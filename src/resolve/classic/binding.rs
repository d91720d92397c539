//! Lappin and Leass's (1994) constraints on coreference within a sentence, over dependency trees.

use crate::document::{Document, NounPhrase, PhraseKind, Relation, Role, Tag};

/// The maximum number of ancestors that are searched for an implicit subject or a binder.
const MAX_ANCESTOR_DEPTH: usize = 6;

/// Returns whether the non-reflexive `pronoun` cannot corefer with `phrase` of the same sentence.
pub(crate) fn are_disjoint(document: &Document, pronoun: &NounPhrase, phrase: &NounPhrase) -> bool {
    let Some(governor) = find_governor(document, pronoun) else { return false };
    if phrase.contains(pronoun) && !is_in_adjunct_of(document, pronoun, phrase) {
        return true;
    }
    let is_inside_governor =
        || phrase.pronoun().is_none() && document.ancestors(phrase.head).any(|head| head == governor);
    match pronoun.role {
        // "his portrait of John"
        Role::Possessor => phrase.head > pronoun.head && is_inside_governor(),
        // "John's portrait of him"
        Role::Complement => document.dependent(governor, Relation::NmodPoss) == Some(phrase.head),
        // "She likes her", "She sat near her"; then "He believes that the man is amusing"
        _ => {
            is_coargument(document, phrase, governor, pronoun.head)
                || (pronoun.role == Role::Subject && phrase.head > pronoun.head && is_inside_governor())
        }
    }
}

/// Returns whether `phrase` can bind the `reflexive` of the same sentence.
pub(crate) fn can_bind(document: &Document, phrase: &NounPhrase, reflexive: &NounPhrase) -> bool {
    let Some(mut governor) = find_governor(document, reflexive) else { return false };
    if phrase.head > reflexive.head {
        return false;
    }
    // "the queen herself"
    if governor == phrase.head && document.dependent(reflexive.head, Relation::Case).is_none() {
        return true;
    }
    // The possessor of the governing noun takes precedence as binder: "Bill's portrait of himself".
    for _ in 0..MAX_ANCESTOR_DEPTH {
        if let Some(possessor) = document.dependent(governor, Relation::NmodPoss) {
            return possessor == phrase.head;
        }
        match document.head(governor) {
            Some(head) if find_subject(document, governor).is_none() => governor = head,
            _ => break,
        }
    }
    is_coargument(document, phrase, governor, reflexive.head)
}

/// Returns the token index of the verb, predicate or noun that `phrase` is an argument or adjunct of.
fn find_governor(document: &Document, phrase: &NounPhrase) -> Option<usize> {
    // In "she is with him" the pronoun itself heads the clause.
    if document.dependent(phrase.head, Relation::Cop).is_some() {
        return Some(phrase.head);
    }
    document.head(phrase.head)
}

fn is_coargument(document: &Document, phrase: &NounPhrase, predicate: usize, pronoun: usize) -> bool {
    let is_object =
        matches!(phrase.role, Role::Object | Role::IndirectObject) && document.head(phrase.head) == Some(predicate);
    phrase.head != pronoun && (is_object || find_subject(document, predicate) == Some(phrase.head))
}

/// Returns whether `pronoun` is in an adjunct that modifies `phrase`: *the man who lost his hat*, *a man with a hat on
/// his head*.
fn is_in_adjunct_of(document: &Document, pronoun: &NounPhrase, phrase: &NounPhrase) -> bool {
    let adjunct = document.ancestors(pronoun.head).find(|&token| document.head(token) == Some(phrase.head));
    phrase.kind != PhraseKind::Coordination
        && adjunct.is_some_and(|adjunct| match document.tokens[adjunct].relation {
            Relation::Acl | Relation::AclRelcl | Relation::Amod => true,
            Relation::Nmod => {
                document.dependent(adjunct, Relation::Case).is_some_and(|case| document.lower(case) == "with")
            }
            _ => false,
        })
}

/// Returns the head of the explicit or implicit subject of `predicate`: *Ann* for *leave* in *Ann wants to leave*.
fn find_subject(document: &Document, mut predicate: usize) -> Option<usize> {
    for _ in 0..MAX_ANCESTOR_DEPTH {
        let relation = document.tokens[predicate].relation;
        let explicit_subject = document
            .dependents(predicate)
            .rfind(|&token| document.tokens[token].relation.to_universal() == Relation::Nsubj);
        if let Some(explicit_subject) = explicit_subject {
            let is_relative =
                relation == Relation::AclRelcl && matches!(document.tokens[explicit_subject].tag, Tag::Wp | Tag::Wdt);
            return if is_relative { document.head(predicate) } else { Some(explicit_subject) };
        }
        predicate = document.head(predicate)?;
        match relation {
            Relation::Acl => return Some(predicate),
            Relation::Xcomp => {
                let object = |relation| document.dependent(predicate, relation);
                if let Some(controller) = object(Relation::Iobj).or_else(|| object(Relation::Obj)) {
                    return Some(controller);
                }
            }
            Relation::Conj | Relation::Advcl => {}
            _ => return None,
        }
    }
    None
}
