//! The antecedent indicators and their weights.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};
use strum::{Display, EnumCount, EnumString, IntoStaticStr, VariantArray};

use super::Version;
use crate::resolve::Factor;

/// A Boolean feature of a candidate. Its name is that of its [`Factor`] in explanations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumCount, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Indicator {
    /// The candidate is the first noun phrase of its sentence.
    FirstNounPhrase,
    /// The candidate is the object of a verb such as *discuss* or *examine*.
    IndicatingVerb,
    /// The candidate is mentioned once more nearby.
    RepeatedOnce,
    /// The candidate is mentioned at least twice more nearby.
    RepeatedOften,
    /// The candidate has the same role and the same verb as the pronoun.
    Collocation,
    /// The candidate is the object of the first verb in *press the key and release it*.
    ImmediateReference,
    /// The candidate is a technical term or keyword of the text.
    Term,
    /// The candidate is not definite.
    Indefinite,
    /// The candidate follows a preposition.
    Prepositional,
    /// The candidate is in the pronoun's sentence.
    SameSentence,
    /// The candidate is in the previous sentence.
    OneSentenceBack,
    /// The candidate is two sentences before the pronoun.
    TwoSentencesBack,
    /// The candidate is three sentences before the pronoun.
    ThreeSentencesBack,
    /// The candidate is a pronoun.
    BoostPronoun,
    /// The candidate has the pronoun's grammatical role.
    Parallelism,
    /// The candidate is one of the text's three most frequent candidates.
    FrequentCandidate,
    /// The candidate satisfies the selectional preference of the pronoun's verb or noun.
    SelectionalPreference,
}

impl Indicator {
    /// All indicators, in declaration order.
    pub const ALL: &[Self] = Self::VARIANTS;
}

/// A bit set of the indicators that apply to one candidate.
#[derive(Clone, Copy, Default)]
pub(super) struct IndicatorSet(u32);

impl IndicatorSet {
    pub(super) fn with_indicator(self, indicator: Indicator, applies: bool) -> Self {
        Self(self.0 | u32::from(applies) << indicator as u32)
    }

    pub(super) fn contains(self, indicator: Indicator) -> bool {
        self.0 >> indicator as u32 & 1 == 1
    }
}

/// The weights, indexed by [`Indicator`]. A weight of zero, the default, disables an indicator.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct IndicatorWeights([f32; Indicator::COUNT]);

impl IndicatorWeights {
    /// Returns the original weights of `version`.
    pub fn from_version(version: Version) -> Self {
        use Indicator::*;
        Self(std::array::from_fn(|index| match Indicator::ALL[index] {
            RepeatedOften | Collocation | ImmediateReference | SameSentence => 2.0,
            FirstNounPhrase | IndicatingVerb | RepeatedOnce | Term | OneSentenceBack => 1.0,
            Indefinite | Prepositional => -1.0,
            TwoSentencesBack if version == Version::Mars98 => -1.0,
            ThreeSentencesBack if version >= Version::Mars02 => -1.0,
            BoostPronoun | Parallelism | FrequentCandidate if version >= Version::Mars02 => 1.0,
            SelectionalPreference if version >= Version::Mars06 => 1.0,
            _ => 0.0,
        }))
    }

    pub(super) fn iter_factors(&self, active_indicators: IndicatorSet) -> impl Iterator<Item = Factor> + Clone {
        let indicators = Indicator::ALL.iter().filter(move |&&indicator| active_indicators.contains(indicator));
        indicators.map(|&indicator| Factor { name: indicator.into(), value: 1.0, weight: self[indicator] })
    }
}

impl Index<Indicator> for IndicatorWeights {
    type Output = f32;

    fn index(&self, indicator: Indicator) -> &f32 {
        &self.0[indicator as usize]
    }
}

impl IndexMut<Indicator> for IndicatorWeights {
    fn index_mut(&mut self, indicator: Indicator) -> &mut f32 {
        &mut self.0[indicator as usize]
    }
}
