use proptest::prelude::*;

use super::lexicon::{LEXICON, RussianWordClass};
use super::*;
use crate::document::{Language, PhraseKind};

fn analyse_russian(text: &str, ignores_typos: bool) -> Document {
    let source = Source::new("", text).in_language(Language::Russian);
    RussianAnalyser { network: None, ignores_typos }.analyse(&source, Depth::Trees).unwrap()
}

fn collect_forms(document: &Document) -> Vec<&str> {
    (0..document.tokens.len()).map(|token| document.form(token)).collect()
}

#[test]
fn lexicon_returns_expected_gender_and_number_of_nouns() {
    let [masculine, feminine, neuter, plural] =
        [Agreement::MASCULINE, Agreement::FEMININE, Agreement::NEUTER, Agreement::PLURAL];
    let expected = [
        ("дисплеем", "дисплей", masculine),
        ("дисплеев", "дисплей", plural),
        ("звонка", "звонок", masculine),
        ("словарь", "словарь", masculine),
        ("тетрадью", "тетрадь", feminine),
        ("тетрадей", "тетрадь", plural),
        ("кнопки", "кнопка", feminine | plural),
        ("кнопок", "кнопка", plural),
        ("батареей", "батарея", feminine),
        ("устройством", "устройство", neuter),
        ("приложения", "приложение", neuter | plural),
        ("приложений", "приложение", plural),
        ("ножницами", "ножницы", plural),
    ];
    for (form, lemma, agreement) in expected {
        let noun =
            LEXICON.find_readings(form).into_iter().find(|reading| reading.class == RussianWordClass::Noun).unwrap();
        assert_eq!((&*noun.lemma, noun.agreement), (lemma, agreement), "{form}");
    }
}

#[test]
fn sentences_are_split_despite_missing_spaces_and_full_stops() {
    let document = analyse_russian(
        "Купил у А. С. Иванова за 12,5 тыс. рублей.Экран супер-яркий!!! всё летает Пользуюсь год",
        false,
    );
    let sentences: Vec<&str> = document.sentences.iter().map(|sentence| document.slice(sentence.span)).collect();
    assert_eq!(
        sentences,
        ["Купил у А. С. Иванова за 12,5 тыс. рублей.", "Экран супер-яркий!!!", "всё летает", "Пользуюсь год"]
    );
}

#[test]
fn spelling_errors_are_corrected_unless_typos_are_ignored() {
    let text = "Хороший тилефон, но унего слабая батаерея.";
    let (handled, unhandled) = (analyse_russian(text, false), analyse_russian(text, true));
    assert_eq!(collect_forms(&handled), ["Хороший", "тилефон", ",", "но", "у", "него", "слабая", "батаерея", "."]);
    assert_eq!([handled.lemma(1), handled.lemma(5), handled.lemma(7)], ["телефон", "он", "батарея"]);
    assert_eq!((unhandled.lemma(1), unhandled.form(4)), ("тилефон", "унего"));
}

#[test]
fn misspelt_noun_has_agreement_of_all_corrections() {
    // экран, экрана, экраны and so on.
    let document = analyse_russian("Мне нравится экранн.", false);
    let likely = document.phrases.last().unwrap().inflection.likely;
    assert!(likely.intersects(Agreement::MASCULINE) && likely.intersects(Agreement::PLURAL), "{likely:?}");
    assert_eq!(analyse_russian("Мне нравится экран.", false).phrases[0].inflection.likely, Agreement::MASCULINE);
}

#[test]
fn function_word_homographs_of_nouns_yield_no_phrases() {
    assert!(LEXICON.find_readings("потом").iter().any(|reading| reading.class == RussianWordClass::Noun));
    let document = analyse_russian("Тут уж пора, а потмо с потом и рада.", false);
    assert!(document.phrases.is_empty(), "{:?}", document.phrases);
}

#[test]
fn phrases_reflect_verb_agreement_names_and_abbreviations() {
    let document = analyse_russian("Врач сказала, что Иван Петров и Анна ушли в театр им. Чехова.", false);
    let find =
        |words| document.phrases.iter().find(|phrase| document.slice(document.span_of(phrase.base.clone())) == words);
    assert_eq!(find("Врач").unwrap().inflection.likely, Agreement::FEMININE);
    assert_eq!(find("Иван Петров").unwrap().kind, PhraseKind::Name);
    assert_eq!(find("Иван Петров и Анна").unwrap().inflection.likely, Agreement::PLURAL);
    assert!(
        find_pronouns(&document.text).is_empty() && document.phrases.iter().all(|phrase| phrase.pronoun().is_none())
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn tokens_cover_any_russian_text(
        text in "((он|его|им|Они|унего|Иван|камера|и|сказал|по|словам|[а-яЁёa-b0-9]{1,9}|[-.,!\"()\n\u{301}«ґİ]) ?){0,40}",
    ) {
        let document = analyse_russian(&text, false);
        prop_assert_eq!(collect_forms(&document).concat(), text.split_whitespace().collect::<String>());
        let shallow = RussianAnalyser::default().analyse(&Source::new("", &text), Depth::Tokens).unwrap();
        prop_assert_eq!(&shallow.sentences, &document.sentences);
        for phrase in &document.phrases {
            prop_assert!(phrase.base.contains(&phrase.head) && phrase.base.end <= phrase.tokens.end);
        }
    }
}
