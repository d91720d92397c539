//! Features that predict whether a name is correct for a pronoun.

use super::candidates::{ChainMember, NameCandidate};
use crate::analyse::english::lexicon;
use crate::document::{Animacy, Document, Gender, NounPhrase, Number, PhraseKind, Pronoun, Relation, Role, Tag};
use crate::inject::antecedents::iter_headed_phrases;
use crate::inject::names::ChainName;
use crate::learn::hashed::HashedFeature;
use crate::learn::hashing::{encode_option, hash_feature, hash_string, to_bucket};
use crate::resolve::score_expletive;

/// The maximum number of chain members before a pronoun that are examined.
const MAX_MEMBER_DISTANCE: usize = 40;
const MAX_PHRASE_DISTANCE: usize = 40;
const MAX_TOKEN_DISTANCE: usize = 100;

/// The links between a pronoun and its anchor. The cost of a link is the negative logarithm of its confidence.
#[derive(Default)]
struct LinkPath {
    pronoun_count: usize,
    /// The total cost of the pronouns since the nearest non-pronominal mention, excluding the pronoun's own link.
    run_cost: f32,
    /// The total cost of the pronouns before that mention.
    earlier_cost: f32,
    /// The total cost of the mentions whose head word differs from the anchor's.
    renaming_cost: f32,
    renaming_count: usize,
    max_cost: f32,
    /// Whether a pronoun on the path differs from the replaced one in gender, number or person.
    has_conflict: bool,
}

fn compute_cost(confidence: Option<f32>) -> f32 {
    -confidence.unwrap_or(0.5).clamp(0.02, 1.0).ln()
}

fn trace_path(document: &Document, members: &[ChainMember], index: usize, anchor: usize, pronoun: Pronoun) -> LinkPath {
    let get_head_word =
        |member: &ChainMember| member.name.as_ref().map(|name| document.tokens[name.tokens.end - 1].lemma);
    let (mut path, mut is_in_run) = (LinkPath::default(), true);
    let between = if anchor < index { &members[anchor + 1..index] } else { &members[index + 1..=anchor] };
    for member in between.iter().rev().take(MAX_MEMBER_DISTANCE) {
        let cost = compute_cost(member.confidence);
        if let Some(other) = member.pronoun {
            path.pronoun_count += 1;
            path.has_conflict |=
                (other.gender, other.number, other.person) != (pronoun.gender, pronoun.number, pronoun.person);
            *(if is_in_run { &mut path.run_cost } else { &mut path.earlier_cost }) += cost;
        } else {
            is_in_run = false;
            if anchor < index && get_head_word(member) == get_head_word(&members[anchor]) {
                continue;
            }
            path.renaming_count += 1;
            path.renaming_cost += cost;
        }
        path.max_cost = path.max_cost.max(cost);
    }
    path
}

/// Counts of the noun phrases outside the chain that agree with a pronoun.
#[derive(Default)]
struct CompetitorCounts {
    /// The counts of phrases and of subjects after the chain's previous mention.
    nearer: [usize; 2],
    /// The counts of phrases and of subjects after the anchor.
    after_anchor: [usize; 2],
    /// The count of phrases in the pronoun's sentence and the two before it.
    recent: usize,
    /// The subjects after the anchor that are proper names.
    named_subjects: usize,
}

fn may_agree(pronoun: Pronoun, phrase: &NounPhrase) -> bool {
    let is_third_person = phrase.pronoun().is_none_or(Pronoun::is_third_person);
    is_third_person
        && match pronoun.gender {
            Gender::Unknown => phrase.number != Number::Singular || phrase.collective,
            Gender::Neuter => phrase.number != Number::Plural && phrase.animacy != Animacy::Human,
            gender => {
                let is_animate = matches!(phrase.animacy, Animacy::Human | Animacy::Animal);
                phrase.number != Number::Plural && is_animate && [gender, Gender::Unknown].contains(&phrase.gender)
            }
        }
}

fn count_competitors(
    document: &Document,
    members: &[ChainMember],
    index: usize,
    name: &ChainName,
    pronoun: Pronoun,
) -> CompetitorCounts {
    let token = members[index].tokens.start;
    let previous_end = index.checked_sub(1).map_or(0, |previous| members[previous].tokens.start + 1);
    let is_member = |phrase: &NounPhrase| {
        members.binary_search_by_key(&phrase.tokens.start, |member| member.tokens.start).is_ok()
            || name.tokens.contains(&phrase.head)
    };
    let earlier = &document.phrases[..document.phrases.partition_point(|phrase| phrase.tokens.start < token)];
    let mut competitors = CompetitorCounts::default();
    for phrase in earlier.iter().rev().take(MAX_PHRASE_DISTANCE) {
        if !may_agree(pronoun, phrase) || is_member(phrase) || matches!(phrase.role, Role::Predicate | Role::Modifier) {
            continue;
        }
        let add_to =
            |counts: &mut [usize; 2]| *counts = [counts[0] + 1, counts[1] + usize::from(phrase.role == Role::Subject)];
        if phrase.tokens.start >= previous_end {
            add_to(&mut competitors.nearer);
        }
        if phrase.tokens.start > name.head {
            add_to(&mut competitors.after_anchor);
            competitors.named_subjects += usize::from(phrase.role == Role::Subject && phrase.kind == PhraseKind::Name);
        }
        competitors.recent += usize::from(document.tokens[phrase.head].sentence + 2 >= document.tokens[token].sentence);
    }
    competitors
}

/// Returns the features of `candidate` for `pronoun`, which is the member at `index`.
pub(super) fn extract_features(
    document: &Document,
    members: &[ChainMember],
    index: usize,
    pronoun: Pronoun,
    candidate: NameCandidate,
) -> Vec<HashedFeature> {
    let token = members[index].tokens.start;
    let name = members[candidate.anchor].name.as_ref().expect("an anchor has a name");
    let path = trace_path(document, members, index, candidate.anchor, pronoun);
    let competitors = count_competitors(document, members, index, name, pronoun);
    let get_sentence = |token: usize| document.tokens[token].sentence as usize;
    let get_phrase = |head: usize| iter_headed_phrases(document, head).next();
    let get_role = |head: usize| encode_option(get_phrase(head).map(|phrase| phrase.role as u64));

    // He and she share a class, so that both are replaced alike.
    let class = match pronoun.gender {
        _ if !pronoun.is_third_person() => 3,
        Gender::Masculine | Gender::Feminine => 0,
        Gender::Neuter => 1,
        Gender::Unknown => 2,
    };
    let confidence = members[index].confidence.unwrap_or(0.5).clamp(0.01, 0.999);
    let own_log_odds = (confidence / (1.0 - confidence)).ln();
    let is_cataphoric = u64::from(candidate.anchor > index);
    let is_direct = u64::from(candidate.anchor + 1 == index);
    let sentence_distance = to_bucket(get_sentence(token).abs_diff(get_sentence(name.head)));
    let previous = index.checked_sub(1).map(|previous| &members[previous]);
    let previous_distance =
        encode_option(previous.map(|member| to_bucket(get_sentence(token) - get_sentence(member.tokens.start))));
    let (role, anchor_role) = (get_role(token), get_role(name.head));
    let name_kind = match get_phrase(name.head) {
        _ if name.is_coordination => 0,
        _ if name.is_proper => 1,
        Some(phrase) if phrase.kind == PhraseKind::Common => 2 + phrase.definiteness as u64,
        _ => 9,
    };
    let gender_match = if name.gender == Gender::Unknown { 0 } else { 1 + u64::from(name.gender == pronoun.gender) };
    let governor = document.head(token).map(|head| document.lemma(head));
    let verb_class =
        encode_option(governor.and_then(|lemma| lexicon::lookup_word(lemma).verb).map(|class| class as u64));
    let is_conjunct = document.tokens[name.head].relation == Relation::Conj
        || document.dependent(name.head, Relation::Conj).is_some();
    let nearby =
        &members[index.saturating_sub(MAX_MEMBER_DISTANCE / 4)..members.len().min(index + MAX_MEMBER_DISTANCE / 4)];
    let nearby_pronouns = nearby.iter().filter_map(|member| member.pronoun);
    let agrees = |other: &Pronoun| {
        (other.person, other.gender, other.number) == (pronoun.person, pronoun.gender, pronoun.number)
    };
    let agreeing_share = nearby_pronouns.clone().filter(agrees).count() as f32 / nearby_pronouns.count() as f32;
    let since_previous =
        previous.map_or(token, |member| member.tokens.start).max(token.saturating_sub(MAX_TOKEN_DISTANCE))..token;
    let crosses_quote =
        since_previous.clone().any(|other| matches!(document.tokens[other].tag, Tag::OpenQuote | Tag::CloseQuote));
    let crosses_line = !since_previous.is_empty()
        && document.slice(document.span_of(since_previous.start..token + 1)).contains("\n\n");
    let cap = |count: usize| count.min(4) as u64;

    let mut features = Vec::with_capacity(64);
    let real_values = [
        own_log_odds / 2.0,
        compute_cost(members[index].confidence),
        path.run_cost.ln_1p(),
        path.earlier_cost.ln_1p(),
        path.renaming_cost.ln_1p(),
        path.max_cost,
        (members.len() as f32).ln() / 2.0,
        candidate.word_share,
        agreeing_share,
        ((token.abs_diff(name.head) + 1) as f32).ln() / 2.0,
        compute_cost(members[candidate.anchor].confidence.or(Some(1.0))),
        if document.lower(token) == "it" { score_expletive(document, token) } else { 0.0 },
    ];
    for (template, value) in (0..).zip(real_values) {
        features.extend([(hash_feature(template, []), value), (hash_feature(template, [class]), value)]);
    }
    let categories: [[u64; 3]; 29] = [
        [cap(competitors.named_subjects).min(2), u64::from(name.is_proper), 0],
        [u64::from(crosses_quote), u64::from(crosses_line), 0],
        [u64::from(name.is_proper), lexicon::lookup_word(document.lower(name.head)).common_noun.into(), 0],
        [encode_option(previous.map(|member| get_role(member.tokens.start))), role, previous_distance.min(3)],
        [0; 3],
        [candidate.origin as u64, is_cataphoric, is_direct],
        [candidate.origin as u64, cap(path.renaming_count), 0],
        [to_bucket(path.pronoun_count), 0, 0],
        [u64::from(path.has_conflict), 0, 0],
        [sentence_distance, is_direct, 0],
        [previous_distance, u64::from(previous.is_some_and(|member| member.pronoun.is_some())), 0],
        [role, 0, 0],
        [anchor_role, is_direct, 0],
        [role, anchor_role, sentence_distance.min(2)],
        [name_kind, 0, 0],
        [gender_match, u64::from(name.is_proper), 0],
        [name.animacy as u64, name.number as u64, u64::from(name.is_collective)],
        [encode_option(get_phrase(name.head).map(|phrase| phrase.entity as u64)), 0, 0],
        [cap(competitors.nearer[0]), cap(competitors.nearer[1]).min(1), 0],
        [cap(competitors.after_anchor[0]), cap(competitors.after_anchor[1]).min(2), 0],
        [to_bucket(competitors.recent), 0, 0],
        [
            verb_class,
            u64::from(name.animacy == Animacy::Human),
            u64::from(role == encode_option(Some(Role::Subject as u64))),
        ],
        [u64::from(is_conjunct), u64::from(name.is_coordination), 0],
        [document.tokens[name.head].relation as u64, 0, 0],
        [
            document.tokens[token].relation as u64,
            encode_option(document.head(token).map(|head| document.tokens[head].pos as u64)),
            0,
        ],
        [u64::from(candidate.source != candidate.anchor), cap(name.tokens.len()), 0],
        [encode_option(members.get(index + 1).map(|next| u64::from(next.pronoun.is_some()))), 0, 0],
        [hash_string(governor.unwrap_or_default()), 0, 0],
        [u64::from(members[candidate.anchor].tokens.len() > name.tokens.len()), u64::from(name.is_proper), 0],
    ];
    for (template, [first, second, third]) in (100..).zip(categories) {
        features.extend(
            [hash_feature(template, [first, second, third]), hash_feature(template, [first, second, third, class])]
                .map(|hash| (hash, 0.5)),
        );
    }
    features
}
