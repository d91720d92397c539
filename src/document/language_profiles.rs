//! The table of per-language data. A language without a row has the general profile.

/// The configuration data of one language.
pub(crate) struct LanguageProfile {
    /// The ISO 639-1 code, or the ISO 639-3 code of a language that has no two-letter code.
    pub code: &'static str,
    /// The name of the built-in resolver.
    pub default_resolver: Option<&'static str>,
    /// The values of the `stemmer` setting. The first is the default.
    pub stemmers: &'static [&'static str],
    /// The lower-case third-person pronouns, separated by spaces, of a language that has no built-in analyser.
    pub pronouns: &'static str,
    /// Whether words are separated by spaces.
    pub uses_spaces: bool,
    /// Whether an apostrophe ends an elided word, as in French *l'eau*.
    pub has_elision: bool,
}

type Profile = LanguageProfile;

const GENERAL_PROFILE: Profile = Profile {
    code: "",
    default_resolver: None,
    stemmers: &["none"],
    pronouns: "",
    uses_spaces: true,
    has_elision: false,
};

const fn build_row(code: &'static str, stemmers: &'static [&'static str], pronouns: &'static str) -> Profile {
    Profile { code, stemmers, pronouns, ..GENERAL_PROFILE }
}

const fn build_unspaced_row(code: &'static str, pronouns: &'static str) -> Profile {
    Profile { code, pronouns, uses_spaces: false, ..GENERAL_PROFILE }
}

/// Sorted by code.
#[rustfmt::skip]
static PROFILES: &[Profile] = &[
    build_row("ar", &["arabic", "none"], ""),
    build_row("az", &["azerbaijani", "none"], ""),
    build_unspaced_row("bo", ""),
    Profile { has_elision: true, ..build_row("ca", &["catalan", "none"], "ell ella ells elles el la els les l' lo los li ho seu seva seus seves llur llurs") },
    build_row("cs", &["czech", "none"], "on ona ono oni ony ho jeho jej něj něho mu jemu němu něm jím ním ji jí ni ní ně jich nich jim nim jimi nimi její jejího jejímu jejím jejích jejími jejich"),
    build_row("cu", &["none"], "и ѥго его ѥмоу емоу ѥи еи ѭ ѩ ѥѩ еѩ ихъ имъ имь ими него немоу немь неи нѭ нѩ нихъ нимъ нимь ними онъ она оно они"),
    build_row("da", &["danish", "none"], "han ham hans hun hende hendes den dens det dets de dem deres sin sit sine"),
    build_row("de", &["german", "none"], "er sie es ihn ihm ihr ihnen sein seine seinem seinen seiner seines ihre ihrem ihren ihrer ihres"),
    build_row("el", &["greek", "none"], "αυτός αυτή αυτό αυτοί αυτές αυτά αυτόν αυτήν αυτού αυτής αυτών αυτούς τον την το του της τους τις τα"),
    Profile { default_resolver: Some("fast"), ..build_row("en", &["porter", "porter2"], "") },
    build_row("eo", &["esperanto", "none"], "li ŝi ĝi ili lin ŝin ĝin ilin lia ŝia ĝia ilia"),
    build_row("es", &["spanish", "none"], "él ella ello ellos ellas lo la los las le les su sus suyo suya suyos suyas"),
    build_row("et", &["estonian", "none"], "tema ta teda talle tal temaga nemad nad nende neid neile neil"),
    build_row("eu", &["basque", "none"], ""),
    build_row("fa", &["persian", "none"], "او وی آن آنها آنان ایشان"),
    build_row("fi", &["finnish", "none"], "hän hänen häntä hänet hänelle hänellä hänestä he heidän heitä heidät heille heillä se sen sitä ne niiden niitä"),
    Profile { has_elision: true, ..build_row("fr", &["french", "none"], "il elle ils elles le la les l' lui eux leur leurs son sa ses") },
    build_row("ga", &["irish", "none"], "sé sí siad é í iad"),
    build_row("grc", &["none"], "αὐτός αὐτὸς αὐτοῦ αὐτῷ αὐτόν αὐτὸν αὐτή αὐτὴ αὐτῆς αὐτῇ αὐτήν αὐτὴν αὐτό αὐτὸ αὐτοί αὐτοὶ αὐτῶν αὐτοῖς αὐτούς αὐτοὺς αὐταῖς αὐτάς αὐτὰς αὐτά αὐτὰ"),
    build_row("hbo", &["none"], "הוא היא הם המה הן הנה ו ה ם ן הו"),
    build_row("he", &["none"], "הוא היא הם הן אותו אותה אותם אותן שלו שלה שלהם שלהן לו לה להם להן"),
    build_row("hi", &["hindi", "none"], "वह वे वो यह ये उस उन उसने उसे उसको उसका उसकी उसके उससे उन्होंने उन्हें उनको उनका उनकी उनके उनसे इसे इसका इसकी इसके"),
    build_row("hu", &["hungarian", "none"], "ő ők őt őket neki nekik vele velük tőle tőlük róla róluk hozzá hozzájuk övé azt annak"),
    build_row("hy", &["armenian", "none"], ""),
    build_row("id", &["indonesian", "none"], "dia ia beliau mereka"),
    Profile { has_elision: true, ..build_row("it", &["italian", "none"], "lui lei egli ella esso essa essi esse loro lo la li le gli l' suo sua suoi sue") },
    // Japanese tokens are compared in dictionary form, so they need no stemmer.
    Profile { default_resolver: Some("japanese"), ..build_unspaced_row("ja", "") },
    build_unspaced_row("km", ""),
    build_row("ko", &["none"], "그 그는 그가 그를 그의 그에게 그녀 그녀는 그녀가 그녀를 그녀의 그녀에게 그들 그들은 그들이 그들을 그들의 그들에게 그것 그것은 그것이 그것을"),
    build_row("la", &["none"], "is ea id eius ei eum eam eo eae eorum earum eis iis eos eas ille illa illud illius illi illum illam illo"),
    build_unspaced_row("lo", ""),
    build_row("lt", &["lithuanian", "none"], "jis ji jie jos jo jam jai jį ją juo ja jame joje jų jiems joms juos jas jais jomis"),
    build_unspaced_row("my", ""),
    build_row("nb", &["norwegian", "none"], NORWEGIAN_PRONOUNS),
    build_row("ne", &["nepali", "none"], ""),
    build_row("nl", &["dutch", "none"], "hij zij ze het hem haar hen hun zijn z'n"),
    build_row("nn", &["norwegian", "none"], NORWEGIAN_PRONOUNS),
    build_row("no", &["norwegian", "none"], NORWEGIAN_PRONOUNS),
    build_row("pl", &["polish", "none"], "on ona ono oni one go jego niego mu jemu niemu nim ją nią jej niej je nie ich nich im nimi"),
    build_row("pt", &["portuguese", "none"], "ele ela eles elas o a os as lhe lhes dele dela deles delas seu sua seus suas"),
    build_row("ro", &["romanian", "none"], "el ea ei ele îl o îi le lui lor său sa săi sale"),
    Profile { default_resolver: Some("russian"), ..build_row("ru", &["russian", "none"], "") },
    build_row("sr", &["serbian", "none"], ""),
    build_row("st", &["sesotho", "none"], ""),
    build_row("sv", &["swedish", "none"], "han honom hans hon henne hennes den det dess de dem deras sin sitt sina"),
    build_row("ta", &["tamil", "none"], ""),
    build_unspaced_row("th", ""),
    build_row("tr", &["turkish", "none"], "o onu ona onda ondan onun onunla onlar onları onlara onlarda onlardan onların onlarla"),
    build_row("uk", &["ukrainian", "none"], "він вона воно вони його нього йому ньому ним її неї їй ній нею їх них їм ними"),
    build_row("yi", &["yiddish", "none"], ""),
    build_unspaced_row("zh", "他 她 它 他们 她们 它们 他們 她們 它們 其"),
];

const NORWEGIAN_PRONOUNS: &str =
    "han ham hans hun ho henne hennes hennar den dens det dets de dei dem deres deira sin si sitt sine";

/// Returns the row for `code`, or the general profile if there is none.
pub(super) fn find_profile(code: &str) -> &'static LanguageProfile {
    PROFILES.binary_search_by_key(&code, |profile| profile.code).map_or(&GENERAL_PROFILE, |index| &PROFILES[index])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn profiles_are_sorted_by_canonical_code_and_name_existing_stemmers() {
        assert!(PROFILES.is_sorted_by(|lhs, rhs| lhs.code < rhs.code));
        for profile in PROFILES {
            let language: isolang::Language = profile.code.parse().unwrap();
            assert_eq!(language.to_639_1().unwrap_or(language.to_639_3()), profile.code);
            for name in profile.stemmers.iter().filter(|name| !["none", "porter2"].contains(name)) {
                assert!(frostem::Algorithm::from_name(name).is_ok(), "{name}");
            }
        }
    }
}
