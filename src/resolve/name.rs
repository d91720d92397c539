//! The syntax of a resolver's name: `NAME[:OPTION]`, `MODEL_PATH[:OPTION]` or `BASE+events[:MODEL_PATH]`.

use std::path::Path;

const EVENTS_SUFFIX: &str = "events";

/// A parsed value of `--resolver`.
#[derive(Debug, PartialEq)]
pub(super) struct ResolverName<'a> {
    pub origin: ResolverOrigin<'a>,
    /// The text after the colon that follows the name or the path.
    pub option: Option<&'a str>,
}

/// The part of a name that precedes the option.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ResolverOrigin<'a> {
    Registered(&'a str),
    ModelFile(&'a Path),
    /// The resolver named `base`, with links to events added.
    WithEvents {
        base: &'a str,
    },
}

impl<'a> ResolverName<'a> {
    /// Returns `None` if `text` starts with neither a name that `is_registered` accepts nor the path of a model file.
    pub(super) fn parse(text: &'a str, is_registered: impl Fn(&str) -> bool) -> Option<Self> {
        // The rest of a `cmd:` name is the command line, even if it contains `+`.
        let (base, suffix) = text.rsplit_once('+').filter(|_| !text.starts_with("cmd:")).unwrap_or(("none", text));
        if let (EVENTS_SUFFIX, option) = split_option(suffix) {
            return Some(Self { origin: ResolverOrigin::WithEvents { base }, option });
        }
        let (name, option) = split_option(text);
        if is_registered(name) {
            return Some(Self { origin: ResolverOrigin::Registered(name), option });
        }
        // A path may contain colons, so the longest prefix that is an existing file is used.
        let colon_splits = text.rmatch_indices(':').map(|(offset, _)| (&text[..offset], Some(&text[offset + 1..])));
        let mut splits = std::iter::once((text, None)).chain(colon_splits);
        let existing = splits.clone().find(|(path, _)| Path::new(path).is_file());
        let (path, option) = existing.or_else(|| splits.find(|(path, _)| path.ends_with(".bin")))?;
        Some(Self { origin: ResolverOrigin::ModelFile(Path::new(path)), option })
    }
}

fn split_option(text: &str) -> (&str, Option<&str>) {
    text.split_once(':').map_or((text, None), |(name, option)| (name, Some(option)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_name(text: &str) -> Option<(ResolverOrigin<'_>, Option<&str>)> {
        let name = ResolverName::parse(text, |name| ["fast", "cmd", "russian"].contains(&name))?;
        Some((name.origin, name.option))
    }

    #[test]
    fn parse_each_form_separates_origin_and_option() {
        for (text, origin, option) in [
            ("fast", ResolverOrigin::Registered("fast"), None),
            (
                "russian:point=B:terms=C:/a+b.txt",
                ResolverOrigin::Registered("russian"),
                Some("point=B:terms=C:/a+b.txt"),
            ),
            ("cmd:run a+events", ResolverOrigin::Registered("cmd"), Some("run a+events")),
            ("C:/m.bin:0.5", ResolverOrigin::ModelFile(Path::new("C:/m.bin")), Some("0.5")),
            ("events", ResolverOrigin::WithEvents { base: "none" }, None),
            ("m.bin:0.5+events:e.bin", ResolverOrigin::WithEvents { base: "m.bin:0.5" }, Some("e.bin")),
        ] {
            assert_eq!(parse_name(text), Some((origin, option)), "{text}");
        }
    }

    #[test]
    fn parse_unknown_name_returns_none() {
        assert_eq!(parse_name("bart:0.5"), None);
    }
}
