//! A rule-based parser. Words are grouped into bunsetsu, and each depends on the nearest later compatible bunsetsu.

use std::ops::Range;

use super::lexicon::JapaneseReading;
use crate::document::{Definiteness, Document, NounPhrase, PhraseKind, Pos, Relation, Role, Token};

/// The maximum distance in tokens from a demonstrative to its noun.
const MAX_DETERMINER_DISTANCE: usize = 12;

/// A content word or compound, and the function words that follow it.
struct Bunsetsu {
    words: Vec<usize>,
    head: usize,
}

/// The parser state for one sentence. Token indices are document-level.
pub(super) struct BunsetsuParser<'a> {
    pub document: &'a mut Document,
    pub readings: &'a [JapaneseReading<'a>],
}

fn is_nominal(pos: Pos) -> bool {
    matches!(pos, Pos::Noun | Pos::Propn | Pos::Num | Pos::Pron)
}

impl BunsetsuParser<'_> {
    /// Sets the heads and relations of the tokens in `sentence`, and appends its noun phrases to the document.
    pub(super) fn parse_sentence(&mut self, sentence: Range<usize>) {
        // A parenthetical can separate a noun from its particle, so it is parsed separately.
        let (mut levels, mut parentheticals) = (vec![Vec::new()], Vec::new());
        for token in sentence {
            if self.document.lower(token) == "(" && levels.last().is_some_and(|words| !words.is_empty()) {
                levels.push(Vec::new());
            }
            levels.last_mut().expect("`levels` is never empty").push(token);
            if self.document.lower(token) == ")" && levels.len() > 1 {
                let parenthetical = levels.pop().expect("`levels` has at least two elements");
                parentheticals.extend(levels.last().and_then(|words| Some((*words.last()?, parenthetical))));
            }
        }
        self.parse_words(&levels.concat());
        for (head, words) in parentheticals {
            let root = self.parse_words(&words);
            root.into_iter().for_each(|root| self.attach_dependent(root, head, Relation::Appos));
        }
    }

    /// Parses the tokens `words` and returns the index of their root.
    fn parse_words(&mut self, words: &[usize]) -> Option<usize> {
        let groups = self.group_into_bunsetsu(words);
        let root = groups.last()?.head;
        let (mut noun, mut predicate, mut clause) = (None, root, root);
        for bunsetsu in groups.iter().rev() {
            let head = bunsetsu.head;
            bunsetsu
                .words
                .iter()
                .filter(|&&word| word != head)
                .for_each(|&word| self.attach_to_bunsetsu_head(word, head));
            let has_comma = bunsetsu.words.last().is_some_and(|&last| matches!(self.document.lower(last), "、" | ","));
            let has_copula = bunsetsu.words.iter().any(|&word| self.readings[word].is_copula());
            let is_predicate = has_copula || matches!(self.get_token(head).pos, Pos::Verb | Pos::Adj);
            let (relation, is_topic) = self.classify_relation(bunsetsu, is_predicate, has_comma);
            let modifies_noun = matches!(relation, Relation::Det | Relation::Nmod | Relation::Acl | Relation::Conj);
            match noun.filter(|_| modifies_noun) {
                _ if head == root => self.attach_dependent(head, head, Relation::Root),
                Some(noun) => self.attach_dependent(head, noun, relation),
                None if is_topic => self.attach_dependent(head, root, relation),
                None if modifies_noun => self.attach_dependent(head, predicate, Relation::Dep),
                None => self.attach_dependent(head, if has_comma { clause } else { predicate }, relation),
            }
            if is_nominal(self.get_token(head).pos) {
                noun = Some(head);
                self.add_phrase(bunsetsu);
            } else if relation == Relation::Det {
                self.extend_phrase_to_determiner(head);
            }
            predicate = if is_predicate { head } else { predicate };
            clause = if is_predicate && has_comma { head } else { clause };
        }
        Some(root)
    }

    fn group_into_bunsetsu(&mut self, words: &[usize]) -> Vec<Bunsetsu> {
        let mut groups: Vec<Bunsetsu> = Vec::new();
        // Whether the last bunsetsu has a head, and whether another content word could replace that head.
        let (mut has_head, mut is_open) = (false, false);
        for (position, &word) in words.iter().enumerate() {
            let (pos, reading) = (self.get_token(word).pos, &self.readings[word]);
            let next = words.get(position + 1).map_or(Pos::X, |&next| self.get_token(next).pos);
            let joins_nouns = match self.document.lower(word) {
                "・" | "=" | "-" => is_nominal(next),
                "." | "," => next == Pos::Num && position > 0 && self.get_token(words[position - 1]).pos == Pos::Num,
                _ => false,
            };
            // "sono naka demo", "kono toshi"
            let is_adverbial = matches!(reading.subclass, "時相名詞" | "*")
                && position > 0
                && self.get_token(words[position - 1]).pos == Pos::Det
                && !self.readings.get(word + 1).is_some_and(JapaneseReading::is_suffix);
            let is_content = !matches!(pos, Pos::Adp | Pos::Aux | Pos::Part | Pos::Sconj | Pos::Punct | Pos::Sym);
            let extends = is_open && (is_nominal(pos) || reading.is_suffix() || self.readings[word - 1].is_prefix());
            if groups.is_empty() || (has_head && !extends && (is_content || reading.subclass == "括弧始")) {
                groups.push(Bunsetsu { words: Vec::new(), head: word });
                has_head = false;
            }
            let last = groups.last_mut().expect("the first word starts a bunsetsu");
            last.words.push(word);
            if is_content {
                (last.head, has_head) = (word, true);
            }
            let is_stem = pos == Pos::Adj && reading.form == "語幹";
            is_open = (is_open && joins_nouns) || is_stem || (is_nominal(pos) && !reading.is_formal() && !is_adverbial);
        }
        groups
    }

    /// Returns the relation of `bunsetsu` to its head, and whether it is a topic.
    fn classify_relation(&self, bunsetsu: &Bunsetsu, is_predicate: bool, has_comma: bool) -> (Relation, bool) {
        let is_word = |word: &&usize| !matches!(self.get_token(**word).pos, Pos::Punct | Pos::Sym);
        let last = *bunsetsu.words.iter().rfind(is_word).unwrap_or(&bunsetsu.head);
        let is_attributive = ["基本形", "タ形", "連体形"].iter().any(|form| self.readings[last].form.ends_with(form));
        let particle = if self.get_token(last).pos == Pos::Adp { self.document.lower(last) } else { "" };
        let relation = match (self.get_token(bunsetsu.head).pos, particle) {
            (Pos::Det, _) => Relation::Det,
            (Pos::Cconj, _) => Relation::Cc,
            (_, "の") => Relation::Nmod,
            (_, particle) if !particle.is_empty() && is_attributive => Relation::Nmod,
            _ if is_predicate && is_attributive && !has_comma => Relation::Acl,
            _ if is_predicate => Relation::Advcl,
            (pos, _) if !is_nominal(pos) => Relation::Advmod,
            (_, "は" | "が" | "も") => Relation::Nsubj,
            (_, "を") => Relation::Obj,
            (_, "や" | "か" | "および" | "及び" | "または" | "あるいは" | "もしくは" | "ないし") => {
                Relation::Conj
            }
            _ => Relation::Obl,
        };
        (relation, particle == "は")
    }

    fn attach_to_bunsetsu_head(&mut self, word: usize, head: usize) {
        let relation = match self.get_token(word).pos {
            Pos::Punct | Pos::Sym => Relation::Punct,
            _ if word < head => Relation::Compound,
            Pos::Adp => Relation::Case,
            Pos::Aux if self.readings[word].is_copula() => Relation::Cop,
            Pos::Aux => Relation::Aux,
            _ => Relation::Mark,
        };
        self.attach_dependent(word, head, relation);
    }

    fn add_phrase(&mut self, bunsetsu: &Bunsetsu) {
        let head = bunsetsu.head;
        let preceding = bunsetsu.words.iter().rev().skip_while(|&&word| word != head).zip((0..=head).rev());
        let compound = preceding.take_while(|&(&word, position)| word == position).map(|(_, position)| position);
        let start =
            compound.filter(|&word| !matches!(self.get_token(word).pos, Pos::Punct | Pos::Sym | Pos::Adp)).last();
        let (tokens, word) = (start.unwrap_or(head)..head + 1, self.get_token(head));
        let kind = match (self.document.pronoun_of(tokens.clone()), word.pos) {
            (Some(pronoun), _) => PhraseKind::Pronoun(pronoun),
            (_, Pos::Propn) => PhraseKind::Name,
            (_, Pos::Num) => PhraseKind::Numeral,
            _ => PhraseKind::Common,
        };
        let role = match word.relation {
            Relation::Nsubj => Role::Subject,
            Relation::Obj => Role::Object,
            Relation::Obl => Role::Oblique,
            Relation::Nmod => Role::Possessor,
            Relation::Root | Relation::Advcl | Relation::Acl => Role::Predicate,
            _ => Role::Other,
        };
        let phrase =
            NounPhrase { base: tokens.clone(), tokens, head, kind, entity: word.entity, role, ..NounPhrase::default() };
        self.document.phrases.push(phrase);
    }

    /// Extends the last added phrase to include `determiner`, if that is *kono*, *sono* or *ano* and depends on it.
    fn extend_phrase_to_determiner(&mut self, determiner: usize) {
        let (head, is_demonstrative) =
            (self.get_token(determiner).head as usize, self.document.pronoun(determiner).is_some());
        if let Some(phrase) = self.document.phrases.last_mut()
            && phrase.head == head
            && is_demonstrative
            && head - determiner <= MAX_DETERMINER_DISTANCE
        {
            phrase.tokens.start = determiner;
            phrase.definiteness = Definiteness::Demonstrative;
        }
    }

    fn get_token(&self, index: usize) -> Token {
        self.document.tokens[index]
    }

    fn attach_dependent(&mut self, word: usize, head: usize, relation: Relation) {
        let token = &mut self.document.tokens[word];
        (token.head, token.relation) = (head as u32, relation);
    }
}
