use super::test_fixtures::parse_bracketed_trees;
use crate::document::{Animacy, Definiteness, EntityType, Gender, NounPhrase, Number, PronounForm, Role};

fn collect_phrase_texts(trees: &str) -> Vec<String> {
    let document = parse_bracketed_trees(trees);
    document.phrases.iter().map(|phrase| document.slice(document.span_of(phrase.tokens.clone())).to_owned()).collect()
}

fn get_last_phrase(trees: &str) -> NounPhrase {
    parse_bracketed_trees(trees).phrases.pop().unwrap()
}

#[test]
fn phrase_includes_possessive_clitic_and_excludes_preposition() {
    let trees = "nsubj(we) sat obl(case(in) nmod:poss(Ann case('s)) garden) punct(.)";
    assert_eq!(collect_phrase_texts(trees), ["we", "Ann 's garden", "Ann 's"]);
}

#[test]
fn coordination_yields_plural_phrase_and_its_conjuncts() {
    let trees = "nsubj(Ann conj(cc(and) det(the) dog/NN)) left";
    assert_eq!(collect_phrase_texts(trees), ["Ann and the dog", "Ann", "the dog"]);
    let phrases = parse_bracketed_trees(trees).phrases;
    assert_eq!((phrases[0].number, phrases[2].role), (Number::Plural, Role::Subject));
}

#[test]
fn predicate_phrase_excludes_rest_of_clause() {
    let trees = "nsubj(she) cop(is) det(a) judge/NN nmod(case(in) Ohio) conj(cc(and) nsubj(he) cop(is) det(a) cook/NN)";
    assert_eq!(collect_phrase_texts(trees), ["she", "a judge in Ohio", "Ohio", "he", "a cook"]);
    let judge = &parse_bracketed_trees(trees).phrases[1];
    assert_eq!((judge.role, judge.definiteness, judge.base.clone()), (Role::Predicate, Definiteness::Indefinite, 2..4));
}

#[test]
fn apposition_includes_closing_bracket_and_excludes_comma() {
    assert_eq!(
        collect_phrase_texts("nsubj(det(the) union appos(punct([) EU punct(]))) met"),
        ["the union [ EU ]", "EU"]
    );
    assert_eq!(
        collect_phrase_texts("nsubj(Ann appos(punct(,) det(a) cook punct(,))) left"),
        ["Ann , a cook", "a cook"]
    );
}

#[test]
fn compound_modifier_is_phrase_only_if_proper_name() {
    assert_eq!(
        collect_phrase_texts("det(the) compound(Paris) compound(ticket) office/NN"),
        ["the Paris ticket office", "Paris"]
    );
}

#[test]
fn pronoun_her_is_possessive_before_noun() {
    assert_eq!(get_last_phrase("see obj(nmod:poss(her) dog)").pronoun().unwrap().form, PronounForm::Possessive);
    assert_eq!(get_last_phrase("see obj(her)").pronoun().unwrap().form, PronounForm::Personal);
}

#[test]
fn gender_is_inferred_from_titles_first_names_and_nouns() {
    assert_eq!(get_last_phrase("nsubj(nmod:desc(Mrs.) John flat(Smith)) left").gender, Gender::Feminine);
    assert_eq!(get_last_phrase("nsubj(nmod:desc(President) Mary flat(Smith)) left").gender, Gender::Feminine);
    assert_eq!(get_last_phrase("nsubj(nmod:desc(Dr.) Thomas:person) left").gender, Gender::Unknown);
    assert_eq!(get_last_phrase("nsubj(John flat(Smith)) left").gender, Gender::Masculine);
    assert_eq!(get_last_phrase("nsubj(det(the) actress) left").gender, Gender::Feminine);
    let doctor = get_last_phrase("nsubj(det(the) doctor) left");
    assert_eq!((doctor.gender, doctor.animacy), (Gender::Unknown, Animacy::Human));
    assert_eq!(get_last_phrase("nsubj(det(the) hammer) fell").gender, Gender::Neuter);
}

#[test]
fn surname_inherits_gender_and_entity_type_of_full_name() {
    let surname = get_last_phrase("nsubj(Mary flat(Washington)) came | nsubj(Washington:place) spoke");
    assert_eq!((surname.gender, surname.entity), (Gender::Feminine, EntityType::Person));
}

#[test]
fn surname_shared_by_both_genders_has_unknown_gender() {
    let surname = get_last_phrase("nsubj(John flat(Smith)) met obj(Mary flat(Smith)) | nsubj(Smith) spoke");
    assert_eq!((surname.gender, surname.animacy), (Gender::Unknown, Animacy::Human));
}

#[test]
fn lexicon_overrides_tagged_entity_type_only_if_unambiguous() {
    assert_eq!(get_last_phrase("nsubj(det(the) doctor:object) left").animacy, Animacy::Human);
    assert_eq!(get_last_phrase("nsubj(det(the) hammer:person) fell").animacy, Animacy::Inanimate);
    assert_eq!(get_last_phrase("nsubj(nmod:desc(Mr.) Rohatgi:place) left").animacy, Animacy::Human);
    assert_eq!(get_last_phrase("nsubj(det(the) printer:object) broke").animacy, Animacy::Inanimate);
}

#[test]
fn partitive_phrase_inherits_number_of_its_complement() {
    let lot = &parse_bracketed_trees("nsubj(det(a) lot nmod(case(of) doctors=doctor/NNS)) left").phrases[0];
    assert_eq!((lot.number, lot.animacy), (Number::Plural, Animacy::Human));
}
