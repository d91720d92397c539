//! Classes of predicates that take an expletive *it* in the same way, so that a model generalises to unseen members.

/// The semantic class of the predicate of an anticipatory *it*.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PredicateClass {
    Other,
    /// *It is hard to*.
    Judgement,
    /// *It is likely that*.
    Truth,
    /// *It is a pity that*.
    Noun,
    /// *It is believed that*.
    Report,
    /// *It seems that*.
    Appearance,
    /// *It helps to*.
    Effect,
}

impl PredicateClass {
    #[rustfmt::skip]
    pub(super) fn from_lemma(lemma: &str) -> Self {
        match lemma {
            "necessary" | "possible" | "impossible" | "important" | "good" | "better" | "best" | "bad" | "worse"
            | "useful" | "advisable" | "convenient" | "sufficient" | "easy" | "hard" | "difficult" | "tough"
            | "desirable" | "legal" | "illegal" | "essential" | "nice" | "great" | "wonderful" | "helpful" | "crucial"
            | "vital" | "critical" | "imperative" | "wise" | "safe" | "fair" | "unfair" | "reasonable"
            | "unreasonable" | "appropriate" | "inappropriate" | "acceptable" | "okay" | "ok" | "fine" | "normal"
            | "natural" | "common" | "rare" | "unusual" | "customary" | "usual" | "typical" | "interesting" | "fun"
            | "funny" | "strange" | "odd" | "weird" | "sad" | "unfortunate" | "fortunate" | "lucky" | "amazing"
            | "surprising" | "remarkable" | "wrong" | "right" | "silly" | "stupid" | "foolish" | "dangerous" | "risky"
            | "painful" | "tempting" | "refreshing" | "cheap" | "expensive" | "simple" | "preferable" | "mandatory"
            | "pointless" | "useless" | "worthwhile" | "worth" | "rude" | "polite" | "cool" | "awesome" | "exciting"
            | "frustrating" | "annoying" | "disappointing" | "embarrassing" | "ridiculous" | "absurd" | "ironic"
            | "feasible" | "practical" | "prudent" | "smart" | "late" | "early" | "enough" | "noteworthy"
            | "troubling" | "disturbing" => Self::Judgement,
            "clear" | "unclear" | "obvious" | "evident" | "apparent" | "likely" | "unlikely" | "probable" | "certain"
            | "uncertain" | "true" | "doubtful" | "plain" | "conceivable" | "plausible" | "inevitable" | "unknown"
            | "understandable" => Self::Truth,
            "pleasure" | "honor" | "honour" | "privilege" | "shame" | "pity" | "idea" | "mistake" | "duty" | "job"
            | "responsibility" | "wonder" | "fact" | "sense" | "relief" | "joy" | "coincidence"
            | "secret" | "miracle" | "goal" | "intention" | "belief" | "understanding" | "policy"
            | "practice" | "custom" | "fault" | "accident" => Self::Noun,
            "believe" | "think" | "know" | "say" | "report" | "estimate" | "expect" | "hope" | "assume" | "suppose"
            | "suggest" | "recommend" | "note" | "announce" | "argue" | "claim" | "agree" | "decide" | "acknowledge"
            | "recognize" | "anticipate" | "reveal" | "show" | "find" | "prove" | "allege" | "rumor" | "understand"
            | "state" | "determine" | "discover" | "conclude" | "require" => Self::Report,
            "seem" | "appear" | "turn" | "happen" | "occur" | "follow" | "look" | "sound" | "feel"
            => Self::Appearance,
            "take" | "cost" | "help" | "hurt" | "pay" | "matter" | "depend" | "bother" | "surprise" | "amaze"
            | "strike" | "suck" | "sadden" | "please" | "annoy" | "worry" | "behoove" => Self::Effect,
            _ => Self::Other,
        }
    }
}
