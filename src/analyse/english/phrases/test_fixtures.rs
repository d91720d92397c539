//! Builds documents from bracketed trees, so that tests do not depend on the parser's weights.
//!
//! `nsubj(Ann) saw obj(det(the) dogs/NNS) | nsubj(they) ran` is two sentences. A word's tag is inferred from its
//! spelling and relation unless `/TAG` specifies it; `=lemma` and `:entity` may precede `/TAG`.

use crate::document::{Depth, Document, Pos, Pronoun, Relation, Sentence, Span, Tag, Token};

/// Parses `trees` into a document with noun phrases.
pub(crate) fn parse_bracketed_trees(trees: &str) -> Document {
    let mut document = Document::default();
    document.depth = Depth::Trees;
    for tree in trees.split('|') {
        let (first, start) = (document.tokens.len(), document.text.len());
        let tree = tree.replace(')', " ) ").replace('(', "( ");
        read_node(&mut document, &mut tree.split_whitespace(), Relation::Root);
        let span = Span::new(start, document.text.trim_end().len());
        document.sentences.push(Sentence { span, tokens: first..document.tokens.len() });
    }
    document.build_dependent_index();
    document.phrases = super::find_noun_phrases(&document);
    document
}

fn read_node<'a>(document: &mut Document, items: &mut impl Iterator<Item = &'a str>, relation: Relation) -> usize {
    let (mut head, mut dependents) = (None, Vec::new());
    while let Some(item) = items.next().filter(|&item| item != ")") {
        match item.strip_suffix('(') {
            Some(relation) => dependents.push(read_node(document, items, relation.parse().unwrap())),
            None => assert!(
                head.replace(push_word(document, item, relation)).is_none(),
                "expected one head per node, found a second: {item}"
            ),
        }
    }
    let head = head.expect("every node has a word");
    dependents.into_iter().for_each(|dependent| document.tokens[dependent].head = head as u32);
    head
}

fn push_word(document: &mut Document, item: &str, relation: Relation) -> usize {
    let split =
        |text: &'_ str, delimiter| text.split_once(delimiter).map(|(rest, value)| (rest.to_owned(), value.to_owned()));
    let (item, tag) = split(item, '/').map_or((item.to_owned(), None), |(rest, tag)| (rest, Some(tag)));
    let (item, entity) = split(&item, ':').unwrap_or((item, "none".to_owned()));
    let (form, lemma) = split(&item, '=').unwrap_or((item.clone(), item.to_lowercase()));
    let tag = tag.map_or_else(|| infer_default_tag(&form, relation), |tag| tag.parse().unwrap());
    let index = document.tokens.len();
    let token = Token {
        span: Span::new(document.text.len(), document.text.len() + form.len()),
        sentence: document.sentences.len() as u32,
        lower: document.words.intern(&form.to_lowercase()),
        lemma: document.words.intern(&lemma),
        pos: if relation == Relation::Punct { Pos::Punct } else { to_universal_pos(tag) },
        tag,
        entity: entity.parse().unwrap(),
        head: index as u32,
        relation,
    };
    document.tokens.push(token);
    document.text.extend([&form, " "]);
    index
}

fn infer_default_tag(form: &str, relation: Relation) -> Tag {
    let is_pronoun = Pronoun::from_english(&form.to_lowercase()).is_some();
    match relation.to_universal() {
        _ if is_pronoun && relation == Relation::NmodPoss => Tag::PrpPossessive,
        _ if is_pronoun => Tag::Prp,
        _ if form == "'s" => Tag::Pos,
        _ if form == "[" => Tag::OpenBracket,
        _ if form == "]" => Tag::CloseBracket,
        _ if form.starts_with(char::is_uppercase) => Tag::Nnp,
        Relation::Nsubj | Relation::Obj | Relation::Iobj | Relation::Obl | Relation::Nmod => Tag::Nn,
        Relation::Compound | Relation::Appos => Tag::Nn,
        Relation::Det => Tag::Dt,
        Relation::Amod => Tag::Jj,
        Relation::Case | Relation::Mark => Tag::In,
        Relation::Cc | Relation::Advmod | Relation::Punct | Relation::Expl => Tag::Other,
        _ => Tag::Vb,
    }
}

fn to_universal_pos(tag: Tag) -> Pos {
    match tag {
        Tag::Nn | Tag::Nns => Pos::Noun,
        Tag::Nnp | Tag::Nnps => Pos::Propn,
        Tag::Prp | Tag::PrpPossessive | Tag::Wp => Pos::Pron,
        Tag::Vb | Tag::Vbn => Pos::Verb,
        Tag::Cd => Pos::Num,
        Tag::Dt => Pos::Det,
        Tag::Jj => Pos::Adj,
        Tag::In => Pos::Adp,
        _ => Pos::X,
    }
}
