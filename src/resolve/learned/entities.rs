//! The clusters built so far, and their aggregated attributes.

use super::markable::{Markable, MentionClass};
use crate::document::{EntityType, Gender, Number, Role};

/// The number of descriptions stored per cluster for matching: the first one and the most recent others.
const MAX_DESCRIPTION_COUNT: usize = 3;

/// The aggregated attributes of one cluster of mentions.
#[derive(Clone, Copy)]
pub(super) struct EntityCluster {
    pub size: u32,
    pub latest: u32,
    pub latest_sentence: u32,
    /// A bit mask of the [`MentionClass`]es of its mentions.
    classes: u32,
    pub gender: Gender,
    pub number: Number,
    pub kind: EntityType,
    /// The indices of non-pronominal mentions with distinct base texts.
    pub descriptions: [Option<u32>; MAX_DESCRIPTION_COUNT],
    /// The index of the mention with the longest name.
    pub name: Option<u32>,
    /// The sum of the mention weights at the latest mention, halved for each sentence (after Lappin and Leass).
    salience: f32,
}

impl EntityCluster {
    pub(super) fn compute_salience(&self, sentence: u32) -> f32 {
        self.salience / (1 << sentence.saturating_sub(self.latest_sentence).min(20)) as f32
    }

    /// Returns a bit mask of the cluster's personal pronouns, with *he* and *she* swapped if `mirrored`.
    pub(super) fn compute_pronoun_mask(&self, mirrored: bool) -> u64 {
        let [first_class, second_class] =
            if mirrored { [MentionClass::She, MentionClass::He] } else { [MentionClass::He, MentionClass::She] };
        let classes = [
            MentionClass::I,
            MentionClass::We,
            MentionClass::You,
            first_class,
            second_class,
            MentionClass::It,
            MentionClass::They,
        ];
        classes.into_iter().fold(0, |bits, class| 2 * bits + u64::from(self.has_class(class)))
    }

    pub(super) fn has_class(&self, class: MentionClass) -> bool {
        self.classes >> class as u32 & 1 == 1
    }
}

/// The clusters of the mentions that have been resolved.
#[derive(Default)]
pub(super) struct EntityClusters {
    /// The cluster index of each mention.
    pub cluster_ids: Vec<u32>,
    clusters: Vec<EntityCluster>,
}

impl EntityClusters {
    pub(super) fn get_cluster(&self, mention: usize) -> &EntityCluster {
        &self.clusters[self.cluster_ids[mention] as usize]
    }

    /// Adds the next of `markables` to the cluster of `antecedent`, or to a new cluster if it is `None`.
    pub(super) fn add_mention(&mut self, markables: &[Markable], antecedent: Option<usize>) {
        let index = self.cluster_ids.len() as u32;
        let Markable { phrase, class, sentence, apposition, .. } = markables[index as usize];
        let cluster_id = antecedent.map_or(self.clusters.len() as u32, |antecedent| self.cluster_ids[antecedent]);
        self.cluster_ids.push(cluster_id);
        if antecedent.is_none() {
            self.clusters.push(EntityCluster {
                size: 0,
                latest: index,
                latest_sentence: sentence,
                classes: 0,
                gender: Gender::Unknown,
                number: phrase.number,
                kind: EntityType::None,
                descriptions: [None; MAX_DESCRIPTION_COUNT],
                name: None,
                salience: 0.0,
            });
        }
        let entity = &mut self.clusters[cluster_id as usize];
        entity.salience = entity.compute_salience(sentence) + if phrase.role == Role::Subject { 2.0 } else { 1.0 };
        (entity.size, entity.latest, entity.latest_sentence) = (entity.size + 1, index, sentence);
        entity.classes |= 1 << class as u32;
        // A pronoun is better evidence than a name or a noun.
        let is_third_person = class.is_third_person();
        if phrase.gender != Gender::Unknown && (is_third_person || entity.gender == Gender::Unknown) {
            entity.gender = phrase.gender;
        }
        if is_third_person || entity.number == Number::Unknown {
            entity.number = phrase.number;
        }
        if class.is_pronoun() {
            return;
        }
        if entity.kind == EntityType::None {
            entity.kind = phrase.entity;
        }
        let is_new = |known: &Option<u32>| {
            known.is_none_or(|known| markables[known as usize].base_text != markables[index as usize].base_text)
        };
        if entity.descriptions.iter().all(is_new) {
            let insert_index = usize::from(entity.descriptions[0].is_some());
            entity.descriptions[insert_index..].rotate_right(1);
            entity.descriptions[insert_index] = Some(index);
        }
        let length = |name: u32| markables[name as usize].phrase.base.len();
        let name = [Some(index), apposition]
            .into_iter()
            .flatten()
            .find(|&name| markables[name as usize].class == MentionClass::Name);
        if name.map(length) > entity.name.map(length) {
            entity.name = name;
        }
    }
}
