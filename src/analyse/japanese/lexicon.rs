//! Parses JUMAN dictionary entries and maps them to universal parts of speech and entity types.

use super::dictionary::{JumanDictionary, JumanEntry};
use crate::document::{EntityType, Pos};

/// One reading of a word, with the dictionary's labels.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct JapaneseReading<'a> {
    class: &'a str,
    /// The subclass of the part of speech, such as 人名 or 時相名詞.
    pub subclass: &'a str,
    pub(super) form: &'a str,
    pub(super) lemma: &'a str,
    notes: &'a str,
}

impl JumanDictionary {
    /// Returns the most probable noun reading of `word`, or an empty reading if it has none.
    pub(crate) fn find_noun_reading(&self, word: &str) -> JapaneseReading<'_> {
        let nouns = self.find_entries(word).filter(|entry| entry.decode_fields().starts_with("名詞,"));
        let readings = nouns.map(|entry| (JapaneseReading::from_entry(entry), entry.cost));
        // Most common nouns are also listed as surnames, so proper nouns rank last.
        readings.min_by_key(|(reading, cost)| (reading.classify_pos() == Pos::Propn, *cost)).unwrap_or_default().0
    }
}

impl<'a> JapaneseReading<'a> {
    pub(super) fn from_entry(entry: JumanEntry<'a>) -> Self {
        let mut fields = entry.decode_fields().splitn(7, ',');
        let [class, subclass, _, form, lemma, _, notes] = std::array::from_fn(|_| fields.next().unwrap_or_default());
        Self { class, subclass, form, lemma, notes }
    }

    /// Returns the first value of the note `key`, such as カテゴリ, ドメイン or Wikipedia上位語.
    pub(crate) fn get_note(&self, key: &str) -> Option<&'a str> {
        self.notes.split(' ').find_map(|note| note.strip_prefix(key)?.strip_prefix(':')?.split([';', '/']).next())
    }

    pub(super) fn is_prefix(&self) -> bool {
        self.class == "接頭辞"
    }

    pub(super) fn is_suffix(&self) -> bool {
        self.class == "接尾辞"
    }

    pub(super) fn is_copula(&self) -> bool {
        self.class == "判定詞"
    }

    /// Returns whether this is a formal noun such as *koto* or *tame*, which can only be final in a compound.
    pub(crate) fn is_formal(&self) -> bool {
        matches!(self.subclass, "形式名詞" | "副詞的名詞")
    }

    pub(super) fn classify_pos(&self) -> Pos {
        match (self.class, self.subclass) {
            ("名詞", "固有名詞" | "人名" | "地名" | "組織名") => Pos::Propn,
            ("名詞", "数詞") => Pos::Num,
            ("名詞", "形式名詞") if matches!(self.lemma, "の" | "ん") => Pos::Sconj,
            ("名詞", _) if matches!(self.lemma, "彼" | "彼女" | "私" | "わたし" | "僕" | "あなた" | "我々") => {
                Pos::Pron
            }
            ("名詞" | "接頭辞" | "未定義語", _) => Pos::Noun,
            ("接尾辞", kind) if kind.starts_with("名詞性") => Pos::Noun,
            ("接尾辞", "形容詞性名詞接尾辞") | ("形容詞", _) => Pos::Adj,
            ("接尾辞" | "助動詞" | "判定詞", _) => Pos::Aux,
            ("動詞", _) => Pos::Verb,
            ("指示詞", "名詞形態指示詞") => Pos::Pron,
            ("指示詞", "連体詞形態指示詞") | ("連体詞", _) => Pos::Det,
            ("指示詞" | "副詞", _) => Pos::Adv,
            ("助詞", "終助詞") => Pos::Part,
            ("助詞", _) => Pos::Adp,
            ("接続詞", _) => Pos::Cconj,
            ("感動詞", _) => Pos::Intj,
            ("特殊", "記号") => Pos::Sym,
            ("特殊", _) => Pos::Punct,
            _ => Pos::X,
        }
    }

    pub(super) fn classify_entity(&self) -> EntityType {
        let category = self.get_note("カテゴリ").and_then(|category| category.split('-').next());
        match (self.subclass, category.unwrap_or_default()) {
            ("人名", _) | (_, "人") => EntityType::Person,
            ("組織名", _) | (_, "組織・団体") => EntityType::Organization,
            ("地名", _) | (_, "場所") => EntityType::Place,
            ("時相名詞", _) | (_, "時間") => EntityType::Time,
            _ if matches!(self.lemma, "年" | "月" | "日" | "時" | "世紀" | "年代" | "頃" | "ころ" | "とき" | "際") => {
                EntityType::Time
            }
            (_, "人工物") => EntityType::Object,
            (_, "自然物") => EntityType::Substance,
            (_, "動物") => EntityType::Animal,
            (_, "植物") => EntityType::Plant,
            ("サ変名詞", _) => EntityType::Event,
            (_, "") => EntityType::None,
            _ => EntityType::Abstract,
        }
    }
}
