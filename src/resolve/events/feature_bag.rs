//! Feature groups, and the container for features that share a value.

/// A group of features that can be ablated as a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum EventFeatureGroup {
    /// Words, tags, distance, and the WordNet relation between the noun and the verb.
    Flat,
    /// Fragments of the trees around the anaphor and the verb, and of the path between them.
    Tree,
    /// Agreement of the anaphor and the verb in agent, patient, time and location.
    Roles,
    /// Fragments of the trees with a node for each semantic role.
    Expanded,
}

impl EventFeatureGroup {
    pub(crate) const ALL: &[Self] = &[Self::Flat, Self::Tree, Self::Roles, Self::Expanded];
}

/// Hashed features that share one value.
pub(crate) struct EventFeatureBag {
    /// The groups that must all be enabled for these features to be used.
    pub groups: &'static [EventFeatureGroup],
    pub value: f32,
    pub features: Vec<u64>,
}
