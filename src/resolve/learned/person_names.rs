//! Constraints from person names. Training documents are short, so the network does not learn the cost of one error in
//! a novel, where it merges two characters or splits one for hundreds of pages.

use rustc_hash::FxHashMap;

use super::entities::EntityClusters;
use super::markable::{Markable, Markables, MentionClass};
use crate::document::{EntityType, Gender, Number};

fn is_person_name(markable: &Markable) -> bool {
    markable.class == MentionClass::Name
        && markable.phrase.entity == EntityType::Person
        && markable.phrase.number != Number::Plural
}

/// Returns whether `anaphor` is a person name that is incompatible with the name of the cluster of `candidate`.
pub(super) fn has_name_conflict(
    markables: &Markables,
    entities: &EntityClusters,
    anaphor: usize,
    candidate: usize,
) -> bool {
    let anaphor_name = &markables.all[anaphor];
    let Some(name) = entities.get_cluster(candidate).name.map(|name| &markables.all[name as usize]) else {
        return false;
    };
    // A sentence may give one person two names: "Samuel Clemens, known as Mark Twain".
    if !is_person_name(anaphor_name) || !is_person_name(name) || anaphor_name.sentence == name.sentence {
        return false;
    }
    let (words, cluster_words) = (markables.get_content_words(anaphor_name).0, markables.get_content_words(name).1);
    let shares_words = words.iter().any(|word| cluster_words.contains(word))
        || anaphor_name.initials != 0 && anaphor_name.initials == name.initials;
    !shares_words
        || anaphor_name.title.zip(name.title).is_some_and(|(anaphor_name, cluster_title)| anaphor_name != cluster_title)
}

/// Returns pairs of mentions, the later one first, that link clusters with the same most frequent person name.
pub(super) fn find_same_name_links(markables: &Markables, entities: &EntityClusters) -> Vec<(usize, usize)> {
    let names = || markables.all.iter().enumerate().filter(|(_, markable)| is_person_name(markable));
    let mut name_counts = FxHashMap::<(u32, u64), usize>::default();
    let mut most_frequent = FxHashMap::<u32, (usize, usize)>::default();
    for (mention, markable) in names() {
        let cluster = entities.cluster_ids[mention];
        let count = name_counts.entry((cluster, markable.base_text)).and_modify(|count| *count += 1).or_insert(1);
        let best = most_frequent.entry(cluster).or_insert((0, mention));
        if *count > best.0 {
            *best = (*count, mention);
        }
    }
    let mut mention_by_name = FxHashMap::default();
    let representatives = names().filter(|&(mention, _)| most_frequent[&entities.cluster_ids[mention]].1 == mention);
    let join = |(mention, markable): (usize, &Markable)| {
        let earlier = mention_by_name.insert(markable.base_text, mention)?;
        let genders = [mention, earlier].map(|mention| entities.get_cluster(mention).gender);
        (genders[0] == genders[1] || genders.contains(&Gender::Unknown)).then_some((mention, earlier))
    };
    representatives.filter_map(join).collect()
}
