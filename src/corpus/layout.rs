//! Inference of splits and classes from the names of a dataset's directories and files.

use std::collections::{BTreeMap, BTreeSet};

use super::split::normalize_split_name;

/// The split and label inferred from the path of a file.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct PathMetadata<'a> {
    pub split: Option<String>,
    pub label: Option<&'a str>,
}

/// Interprets `names`, which are relative paths without extensions. If `has_class_directories`, a directory that is not
/// a split is a class, as in `train/sport/7` and `sport/train/7`.
///
/// Whether a name is a split depends on its siblings: `testing` is a split beside `training`, and a class beside `design`.
pub(super) fn infer_path_metadata<'a>(names: &[&'a str], has_class_directories: bool) -> Vec<PathMetadata<'a>> {
    let paths: Vec<Vec<&str>> = names.iter().map(|name| name.split('/').collect()).collect();
    let is_shared = |&depth: &usize| paths.iter().all(|path| depth + 1 < path.len() && path[depth] == paths[0][depth]);
    let shared_depth = (0..paths.first().map_or(0, Vec::len)).take_while(is_shared).count();
    let levels = (0..shared_depth + 2).map(|depth| (depth, find_splits(&paths, depth, has_class_directories)));
    let split_level = levels.into_iter().find(|(_, splits)| !splits.is_empty());

    let infer = |path: &Vec<&'a str>| {
        let split = split_level.as_ref().and_then(|(depth, splits)| Some((*depth, splits.get(path.get(*depth)?)?)));
        let mut class_depths = (0..path.len() - 1).filter(|&depth| split.is_none_or(|(level, _)| level != depth));
        // A directory that wraps the whole dataset, as an unpacked archive has, is a class only if nothing else is.
        let label_depth = class_depths.clone().find(|&depth| depth >= shared_depth).or_else(|| class_depths.next());
        PathMetadata {
            split: split.map(|(_, name)| name.clone()),
            label: label_depth.filter(|_| has_class_directories).map(|depth| path[depth]),
        }
    };
    paths.iter().map(infer).collect()
}

/// Maps each path component at `depth` that names a split to its normalised split name.
fn find_splits<'a>(paths: &[Vec<&'a str>], depth: usize, has_class_directories: bool) -> BTreeMap<&'a str, String> {
    // The name of a text file is an id, unless all the names at its depth are files that name a split.
    let are_text_files = has_class_directories && paths.iter().all(|path| path.len() <= depth + 1);
    let min_length = depth + 1 + usize::from(has_class_directories && !are_text_files);
    let mut has_subdirectories = BTreeMap::<&str, bool>::new();
    for path in paths.iter().filter(|path| path.len() >= min_length) {
        *has_subdirectories.entry(path[depth]).or_default() |= path.len() > depth + 2;
    }
    let mut candidates: BTreeMap<&str, SplitName> =
        has_subdirectories.keys().filter_map(|&name| Some((name, SplitName::parse(name)?))).collect();
    let has_other_names = candidates.len() < has_subdirectories.len();
    let distinct_splits: BTreeSet<String> = candidates.values().map(|name| name.split.clone()).collect();
    let (has_train, has_several) = (distinct_splits.contains("train"), distinct_splits.len() > 1);
    let has_common_stem = candidates.values().map(|name| &name.stem).collect::<BTreeSet<_>>().len() == 1;
    let are_nested = candidates.keys().all(|name| has_subdirectories[name]);
    let has_short_name = |split: &str| candidates.values().any(|name| name.is_short && name.split == split);

    let are_all_splits = if are_text_files {
        !has_other_names && has_train && has_several && has_common_stem
    } else if has_class_directories && !are_nested {
        // These directories contain documents, so they could be classes.
        let is_whole_level = !has_other_names && has_train && has_several;
        has_common_stem && (is_whole_level || has_short_name("train") && has_short_name("test"))
    } else {
        has_several && (has_common_stem || has_train && !has_other_names)
    };
    if !are_all_splits {
        let are_other_names_flat =
            has_subdirectories.iter().all(|(name, &is_nested)| !is_nested || candidates.contains_key(name));
        candidates.retain(|_, name| {
            let is_distinct_from_siblings = match has_class_directories {
                true => are_nested && (has_several || has_train && are_other_names_flat),
                false => name.is_short || has_several,
            };
            !are_text_files && name.stem.is_empty() && (!has_other_names || is_distinct_from_siblings)
        });
    }
    let name_split = |split: String| match &*split {
        HELD_OUT_SPLIT if distinct_splits.contains("test") => "dev".to_owned(),
        HELD_OUT_SPLIT => "test".to_owned(),
        _ => split,
    };
    let mut splits: BTreeMap<_, _> =
        candidates.into_iter().map(|(name, candidate)| (name, name_split(candidate.split))).collect();
    if has_class_directories && are_nested && splits.len() > 1 {
        // A sibling of the splits with class directories of its own, such as `unlabeled`, is another split.
        for (&name, _) in has_subdirectories.iter().filter(|(_, is_nested)| **is_nested) {
            splits.entry(name).or_insert_with(|| name.to_lowercase());
        }
    }
    splits
}

/// The test split, or the development split if there is a test split too.
const HELD_OUT_SPLIT: &str = "eval";

/// A name that contains exactly one split keyword, such as `test`, `news_train` or `devSet`.
struct SplitName {
    split: String,
    /// Whether the keyword is a short form such as `test`. A long form such as `testing` may be a class name.
    is_short: bool,
    /// The remaining words of the name, without digits.
    stem: String,
}

impl SplitName {
    fn parse(name: &str) -> Option<Self> {
        let (mut spaced, mut previous) = (String::new(), ' ');
        for character in name.chars() {
            spaced.extend((previous.is_lowercase() && character.is_uppercase()).then_some(' '));
            spaced.push(if character.is_alphabetic() { character } else { ' ' });
            previous = character;
        }
        let spaced = spaced.to_lowercase();
        let (mut split_words, mut stem) = (Vec::new(), String::new());
        for word in spaced.split_whitespace() {
            let word = ["dataset", "set", "data"].iter().find_map(|suffix| word.strip_suffix(suffix)).unwrap_or(word);
            match &*normalize_split_name(word) {
                split @ ("train" | "dev" | "test") => split_words.push((word, split.to_owned())),
                "eval" | "evaluation" | "holdout" | "heldout" => split_words.push((word, HELD_OUT_SPLIT.to_owned())),
                _ => stem += word,
            }
        }
        let [(word, split)] = split_words.try_into().ok()?;
        Some(Self { split, is_short: word.len() <= "train".len(), stem })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Formats the metadata of each of the space-separated `names` as `split:label`.
    fn describe_paths(names: &str, has_class_directories: bool) -> String {
        let metadata = infer_path_metadata(&names.split(' ').collect::<Vec<_>>(), has_class_directories);
        let describe = |metadata: PathMetadata| {
            format!("{}:{}", metadata.split.unwrap_or_default(), metadata.label.unwrap_or_default())
        };
        metadata.into_iter().map(describe).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn infer_path_metadata_finds_splits_in_directory_names() {
        for (names, expected) in [
            ("news-train/a/1 news-test/b/2", "train:a test:b"),
            ("20news-bydate-train/a/1 20news-bydate-test/a/2 README", "train:a test:a :"),
            ("TrainSet/a/1 testdata/a/2 Validation/b/3", "train:a test:a dev:b"),
            ("corpus/v1/train/a/1 corpus/v1/test/b/2", "train:a test:b"),
            ("a/train/1 a/test/2 b/train/3", "train:a test:a train:b"),
            ("a/a_train/1 a/a_test/2", "train:a test:a"),
            ("train/a/1 eval/a/2", "train:a test:a"),
            ("train/a/1 eval/a/2 test/a/3 extra/a/4", "train:a dev:a test:a extra:a"),
            ("training/1 testing/2", "train: test:"),
            ("train/1 test/2 unlabeled/3", "train: test: :unlabeled"),
            ("train/testing/1 train/design/2 test/testing/3", "train:testing train:design test:testing"),
            ("a/train_1 a/test_1 b/train_2", "train:a test:a train:b"),
        ] {
            assert_eq!(describe_paths(names, true), expected, "{names}");
        }
    }

    #[test]
    fn infer_path_metadata_keeps_classes_that_are_named_like_splits() {
        for (names, expected) in [
            ("testing/1 design/2", ":testing :design"),
            ("testing/1 development/2 training/3 sales/4", ":testing :development :training :sales"),
            ("train/1 bus/2", ":train :bus"),
            ("unit-test/1 load-test/2", ":unit-test :load-test"),
            ("weight-training/1 drug-testing/2", ":weight-training :drug-testing"),
            ("testing/2020/1 design/2020/2", ":testing :design"),
            ("tech/testing/1 tech/ai/2 sport/golf/3", ":tech :tech :sport"),
            ("a/test a/train b/other", ":a :a :b"),
        ] {
            assert_eq!(describe_paths(names, true), expected, "{names}");
        }
    }

    #[test]
    fn infer_path_metadata_finds_splits_in_names_of_files_with_many_documents() {
        for (names, expected) in [
            ("news_train news_test sample_submission", "train: test: :"),
            ("en_ewt-ud-dev en_ewt-ud-test", "dev: test:"),
            ("data/train-00000-of-00002 data/train-00001-of-00002 data/test-00000-of-00001", "train: train: test:"),
            ("test/a other/b", "test: :"),
            ("testing design", ": :"),
            ("news_train", ":"),
            ("night_train blood_test harvest", ": : :"),
        ] {
            assert_eq!(describe_paths(names, false), expected, "{names}");
        }
    }
}
