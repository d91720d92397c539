//! Merging the groups of items that are not independent of each other.

use rustc_hash::FxHashMap;

use super::content::find_first_copies;
use super::outcomes::Item;
use crate::corpus::Record;

/// A union-find structure over indices. The root of each set is its smallest index.
pub(super) struct DisjointSets {
    parents: Vec<usize>,
}

impl DisjointSets {
    pub(super) fn new(count: usize) -> Self {
        Self { parents: (0..count).collect() }
    }

    pub(super) fn find_root(&mut self, mut index: usize) -> usize {
        while self.parents[index] != index {
            self.parents[index] = self.parents[self.parents[index]];
            index = self.parents[index];
        }
        index
    }

    pub(super) fn merge_sets(&mut self, left: usize, right: usize) {
        let (left, right) = (self.find_root(left), self.find_root(right));
        self.parents[left.max(right)] = left.min(right);
    }
}

/// The documents of a run that are copies of each other.
pub(crate) struct DuplicateGroups {
    /// For the id of each document that has a copy, the index of the first copy.
    first_copies: FxHashMap<String, usize>,
}

impl DuplicateGroups {
    pub(crate) fn from_records(records: &[Record]) -> Self {
        let copies = find_first_copies(records).into_iter().enumerate().filter(|(index, first)| index != first);
        let entries = copies.flat_map(|(index, first)| {
            [index, first].map(|record_index| (records[record_index].source.id.clone(), first))
        });
        Self { first_copies: entries.collect() }
    }

    /// Returns a note for the user, if there are copies.
    pub(crate) fn describe(&self) -> Option<String> {
        let document_count = self.first_copies.len();
        (document_count > 0).then(|| {
            format!("{document_count} documents share their text with another. Copies of a text are one group in the statistics.")
        })
    }

    /// Merges the groups of the `items` that belong to copies of one text. An item belongs to the document that its
    /// group names, and to the document that its id names, as `ID` or `ID#SUFFIX`.
    pub(crate) fn merge_groups(&self, items: &mut [Item]) {
        if self.first_copies.is_empty() {
            return;
        }
        let mut sets = DisjointSets::new(items.len());
        let (mut first_by_group, mut first_by_text) = (FxHashMap::default(), FxHashMap::default());
        for (index, Item { id, group }) in items.iter().enumerate() {
            if let Some(group) = group {
                sets.merge_sets(index, *first_by_group.entry(group).or_insert(index));
            }
            let names = [Some(id.as_str()), id.rsplit_once('#').map(|(prefix, _)| prefix), group.as_deref()];
            for text in names.into_iter().flatten().filter_map(|name| self.first_copies.get(name)) {
                sets.merge_sets(index, *first_by_text.entry(text).or_insert(index));
            }
        }
        for index in 0..items.len() {
            let root = sets.find_root(index);
            if root != index {
                let Item { id, group } = &mut items[root];
                items[index].group = Some(group.get_or_insert_with(|| id.clone()).clone());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merge_groups_joins_copies_and_keeps_existing_groups() {
        let texts =
            [("a", "Café open."), ("b", "CAFE\u{301}\n open."), ("c", "Rain."), ("d", "Snow."), ("e", "Café open.")];
        let duplicates = DuplicateGroups::from_records(&texts.map(|(id, text)| Record::new(id, text)));
        let items =
            [("a", None), ("b", Some("topic")), ("c", Some("topic")), ("d", None), ("e#1", None), ("q", Some("e"))];
        let mut items = items.map(|(id, group)| Item { id: id.into(), group: group.map(Into::into) });
        duplicates.merge_groups(&mut items);
        let expected = [Some("a"), Some("a"), Some("a"), None, Some("a"), Some("a")];
        assert_eq!(items.each_ref().map(|item| item.group.as_deref()), expected);
    }
}
