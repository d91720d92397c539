//! Semantic roles, derived from dependency trees.

use crate::document::{Document, EntityType, Pos, Relation, Tag, Word};

/// The maximum number of dependents visited per token, which keeps the cost of a pair constant.
pub(super) const MAX_DEPENDENT_COUNT: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SemanticRole {
    Agent,
    Patient,
    Time,
    Location,
    Other,
}

/// A participant or circumstance of an event.
#[derive(Debug)]
pub(super) struct EventArgument {
    pub role: SemanticRole,
    pub head: usize,
    /// The lemmas of the names, nouns, numbers and adjectives in the argument.
    pub words: Vec<Word>,
}

impl EventArgument {
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.words.iter().any(|word| other.words.contains(word))
    }
}

/// Returns the preposition or conjunction that introduces `token`, or an empty string.
pub(super) fn find_marker(document: &Document, token: usize) -> &str {
    let is_marker = |&word: &usize| matches!(document.tokens[word].relation, Relation::Case | Relation::Mark);
    document.dependents(token).take(MAX_DEPENDENT_COUNT).find(is_marker).map_or("", |word| document.lower(word))
}

/// Returns the arguments of the verb or noun `event`, including a shared subject and the noun that its clause modifies.
pub(super) fn extract_arguments(document: &Document, event: usize) -> Vec<EventArgument> {
    let direct_arguments = document
        .dependents(event)
        .take(MAX_DEPENDENT_COUNT)
        .filter_map(|head| Some((classify_role(document, head)?, head)));
    let mut arguments: Vec<(SemanticRole, usize)> = direct_arguments.collect();
    let has_role = |role| arguments.iter().any(|argument| argument.0 == role);
    let inherited = document.head(event).and_then(|parent| match document.tokens[event].relation.to_universal() {
        Relation::Acl if document.tokens[event].tag == Tag::Vbn || has_role(SemanticRole::Agent) => {
            Some((SemanticRole::Patient, parent))
        }
        Relation::Acl => Some((SemanticRole::Agent, parent)),
        Relation::Xcomp | Relation::Conj | Relation::Advcl if !has_role(SemanticRole::Agent) => {
            let is_subject = |&word: &usize| document.tokens[word].relation.to_universal() == Relation::Nsubj;
            Some((SemanticRole::Agent, document.dependents(parent).take(MAX_DEPENDENT_COUNT).find(is_subject)?))
        }
        _ => None,
    });
    arguments.extend(inherited);
    let argument = |(role, head)| {
        let mut words = Vec::new();
        add_words(document, head, 2, &mut words);
        EventArgument { role, head, words }
    };
    arguments.into_iter().map(argument).collect()
}

fn classify_role(document: &Document, head: usize) -> Option<SemanticRole> {
    let token = &document.tokens[head];
    Some(match token.relation {
        Relation::Nsubj | Relation::OblAgent | Relation::NmodPoss => SemanticRole::Agent,
        Relation::Obj | Relation::Iobj | Relation::NsubjPass => SemanticRole::Patient,
        Relation::Compound | Relation::Obl | Relation::OblUnmarked | Relation::Nmod | Relation::NmodUnmarked => {
            match (token.entity, find_marker(document, head)) {
                (EntityType::Time, _) => SemanticRole::Time,
                (_, "by") => SemanticRole::Agent,
                (_, "of") => SemanticRole::Patient,
                (EntityType::Place, _) | (_, "in" | "at" | "near") => SemanticRole::Location,
                _ if token.relation == Relation::Compound => SemanticRole::Patient,
                _ => SemanticRole::Other,
            }
        }
        _ => return None,
    })
}

fn add_words(document: &Document, head: usize, depth: usize, words: &mut Vec<Word>) {
    use Relation::*;
    let token = &document.tokens[head];
    words.extend(matches!(token.pos, Pos::Noun | Pos::Propn | Pos::Num | Pos::Adj).then_some(token.lemma));
    for word in document.dependents(head).take(if depth > 0 { MAX_DEPENDENT_COUNT } else { 0 }) {
        if matches!(document.tokens[word].relation, Compound | Flat | Amod | Nummod | NmodPoss | Appos | Conj) {
            add_words(document, word, depth - 1, words);
        }
    }
}
